"""Complex numbers."""

from std.math import cos, exp, hypot, sin


struct ComplexSIMD[dtype: DType, length: SIMDLength](Equatable, TrivialRegisterPassable, Writable):
    """`length` complex numbers, with the real parts in one vector and the imaginary in another."""

    comptime element_type = SIMD[Self.dtype, Self.length]

    var re: Self.element_type
    var im: Self.element_type

    @always_inline
    def __init__(out self, re: Self.element_type, im: Self.element_type = 0):
        self.re = re
        self.im = im

    @always_inline
    def __init__(out self, *, from_interleaved: SIMD[Self.dtype, 2 * Self.length]):
        """Takes real and imaginary parts in turn."""
        var re, im = from_interleaved.deinterleave()
        self = Self(rebind[Self.element_type](re), rebind[Self.element_type](im))

    @always_inline
    def __neg__(self) -> Self:
        return Self(-self.re, -self.im)

    @always_inline
    def __add__(self, rhs: Self) -> Self:
        return Self(self.re + rhs.re, self.im + rhs.im)

    @always_inline
    def __sub__(self, rhs: Self) -> Self:
        return Self(self.re - rhs.re, self.im - rhs.im)

    @always_inline
    def __mul__(self, rhs: Self) -> Self:
        return Self(self.re * rhs.re - self.im * rhs.im, self.re * rhs.im + self.im * rhs.re)

    @always_inline
    def __mul__(self, rhs: Self.element_type) -> Self:
        return Self(self.re * rhs, self.im * rhs)

    @always_inline
    def __rmul__(self, lhs: Self.element_type) -> Self:
        return self * lhs

    def __truediv__(self, rhs: Self) -> Self:
        var divisor = rhs
        var scale = Self.element_type(1)
        comptime if Self.dtype.is_floating_point():
            # The squared norm of an unscaled divisor may overflow where the quotient does not.
            scale = max(rhs.re.__abs__(), rhs.im.__abs__())
            divisor = Self(rhs.re / scale, rhs.im / scale)
        var product = self * divisor.conj()
        var norm = divisor.squared_norm()
        return Self(product.re / norm / scale, product.im / norm / scale)

    @always_inline
    def __iadd__(mut self, rhs: Self):
        self = self + rhs

    @always_inline
    def __isub__(mut self, rhs: Self):
        self = self - rhs

    @always_inline
    def __imul__(mut self, rhs: Self):
        self = self * rhs

    @always_inline
    def __itruediv__(mut self, rhs: Self):
        self = self / rhs

    @always_inline
    def conj(self) -> Self:
        """Returns the conjugate."""
        return Self(self.re, -self.im)

    @always_inline
    def norm(self) -> Self.element_type:
        """Returns the distance from zero."""
        return hypot(self.re, self.im)

    @always_inline
    def squared_norm(self) -> Self.element_type:
        """Returns the square of the distance from zero."""
        return self.re * self.re + self.im * self.im

    @always_inline
    def fma(self, b: Self, c: Self) -> Self:
        """Returns `self * b + c`."""
        return Self(
            self.re.fma(b.re, (-self.im).fma(b.im, c.re)),
            self.re.fma(b.im, self.im.fma(b.re, c.im)),
        )

    @always_inline
    def squared_add(self, c: Self) -> Self:
        """Returns `self * self + c`."""
        return Self(
            self.re.fma(self.re, (-self.im).fma(self.im, c.re)), self.re.fma(2 * self.im, c.im)
        )

    def exp(self) -> Self:
        """Returns `e ** self`."""
        var result = Self(cos(self.im), sin(self.im)) * exp(self.re)
        # A real number stays real even if its exponential is infinite.
        return Self(result.re, self.im.eq(0).select(self.im, result.im))

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string("[" if Self.length > 1 else "")
        for i in range(Self.length):
            writer.write(", " if i > 0 else "", self.re[i])
            if self.im[i] != 0:
                writer.write(" - " if self.im[i] < 0 else " + ", self.im[i].__abs__(), "i")
        writer.write_string("]" if Self.length > 1 else "")


comptime ComplexScalar[dtype: DType] = ComplexSIMD[dtype, 1]
comptime ComplexFloat32 = ComplexSIMD[DType.float32, 1]
comptime ComplexFloat64 = ComplexSIMD[DType.float64, 1]


@always_inline
def abs(x: ComplexSIMD) -> SIMD[x.dtype, x.length]:
    """Returns the distance from zero."""
    return x.norm()
