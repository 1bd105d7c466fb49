# RUN: not %fervor build --max-errors 0 --emit kgen %s -o %t 2>&1 | FileCheck %s --implicit-check-not=error:


trait Tag:
    pass


@fieldwise_init
struct Wrap[T: AnyType](Tag where conforms_to(T, Tag) else "the element must be a Tag"):
    pass


@fieldwise_init
struct Pinned(not Movable else "it holds its own address"):
    pass


def want(value: Some[Tag]):
    pass


def conditional():
    # CHECK: :[[@LINE+1]]:5: error: {{.*}} does not conform to 'Tag': the element must be a Tag
    want(Wrap[Int]())


# CHECK: :[[@LINE+2]]:8: error: cannot move a value of type 'Pinned': {{.*}}: it holds its own address
@fieldwise_init
struct Owner:
    var pinned: Pinned


# CHECK: :[[@LINE+1]]:17: error: unknown name 'nowhere'
@deprecated(use=nowhere)
def old():
    pass
