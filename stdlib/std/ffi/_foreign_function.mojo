"""Calling C through an address."""

from std.memory.pointer import _address_of

comptime _MOST_ARGUMENTS = 12


@fieldwise_init
struct _ForeignFunction[R: RegisterPassable, origin: ImmOrigin](TrivialRegisterPassable):
    """A C function, which keeps its library loaded."""

    var _code: Pointer[NoneType, Self.origin]

    @always_inline
    def __call__[*T: AnyType](self, *a: *T) -> Self.R:
        # A function type takes a pack as one argument, so each count needs a type of its own.
        comptime assert T.length <= _MOST_ARGUMENTS, "a loaded function takes at most 12 arguments"
        comptime if T.length == 0:
            comptime Code = def() thin abi("C") -> Self.R
            return _address_of[Code](self._code)[]()
        elif T.length == 1:
            comptime Code = def(T[0]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0])
        elif T.length == 2:
            comptime Code = def(T[0], T[1]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1])
        elif T.length == 3:
            comptime Code = def(T[0], T[1], T[2]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2])
        elif T.length == 4:
            comptime Code = def(T[0], T[1], T[2], T[3]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2], a[3])
        elif T.length == 5:
            comptime Code = def(T[0], T[1], T[2], T[3], T[4]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2], a[3], a[4])
        elif T.length == 6:
            comptime Code = def(T[0], T[1], T[2], T[3], T[4], T[5]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2], a[3], a[4], a[5])
        elif T.length == 7:
            comptime Code = def(T[0], T[1], T[2], T[3], T[4], T[5], T[6]) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2], a[3], a[4], a[5], a[6])
        elif T.length == 8:
            comptime Code = def(T[0], T[1], T[2], T[3], T[4], T[5], T[6], T[7]) thin abi(
                "C"
            ) -> Self.R
            return _address_of[Code](self._code)[](a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7])
        elif T.length == 9:
            comptime Code = def(T[0], T[1], T[2], T[3], T[4], T[5], T[6], T[7], T[8]) thin abi(
                "C"
            ) -> Self.R
            return _address_of[Code](self._code)[](
                a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8]
            )
        elif T.length == 10:
            comptime Code = def(
                T[0], T[1], T[2], T[3], T[4], T[5], T[6], T[7], T[8], T[9]
            ) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](
                a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9]
            )
        elif T.length == 11:
            comptime Code = def(
                T[0], T[1], T[2], T[3], T[4], T[5], T[6], T[7], T[8], T[9], T[10]
            ) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](
                a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10]
            )
        else:
            comptime Code = def(
                T[0], T[1], T[2], T[3], T[4], T[5], T[6], T[7], T[8], T[9], T[10], T[11]
            ) thin abi("C") -> Self.R
            return _address_of[Code](self._code)[](
                a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8], a[9], a[10], a[11]
            )
