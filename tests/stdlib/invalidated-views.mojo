# RUN: not %fervor %s 2>&1 | FileCheck %s --implicit-check-not=error:


def grow_while_iterating(mut values: List[Int]):
    # CHECK: :[[@LINE+1]]:{{.*}} error: use of a reference into 'values' that was invalidated
    for _ in values:
        values.append(1)


def list_slice(mut values: List[Int]):
    var head = values[0:1]
    values.append(1)
    # CHECK: :[[@LINE+1]]:{{.*}} error: use of a reference into 'values' that was invalidated
    print(head)


def string_slice(mut text: String):
    var word = text.strip()
    text += "more"
    # CHECK: :[[@LINE+1]]:{{.*}} error: use of a reference into 'text' that was invalidated
    print(word)


def assigning_an_element_invalidates_nothing(mut values: List[Int]):
    for value in values:
        values[0] = value


def main():
    var values: List[Int] = [1]
    var text = String()
    grow_while_iterating(values)
    list_slice(values)
    string_slice(text)
    assigning_an_element_invalidates_nothing(values)
