# RUN: not %fervor --emit kgen %s 2>&1 | FileCheck %s --implicit-check-not=error:


def apply(action: Some[def() -> None]):
    action()


def called(mut names: List[String]):
    def grow() {mut names}:
        names.append("a")

    ref first = names[0]
    grow()
    # CHECK: :[[@LINE+2]]:{{[0-9]+}}: error: use of a reference into 'names' that was invalidated
    # CHECK: :[[@LINE-2]]:{{[0-9]+}}: note: 'names' is changed here
    print(first)


def passed_inside_another(mut names: List[String]):
    def grow() {mut names}:
        names.append("a")

    def twice() {imm grow}:
        grow()
        grow()

    ref first = names[0]
    apply(twice)
    # CHECK: :[[@LINE+1]]:{{[0-9]+}}: error: use of a reference into 'names' that was invalidated
    print(first)


def harmless(mut names: List[String]):
    ref first = names[0]

    def show() {imm names, mut first}:
        first += String(len(names))

    show()
    print(first)
