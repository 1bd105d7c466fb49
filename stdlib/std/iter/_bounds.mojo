"""Arithmetic on the results of `Iterator.bounds`."""

comptime _Bounds = Tuple[Int, Optional[Int]]


def _exactly(count: Int) -> _Bounds:
    return (count, Optional(count))


def _endless() -> _Bounds:
    return (Int.MAX, Optional[Int]())


def _shorter(a: _Bounds, b: _Bounds) -> _Bounds:
    var lower = min(a[0], b[0])
    if a[1] and b[1]:
        return (lower, Optional(min(a[1].value(), b[1].value())))
    return (lower, a[1] if a[1] else b[1])


def _joined(a: _Bounds, b: _Bounds) -> _Bounds:
    var lower = a[0] + min(b[0], Int.MAX - a[0])
    if a[1] and b[1] and a[1].value() <= Int.MAX - b[1].value():
        return (lower, Optional(a[1].value() + b[1].value()))
    return (lower, Optional[Int]())


def _after_skipping(bounds: _Bounds, count: Int) -> _Bounds:
    var lower = max(bounds[0] - count, 0)
    if bounds[1]:
        return (lower, Optional(max(bounds[1].value() - count, 0)))
    return (lower, Optional[Int]())
