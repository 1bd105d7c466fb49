# A variable that calls only read stays in registers too; one that they write or keep does not.
# RUN: %fervor run %s | FileCheck %s --check-prefix=OUTPUT
# RUN: %fervor build --emit elaborated %s | FileCheck %s


struct Pair:
    var first: Int
    var second: Int

    @always_inline
    def __init__(out self, first: Int):
        self.first = first
        self.second = 0


@inline(.never)
def reads(pair: Pair) -> Int:
    return pair.first


@inline(.never)
def writes(mut pair: Pair):
    pair.first += 1


@inline(.never)
def keeps(pair: Pair) -> Int:
    return Int(Pointer(to=pair))


@inline(.never)
def write_at(address: Int):
    Pointer[Int, MutUntrackedOrigin](unsafe_from_address=address)[] = 9


# CHECK-LABEL: kgen.func @"{{.*}}::lends
# CHECK-NOT:   pop.load
# CHECK:       hlcf.return
@inline(.never)
def lends(start: Int) -> Int:
    var pair = Pair(start)
    var seen = reads(pair)
    pair.first += 1
    return seen * 100 + reads(pair) * 10 + pair.first


def main():
    # OUTPUT: 122
    print(lends(1))
    var written = Pair(1)
    writes(written)
    # OUTPUT-NEXT: 2
    print(written.first)
    var kept = Pair(1)
    write_at(keeps(kept))
    # OUTPUT-NEXT: 9
    print(kept.first)
