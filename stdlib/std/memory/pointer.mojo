"""The pointer type."""

from std.builtin._device import _check_access, _CHECKS_ACCESSES, _ON_DEVICE
from std.builtin._raw import _RawBytes, _RawIndex, _RawSIMD
from std.format.functions import hex
from std.hash import Hasher
from std.sys.info import align_of, size_of
from std.sys.masked import gather
from std.traits.lifecycle import IsTriviallyDeinitable
from ._elements import _copy_volatile


trait _NeverZero:
    """A pointer-sized type that is never all zeros, so that `Optional` needs no flag for it."""

    pass


struct Pointer[
    mut: Bool,
    //,
    T: AnyType,
    origin: Origin[mut=mut],
    *,
    address_space: AddressSpace = AddressSpace.GENERIC,
](Comparable, Hashable, Intable, TrivialRegisterPassable, Writable, _NeverZero):
    """The address of a `T`, which keeps its origin alive. It is never null."""

    comptime _mlir_type = __mlir_type[
        `!lit.ref<`, Self.T, `, `, Self.origin, `, `, Self.address_space, `>`
    ]
    comptime _Of[U: AnyType] = Pointer[U, Self.origin, address_space=Self.address_space]

    var _mlir_value: Self._mlir_type

    @always_inline
    def __init__(out self, *, mlir_value: Self._mlir_type):
        self._mlir_value = mlir_value

    @always_inline
    def __init__(out self, *, ref[Self.origin, Self.address_space] to: Self.T):
        """Points to an existing value."""
        self._mlir_value = __mlir_op.`pop.pointer.cast`[_type=Self._mlir_type](
            __get_mvalue_as_litref(to)
        )

    @always_inline
    def __init__(out self, other: Self, /):
        """Copies a pointer. Before Mojo 1.0 this changed between two types of pointer."""
        self = other

    @always_inline
    def __init__(out self, *, unsafe_from_address: Int):
        """Points to an address, which must not be zero."""
        self._mlir_value = __mlir_op.`pop.pointer.from_index`[_type=Self._mlir_type](
            unsafe_from_address._mlir_value
        )

    @always_inline
    @staticmethod
    def unsafe_dangling() -> Self:
        """Returns an aligned pointer to nothing, as a placeholder."""
        return Self(unsafe_from_address=max(align_of[Self.T](), 1))

    # Access

    @always_inline
    def __getitem__(self) -> ref[Self.origin, Self.address_space] Self.T:
        return __get_litref_as_mvalue(self._mlir_value)

    @always_inline
    def __getitem__[
        I: Indexer, //
    ](self, *, unsafe_offset: I) -> ref[Self.origin, Self.address_space] Self.T:
        comptime if _CHECKS_ACCESSES:
            var address = self.unsafe_offset(unsafe_offset)
            _check_access(self._bytes(), address._bytes(), size_of[Self.T]())
        return __get_litref_as_mvalue(self.unsafe_offset(unsafe_offset)._mlir_value)

    @always_inline
    def unsafe_offset[I: Indexer, //](self, offset: I) -> Self:
        """Returns the address `offset` elements further on, in the same allocation."""
        return Self(
            mlir_value=__mlir_op.`pop.offset`(self._mlir_value, offset.__index__()._mlir_value)
        )

    # The lifecycle of the pointee. The private forms leave the bounds to their callers.

    @always_inline
    def _put(self, var value: Self.T):
        __mlir_op.`lit.move`(__get_mvalue_as_litref(value), self._mlir_value)

    @always_inline
    def _put_copy(self, value: Self.T):
        __mlir_op.`lit.copy`(__get_mvalue_as_litref(value), self._mlir_value)

    @always_inline
    def _take(self, out result: Self.T):
        __mlir_op.`lit.move`(self._mlir_value, __get_mvalue_as_litref(result))

    @always_inline
    def _move_from(self, source: Pointer[Self.T, _]):
        __mlir_op.`lit.move`(source._mlir_value, self._mlir_value)

    @always_inline
    def _destroy(self):
        __mlir_op.`lit.destroy`(self._mlir_value)

    @always_inline
    def _swap(self, other: Self):
        """Exchanges the pointees, which must be distinct."""
        var kept = self._take()
        __mlir_op.`lit.move`(other._mlir_value, self._mlir_value)
        other._put(kept^)

    @always_inline
    def unsafe_write(self, var value: Self.T) where Self.mut and conforms_to(Self.T, Movable):
        """Moves a value into uninitialised memory."""
        self._put(value^)

    @always_inline
    def unsafe_write(self, *, copy: Self.T) where Self.mut and conforms_to(Self.T, Copyable):
        """Copies a value into uninitialised memory."""
        self._put_copy(copy)

    @always_inline
    def unsafe_write[F: def() -> Self.T, //](self, *, init_with: F) where Self.mut:
        """Puts the result of a call into uninitialised memory. Its type need not be `Movable`."""
        __get_address_as_uninit_lvalue(self._mlir_value) = init_with()

    @always_inline
    def swap_pointees(
        self, other: Pointer[mut=True, Self.T, _]
    ) where Self.mut and conforms_to(Self.T, Movable):
        """Exchanges the pointees, which may be one value."""
        if self._untracked() != other._untracked():
            self._untracked()._swap(other._untracked())

    @always_inline
    def write(self, var value: Self.T) where Self.mut and conforms_to(Self.T, Movable):
        """Overwrites a pointee that needs no destruction, or uninitialised memory."""
        comptime assert IsTriviallyDeinitable[Self.T], "'write' would leak; use 'unsafe_write'"
        self._put(value^)

    @always_inline
    def unsafe_deinit_pointee_with[F: def(var Self.T) -> None, //](self, consume: F) where Self.mut:
        """Hands the pointee to `consume`, which leaves the memory uninitialised."""
        consume(self._take())

    @always_inline
    def unsafe_write_move_from(
        self, src: Pointer[mut=True, Self.T, _]
    ) where Self.mut and conforms_to(Self.T, Movable):
        """Moves the pointee of `src` into uninitialised memory."""
        self._move_from(src)

    @always_inline
    def unsafe_take_pointee(self) -> Self.T where Self.mut and conforms_to(Self.T, Movable):
        """Moves the pointee out, which leaves the memory uninitialised."""
        return self._take()

    @always_inline
    def unsafe_deinit_pointee(self) where Self.mut and conforms_to(Self.T, Deinitable):
        """Destroys the pointee, which leaves the memory uninitialised."""
        self._destroy()

    @always_inline
    def unsafe_free(self):
        """Releases memory from `unsafe_alloc`, without destroying what it holds."""
        __mlir_op.`pop.free`(self._mlir_value)

    # Casts

    @always_inline
    def unsafe_bitcast[U: AnyType](self) -> Self._Of[U]:
        """Returns the same address as a pointer to another type."""
        return Self._Of[U](
            mlir_value=__mlir_op.`pop.pointer.cast`[_type=Self._Of[U]._mlir_type](self._mlir_value)
        )

    @always_inline
    def unsafe_origin_cast[
        target_mut: Bool, //, target: Origin[mut=target_mut]
    ](self) -> Pointer[Self.T, target, address_space=Self.address_space]:
        """Returns the same address with another origin."""
        comptime Target = Pointer[Self.T, target, address_space=Self.address_space]
        return Target(
            mlir_value=__mlir_op.`pop.pointer.cast`[_type=Target._mlir_type](self._mlir_value)
        )

    @always_inline
    def unsafe_mut_cast[
        target_mut: Bool
    ](self) -> Pointer[
        Self.T, Origin[mut=target_mut](Self.origin), address_space=Self.address_space
    ]:
        """Returns the same address with or without write access."""
        return self.unsafe_origin_cast[Origin[mut=target_mut](Self.origin)]()

    @always_inline
    def unsafe_address_space_cast[
        target: AddressSpace
    ](self) -> Pointer[Self.T, Self.origin, address_space=target]:
        """Returns the same memory as seen from another address space."""
        comptime Target = Pointer[Self.T, Self.origin, address_space=target]
        return Target(
            mlir_value=__mlir_op.`pop.pointer.cast`[_type=Target._mlir_type](self._mlir_value)
        )

    @always_inline
    def as_imm(self) -> Pointer[Self.T, ImmOrigin(Self.origin), address_space=Self.address_space]:
        """Returns the same address without write access."""
        return self.unsafe_origin_cast[ImmOrigin(Self.origin)]()

    @always_inline
    def as_unsafe_any_origin(
        self,
    ) -> Pointer[Self.T, UnsafeAnyOrigin[Self.mut], address_space=Self.address_space]:
        """Returns the same address with the origin that may alias anything."""
        return self.unsafe_origin_cast[UnsafeAnyOrigin[Self.mut]]()

    @always_inline
    def unsafe_as_noalias(self) -> Self:
        """Promises that no other pointer reaches this memory. The optimiser is not told."""
        return self

    @always_inline
    def _bytes(self) -> _RawBytes:
        return __mlir_op.`pop.pointer.cast`[_type=_RawBytes](self._mlir_value)

    @always_inline
    def _untracked(self) -> _Address[Self.T]:
        return _address_from[Self.T](self._bytes())

    # Scalars and vectors. Only the alignment of a scalar is assumed, unless more is stated.

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_load[
        dtype: DType,
        //,
        width: SIMDLength = 1,
        *,
        alignment: Int = align_of[Scalar[dtype]](),
        volatile: Bool = False,
    ](self: Self._Of[Scalar[dtype]]) -> SIMD[dtype, width]:
        """Reads `width` consecutive scalars. If `volatile`, each is a relaxed atomic load."""
        comptime if volatile:
            from std.atomic import Atomic, Ordering

            var result = SIMD[dtype, width]()
            comptime for i in range(width):
                var lane = self.unsafe_offset(i)
                result._set_lane(i, Atomic[Scalar[dtype]].load[ordering=Ordering.RELAXED](lane))
            return result
        else:
            return SIMD[dtype, width](
                mlir_value=__mlir_op.`pop.load`[alignment=alignment, _type=_RawSIMD[dtype, width]](
                    self._mlir_value
                )
            )

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_load[
        dtype: DType,
        I: Indexer,
        //,
        width: SIMDLength = 1,
        *,
        alignment: Int = align_of[Scalar[dtype]](),
        volatile: Bool = False,
    ](self: Self._Of[Scalar[dtype]], offset: I) -> SIMD[dtype, width]:
        """Reads `width` consecutive scalars, from `offset` on."""
        comptime if _CHECKS_ACCESSES:
            var address = self.unsafe_offset(offset)
            _check_access(self._bytes(), address._bytes(), size_of[dtype]() * width)
        var start = self.unsafe_offset(offset)
        return start.unsafe_load[width, alignment=alignment, volatile=volatile]()

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_store[
        dtype: DType, //, width: SIMDLength = 1, *, alignment: Int = align_of[Scalar[dtype]]()
    ](self: Self._Of[Scalar[dtype]], value: SIMD[dtype, width]) where Self.mut:
        """Writes the lanes of a vector to consecutive scalars."""
        __mlir_op.`pop.store`[alignment=alignment](value._mlir_value, self._mlir_value)

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_store[
        dtype: DType,
        I: Indexer,
        //,
        width: SIMDLength = 1,
        *,
        alignment: Int = align_of[Scalar[dtype]](),
    ](self: Self._Of[Scalar[dtype]], offset: I, value: SIMD[dtype, width]) where Self.mut:
        """Writes the lanes of a vector to consecutive scalars, from `offset` on."""
        comptime if _CHECKS_ACCESSES:
            var address = self.unsafe_offset(offset)
            _check_access(self._bytes(), address._bytes(), size_of[dtype]() * width)
        __mlir_op.`pop.store`[alignment=alignment](
            value._mlir_value, self.unsafe_offset(offset)._mlir_value
        )

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_load[
        dtype: DType,
        //,
        width: SIMDLength = 1,
        *,
        alignment: Int = align_of[Scalar[dtype]](),
        volatile: Bool = False,
        invariant: Bool = False,
        non_temporal: Bool = False,
    ](self: Self._Of[Scalar[dtype]], offset: Int = 0) -> SIMD[dtype, width]:
        """Reads scalars; if `volatile`, exactly once. The other two hints are not relied on."""
        comptime if volatile:
            var lanes = SIMD[dtype, width]()
            _copy_volatile[size_of[SIMD[dtype, width]]()](
                Pointer(to=lanes), self.unsafe_offset(offset)
            )
            return lanes
        else:
            return self.unsafe_offset(offset).unsafe_load[width, alignment=alignment]()

    @always_inline
    @__allow_legacy_custom_self_type
    def unsafe_store[
        dtype: DType,
        //,
        width: SIMDLength = 1,
        *,
        alignment: Int = align_of[Scalar[dtype]](),
        volatile: Bool = False,
        non_temporal: Bool = False,
    ](self: Self._Of[Scalar[dtype]], value: SIMD[dtype, width]) where Self.mut:
        """Writes scalars; if `volatile`, exactly once. The other hint is not relied on."""
        comptime if volatile:
            _copy_volatile[size_of[SIMD[dtype, width]]()](self, Pointer(to=value))
        else:
            self.unsafe_store[alignment=alignment](value)

    @__allow_legacy_custom_self_type
    def unsafe_strided_load[
        dtype: DType, //, width: SIMDLength
    ](self: Self._Of[Scalar[dtype]], stride: Int) -> SIMD[dtype, width]:
        """Reads `width` scalars that lie `stride` apart."""
        var result = SIMD[dtype, width]()
        comptime for i in range(width):
            result._set_lane(i, self[unsafe_offset=i * stride])
        return result

    @__allow_legacy_custom_self_type
    def unsafe_strided_store[
        dtype: DType, //, width: SIMDLength = 1
    ](self: Self._Of[Scalar[dtype]], value: SIMD[dtype, width], stride: Int) where Self.mut:
        """Writes the lanes of a vector `stride` apart."""
        comptime for i in range(width):
            self.unsafe_offset(i * stride)._put(value._lane(i))

    @__allow_legacy_custom_self_type
    def unsafe_gather[
        dtype: DType, index_dtype: DType, //, width: SIMDLength
    ](
        self: Self._Of[Scalar[dtype]],
        offset: SIMD[index_dtype, width],
        mask: SIMD[DType.bool, width] = SIMD[DType.bool, width](fill=True),
        default: SIMD[dtype, width] = 0,
    ) -> SIMD[dtype, width]:
        """Reads each lane that `mask` selects from its own offset."""
        comptime if width > 1 and Self.address_space == AddressSpace.GENERIC and not _ON_DEVICE:
            if not __is_run_in_comptime_interpreter:
                var addresses = Int(self) + offset.cast[DType.int]() * size_of[dtype]()
                return gather(addresses, mask, default)
        var result = default
        comptime for i in range(width):
            if mask._lane(i):
                result._set_lane(i, self[unsafe_offset=offset._lane(i)])
        return result

    @__allow_legacy_custom_self_type
    def unsafe_scatter[
        dtype: DType, index_dtype: DType, //, width: SIMDLength
    ](
        self: Self._Of[Scalar[dtype]],
        offset: SIMD[index_dtype, width],
        value: SIMD[dtype, width],
        mask: SIMD[DType.bool, width] = SIMD[DType.bool, width](fill=True),
    ) where Self.mut:
        """Writes each lane that `mask` selects to its own offset."""
        comptime for i in range(width):
            if mask._lane(i):
                self.unsafe_offset(offset._lane(i))._put(value._lane(i))

    # The address as a value

    @always_inline
    def __int__(self) -> Int:
        return Int(mlir_value=__mlir_op.`pop.pointer.to_index`[_type=_RawIndex](self._mlir_value))

    @always_inline
    def __eq__(self, other: Self) -> Bool:
        return self.__int__() == other.__int__()

    @always_inline
    def __eq__(self, other: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return self.__int__() == other.__int__()

    @always_inline
    def __ne__(self, other: Self) -> Bool:
        return self.__int__() != other.__int__()

    @always_inline
    def __ne__(self, other: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return self.__int__() != other.__int__()

    @always_inline
    def offset_from(self, other: Pointer[Self.T, _, address_space=Self.address_space]) -> Int:
        """Returns how many elements lie between `other` and this."""
        return (self.__int__() - other.__int__()) // size_of[Self.T]()

    @always_inline
    def __sub__(self, other: Pointer[Self.T, _, address_space=Self.address_space]) -> Int:
        return self.offset_from(other)

    @always_inline
    def __lt__(self, rhs: Self) -> Bool:
        return UInt(self.__int__()) < UInt(rhs.__int__())

    @always_inline
    def __lt__(self, rhs: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return UInt(self.__int__()) < UInt(rhs.__int__())

    @always_inline
    def __le__(self, rhs: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return UInt(self.__int__()) <= UInt(rhs.__int__())

    @always_inline
    def __gt__(self, rhs: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return UInt(self.__int__()) > UInt(rhs.__int__())

    @always_inline
    def __ge__(self, rhs: Pointer[Self.T, _, address_space=Self.address_space]) -> Bool:
        return UInt(self.__int__()) >= UInt(rhs.__int__())

    @always_inline
    def __hash__(self, mut hasher: Some[Hasher]):
        hasher._update_with_simd(self.__int__())

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(hex(UInt(self.__int__())))

    def write_repr_to(self, mut writer: Some[Writer]):
        writer.write("Pointer(", self, ")")

    # Spellings from before Mojo 1.2

    @deprecated("'p[i]' is now 'p[unsafe_offset=i]'")
    @always_inline
    def __getitem__[
        I: Indexer, //
    ](self, offset: I, /) -> ref[Self.origin, Self.address_space] Self.T:
        return self[unsafe_offset=offset]

    @deprecated("'p + i' is now 'p.unsafe_offset(i)'")
    @always_inline
    def __add__[I: Indexer, //](self, offset: I) -> Self:
        return self.unsafe_offset(offset)

    @deprecated("'p - i' is now 'p.unsafe_offset(-i)'")
    @always_inline
    def __sub__[I: Indexer, //](self, offset: I) -> Self:
        return self.unsafe_offset(-offset.__index__())

    @deprecated("'p += i' is now 'p = p.unsafe_offset(i)'")
    @always_inline
    def __iadd__[I: Indexer, //](mut self, offset: I):
        self = self.unsafe_offset(offset)

    @deprecated("'p -= i' is now 'p = p.unsafe_offset(-i)'")
    @always_inline
    def __isub__[I: Indexer, //](mut self, offset: I):
        self = self.unsafe_offset(-offset.__index__())

    @deprecated("'init_pointee_move' is now 'unsafe_write'")
    @always_inline
    def init_pointee_move(self, var value: Self.T) where Self.mut and conforms_to(Self.T, Movable):
        self._put(value^)

    @deprecated("'init_pointee_copy(value)' is now 'unsafe_write(copy=value)'")
    @always_inline
    def init_pointee_copy(self, value: Self.T) where Self.mut and conforms_to(Self.T, Copyable):
        self._put_copy(value)

    @deprecated("'init_pointee_move_from' is now 'unsafe_write_move_from'")
    @always_inline
    def init_pointee_move_from(self, src: Pointer[mut=True, Self.T, _]) where Self.mut:
        self._move_from(src)

    @deprecated("'take_pointee' is now 'unsafe_take_pointee'")
    @always_inline
    def take_pointee(self) -> Self.T where Self.mut and conforms_to(Self.T, Movable):
        return self._take()

    @deprecated("'destroy_pointee' is now 'unsafe_deinit_pointee'")
    @always_inline
    def destroy_pointee(self) where Self.mut and conforms_to(Self.T, Deinitable):
        self._destroy()

    @deprecated("'free' is now 'unsafe_free'")
    @always_inline
    def free(self):
        self.unsafe_free()

    @deprecated("'bitcast' is now 'unsafe_bitcast'")
    @always_inline
    def bitcast[U: AnyType](self) -> Self._Of[U]:
        return self.unsafe_bitcast[U]()

    @deprecated("'as_immutable' is now 'as_imm'")
    @always_inline
    def as_immutable(
        self,
    ) -> Pointer[Self.T, ImmOrigin(Self.origin), address_space=Self.address_space]:
        return self.as_imm()

    @deprecated("'as_any_origin' is now 'as_unsafe_any_origin'")
    @always_inline
    def as_any_origin(
        self,
    ) -> Pointer[Self.T, UnsafeAnyOrigin[Self.mut], address_space=Self.address_space]:
        return self.as_unsafe_any_origin()

    @deprecated("'as_noalias_ptr' is now 'unsafe_as_noalias'")
    @always_inline
    def as_noalias_ptr(self) -> Self:
        return self

    @deprecated("'offset' is now 'unsafe_offset'")
    @always_inline
    def offset[I: Indexer, //](self, offset: I) -> Self:
        return self.unsafe_offset(offset)

    @deprecated("'mut_cast' is now 'unsafe_mut_cast'")
    @always_inline
    def mut_cast[
        target: Bool
    ](self) -> Pointer[Self.T, Origin[mut=target](Self.origin), address_space=Self.address_space]:
        return self.unsafe_mut_cast[target]()

    @deprecated("'address_space_cast' is now 'unsafe_address_space_cast'")
    @always_inline
    def address_space_cast[
        target: AddressSpace
    ](self) -> Pointer[Self.T, Self.origin, address_space=target]:
        return self.unsafe_address_space_cast[target]()

    @deprecated("'type' is now 'T'")
    comptime type = Self.T

    @deprecated("'load' is now 'unsafe_load'")
    @always_inline
    @__allow_legacy_custom_self_type
    def load[
        dtype: DType, //, width: SIMDLength = 1, *, alignment: Int = align_of[Scalar[dtype]]()
    ](self: Self._Of[Scalar[dtype]], offset: Int = 0) -> SIMD[dtype, width]:
        return self.unsafe_load[width, alignment=alignment](offset)

    @deprecated("'strided_load' is now 'unsafe_strided_load'")
    @__allow_legacy_custom_self_type
    def strided_load[
        dtype: DType, //, width: SIMDLength
    ](self: Self._Of[Scalar[dtype]], stride: Int) -> SIMD[dtype, width]:
        return self.unsafe_strided_load[width](stride)

    @deprecated("'strided_store' is now 'unsafe_strided_store'")
    @__allow_legacy_custom_self_type
    def strided_store[
        dtype: DType, //, width: SIMDLength = 1
    ](self: Self._Of[Scalar[dtype]], value: SIMD[dtype, width], stride: Int) where Self.mut:
        self.unsafe_strided_store(value, stride)

    @deprecated("'gather' is now 'unsafe_gather'")
    @__allow_legacy_custom_self_type
    def gather[
        dtype: DType, index_dtype: DType, //, width: SIMDLength
    ](
        self: Self._Of[Scalar[dtype]],
        offset: SIMD[index_dtype, width],
        mask: SIMD[DType.bool, width] = SIMD[DType.bool, width](fill=True),
        default: SIMD[dtype, width] = 0,
    ) -> SIMD[dtype, width]:
        return self.unsafe_gather(offset, mask, default)

    @deprecated("'scatter' is now 'unsafe_scatter'")
    @__allow_legacy_custom_self_type
    def scatter[
        dtype: DType, index_dtype: DType, //, width: SIMDLength
    ](
        self: Self._Of[Scalar[dtype]],
        offset: SIMD[index_dtype, width],
        value: SIMD[dtype, width],
        mask: SIMD[DType.bool, width] = SIMD[DType.bool, width](fill=True),
    ) where Self.mut:
        self.unsafe_scatter(offset, value, mask)

    @deprecated("'destroy_pointee_with' is now 'unsafe_deinit_pointee_with'")
    @always_inline
    def destroy_pointee_with[F: def(var Self.T) -> None, //](self, consume: F) where Self.mut:
        self.unsafe_deinit_pointee_with(consume)

    @deprecated("'store' is now 'unsafe_store'")
    @always_inline
    @__allow_legacy_custom_self_type
    def store[
        dtype: DType, //, width: SIMDLength = 1, *, alignment: Int = align_of[Scalar[dtype]]()
    ](self: Self._Of[Scalar[dtype]], value: SIMD[dtype, width]) where Self.mut:
        self.unsafe_store[width, alignment=alignment](value)

    @deprecated("'store' is now 'unsafe_store'")
    @always_inline
    @__allow_legacy_custom_self_type
    def store[
        dtype: DType, //, width: SIMDLength = 1, *, alignment: Int = align_of[Scalar[dtype]]()
    ](self: Self._Of[Scalar[dtype]], offset: Int, value: SIMD[dtype, width]) where Self.mut:
        self.unsafe_store[width, alignment=alignment](offset, value)


comptime MutPointer[T: AnyType, origin: MutOrigin] = Pointer[T, origin]
comptime ImmPointer[T: AnyType, origin: ImmOrigin] = Pointer[T, origin]

comptime OpaquePointer[mut: Bool, //, origin: Origin[mut=mut]] = Pointer[NoneType, origin]
"""C's `void *`."""

comptime MutOpaquePointer[origin: MutOrigin] = Pointer[NoneType, origin]
comptime ImmOpaquePointer[origin: ImmOrigin] = Pointer[NoneType, origin]

comptime OptionalPointer[mut: Bool, //, T: AnyType, origin: Origin[mut=mut]] = Optional[
    Pointer[T, origin]
]
"""A pointer that may be null, laid out as C's are."""

comptime _Address[T: AnyType] = Pointer[T, MutUntrackedOrigin]
"""A pointer that keeps nothing alive, for use inside a container."""


@always_inline
def _address_from[T: AnyType](bytes: _RawBytes) -> _Address[T]:
    return _Address[T](mlir_value=__mlir_op.`pop.pointer.cast`[_type=_Address[T]._mlir_type](bytes))


@always_inline
def _address_of[Target: AnyType, T: AnyType](ref place: T) -> _Address[Target]:
    """Returns the address of `place`, which the caller must keep alive."""
    return _Address[Target](
        mlir_value=__mlir_op.`pop.pointer.cast`[_type=_Address[Target]._mlir_type](
            __get_mvalue_as_litref(place)
        )
    )
