"""Origins, which say what a reference keeps alive and whether it may write."""


struct Origin[mut: Bool](TrivialRegisterPassable):
    """The owner of some memory. The compiler makes and converts its values."""

    pass


struct OriginSet(TrivialRegisterPassable):
    """What a `capturing[origins]` function captures. The compiler tracks that by itself."""

    pass


comptime MutOrigin = Origin[mut=True]
comptime ImmOrigin = Origin[mut=False]

comptime ImmStaticOrigin = __mlir_attr[`#lit.origin<static, `, False, `>`]
"""Read-only memory that lasts for the whole program."""

comptime UntrackedOrigin[mut: Bool] = __mlir_attr[`#lit.origin<untracked, `, mut, `>`]
"""Memory that no variable owns, such as the heap's or a C library's."""

comptime MutUntrackedOrigin = UntrackedOrigin[True]
comptime ImmUntrackedOrigin = UntrackedOrigin[False]

comptime UnsafeAnyOrigin[mut: Bool] = __mlir_attr[`#lit.origin<any, `, mut, `>`]
"""Memory that any variable may own, so that it keeps them all alive."""

comptime MutUnsafeAnyOrigin = UnsafeAnyOrigin[True]
comptime ImmUnsafeAnyOrigin = UnsafeAnyOrigin[False]
