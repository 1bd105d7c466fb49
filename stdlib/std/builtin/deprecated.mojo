"""The names from before Mojo 1.2 that are only other spellings of current ones."""


@deprecated(use=Deinitable)
comptime ImplicitlyDestructible = Deinitable


@deprecated(use=Deinitable)
comptime ImplicitlyDeletable = Deinitable


@deprecated(use=AnyType)
comptime UnknownDestructibility = AnyType


@deprecated(use=Copyable)
comptime ExplicitlyCopyable = Copyable


@deprecated(use=Equatable)
comptime EqualityComparable = Equatable


@deprecated(use=Array)
comptime InlineArray = Array


@deprecated(use=Pointer)
comptime UnsafePointer = Pointer


@deprecated(use=MutPointer)
comptime MutUnsafePointer = MutPointer


@deprecated(use=ImmPointer)
comptime ImmutUnsafePointer = ImmPointer


@deprecated(use=ImmPointer)
comptime ImmutPointer = ImmPointer


@deprecated(use=ImmOpaquePointer)
comptime ImmutOpaquePointer = ImmOpaquePointer


@deprecated(use=ImmSpan)
comptime ImmutSpan = ImmSpan


@deprecated(use=ImmOrigin)
comptime ImmutOrigin = ImmOrigin


@deprecated(use=ImmStaticOrigin)
comptime StaticConstantOrigin = ImmStaticOrigin


@deprecated(use=UntrackedOrigin)
comptime ExternalOrigin[mut: Bool] = UntrackedOrigin[mut]


@deprecated(use=MutUntrackedOrigin)
comptime MutExternalOrigin = MutUntrackedOrigin


@deprecated(use=ImmUntrackedOrigin)
comptime ImmutExternalOrigin = ImmUntrackedOrigin


@deprecated(use=ImmUntrackedOrigin)
comptime ImmutUntrackedOrigin = ImmUntrackedOrigin


@deprecated(use=MutUnsafeAnyOrigin)
comptime MutAnyOrigin = MutUnsafeAnyOrigin


@deprecated(use=ImmUnsafeAnyOrigin)
comptime ImmutAnyOrigin = ImmUnsafeAnyOrigin


@deprecated(use=ImmUnsafeAnyOrigin)
comptime ImmAnyOrigin = ImmUnsafeAnyOrigin


@deprecated(use=SIMDLength)
comptime SIMDSize = SIMDLength


@deprecated(use=ImmPointer)
comptime ImmUnsafePointer = ImmPointer


@deprecated(use=OptionalPointer)
comptime OptionalUnsafePointer = OptionalPointer


@deprecated(use=ImmUnsafeAnyOrigin)
comptime ImmutUnsafeAnyOrigin = ImmUnsafeAnyOrigin
