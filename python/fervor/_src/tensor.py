"""The one class of tensors, traced or not."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from fervor._src import basic, convert, core, tree
from fervor._src.autograd import backward, cells
from fervor._src.convert import TensorLike
from fervor._src.devices import HOST, Accelerator, Device, DeviceLike, as_device, is_device
from fervor._src.dtypes import DType, DTypeLike
from fervor._src.errors import TracedValueError
from fervor._src.ops import (
    binary,
    creation,
    gathering,
    indexing,
    joining,
    products,
    random,
    reductions,
    sorting,
    unary,
    views,
)
from fervor._src.shapes import Axes, ShapeLike, TensorType, as_axis, as_sizes
from fervor._src.sharding import placing
from fervor._src.sizes import Dim, product, same

_Operator: TypeAlias = Callable[["Tensor", TensorLike], "Tensor"]


def _operator(function: Callable[[Any, Any], Tensor], reflected: bool = False) -> _Operator:
    def method(self: Tensor, other: Any) -> Any:
        if type(other) is not Tensor and not convert.is_operand(other):
            return NotImplemented
        return function(other, self) if reflected else function(self, other)

    return method


def _operators(function: Callable[[Any, Any], Tensor]) -> tuple[_Operator, _Operator]:
    return _operator(function), _operator(function, reflected=True)


def _in_place(function: Callable[[Any, Any], Tensor]) -> _Operator:
    def method(self: Tensor, other: Any) -> Any:
        if not cells.updates_in_place(self):
            return NotImplemented
        return cells.assign(self, function(self, other))

    return method


def _packed(sizes: tuple[Any, ...]) -> Any:
    """Lets a method take `f(2, 3)` for `f((2, 3))`."""
    return sizes[0] if len(sizes) == 1 else sizes


class Tensor:
    """An array of numbers, which follows NumPy in broadcasting, indexing and printing.

    Its memory is never written. Assigning to items gives this one handle a new value, and leaves
    alone every tensor that was made from it.
    """

    __slots__ = ("__weakref__", "_data", "_trace", "_type")
    _data: Any
    _trace: core.Trace | None
    _type: TensorType

    def __init__(
        self, value: TensorLike, *, dtype: DTypeLike | None = None, device: DeviceLike | None = None
    ) -> None:
        self._become(creation.constant(value, dtype=dtype, device=device))

    def _become(self, other: Tensor) -> None:
        self._type, self._trace, self._data = other._type, other._trace, other._data

    from_dlpack = staticmethod(convert.from_dlpack)
    constant = staticmethod(creation.constant)
    full = staticmethod(creation.full)
    zeros = staticmethod(creation.zeros)
    ones = staticmethod(creation.ones)
    arange = staticmethod(creation.arange)
    uniform = staticmethod(random.uniform)
    gaussian = staticmethod(random.gaussian)

    def new_full(
        self, shape: ShapeLike, value: TensorLike, *, dtype: DTypeLike | None = None
    ) -> Tensor:
        return creation.full(
            shape, value, dtype=self.dtype if dtype is None else dtype, device=self.device
        )

    def new_zeros(self, shape: ShapeLike, *, dtype: DTypeLike | None = None) -> Tensor:
        return self.new_full(shape, 0, dtype=dtype)

    def new_ones(self, shape: ShapeLike, *, dtype: DTypeLike | None = None) -> Tensor:
        return self.new_full(shape, 1, dtype=dtype)

    new_empty = new_zeros

    @property
    def shape(self) -> tuple[int, ...]:
        """Under `dynamic_dims` a size may be symbolic. It still behaves as an int."""
        return self._type.shape  # type: ignore[return-value]

    @property
    def dtype(self) -> DType:
        return self._type.dtype

    @property
    def device(self) -> Device:
        return self._type.device

    @property
    def ndim(self) -> int:
        return len(self._type.shape)

    @property
    def rank(self) -> int:
        return self.ndim

    def dim(self) -> int:
        return self.ndim

    def size(self, dim: int | None = None) -> Any:
        """The shape, or the size of one axis. The number of elements is `numel()`."""
        return self.shape if dim is None else self.shape[as_axis(dim, self.ndim)]

    def numel(self) -> Dim:
        return product(self.shape)

    num_elements = numel

    @property
    def is_realized(self) -> bool:
        """Whether it has values. Only a traced tensor has none."""
        return core.known_value(self)._trace is None

    def realize(self) -> Tensor:
        """Waits until the tensor's device has done its work."""
        self.device.synchronize()
        return self

    block_until_ready = realize

    def to_numpy(self) -> NDArray[Any]:
        """A read-only array, on the CPU over the same memory. bfloat16 is widened to float32."""
        return convert.to_numpy(self, "to_numpy()")

    numpy = to_numpy

    @staticmethod
    def to_numpy_all(*tensors: Tensor) -> tuple[NDArray[Any], ...]:
        return tuple(x.to_numpy() for x in tensors)

    def _item(self, purpose: str) -> Any:
        buffer = core.buffer_of(self, purpose)
        if self._type.shape and self.numel() != 1:
            raise ValueError(f"{purpose} needs one element, but the shape is {self.shape}")
        return buffer.item()

    def item(self) -> Any:
        return self._item("item()")

    def tolist(self) -> Any:
        return convert.to_numpy(self, "tolist()").tolist()

    def to(
        self,
        target: Any = None,
        dtype: DTypeLike | None = None,
        *,
        device: DeviceLike | None = None,
    ) -> Tensor:
        """On another device, with another dtype, or both. A tensor stands for its own two."""
        if isinstance(target, Tensor):
            device, dtype = target.device, target.dtype
        elif target is not None:
            device, dtype = (target, dtype) if is_device(target) else (device, target)
        moved = basic.transfer(self, self.device if device is None else as_device(device))
        return moved if dtype is None else moved.cast(dtype)

    def cpu(self) -> Tensor:
        return basic.transfer(self, HOST)

    def cuda(self, device_id: int = 0) -> Tensor:
        """On `Accelerator(device_id)`, whoever made that."""
        return self.to(Accelerator(device_id))

    gpu = cuda

    def type_as(self, other: Tensor) -> Tensor:
        return self.cast(other.dtype)

    shard = with_sharding = with_sharding_constraint = placing.shard
    gather = placing.gather
    sharding = property(placing.sharding)
    is_sharded = property(placing.is_sharded)
    num_shards = property(placing.num_shards)
    shard_shape = placing.shard_shape
    local_shape = property(placing.shard_shape)
    global_shape = shape

    requires_grad = property(cells.requires_grad, cells.set_requires_grad)  # type: ignore[arg-type]
    requires_grad_ = cells.set_requires_grad
    grad = property(cells.get_grad, cells.set_grad)
    is_leaf = property(cells.is_leaf)
    data = property(unary.stop_gradient, cells.assign)  # type: ignore[arg-type]
    copy_ = cells.assign

    def zero_(self) -> Tensor:
        return cells.assign(self, 0)

    def backward(
        self,
        gradient: TensorLike | None = None,
        retain_graph: bool = False,
        create_graph: bool = False,
    ) -> None:
        """Adds this tensor's gradient to the `grad` of each leaf that it depends on."""
        backward.backward(self, gradient, retain_graph=retain_graph, create_graph=create_graph)

    def _keep_derivative(self, purpose: str) -> None:
        """Other libraries convert implicitly, and would lose the derivative without a word."""
        trace = core.alias(self)._trace
        if trace is not None and not trace.is_lasting and self.is_realized:
            raise TracedValueError(
                f"{purpose} would drop the derivative that {trace.name} is computing. Use "
                "fervor's functions, or `detach()` the tensor first"
            )

    def __bool__(self) -> bool:
        return bool(self._item("bool()"))

    def __int__(self) -> int:
        return int(self._item("int()"))

    def __float__(self) -> float:
        self._keep_derivative("float()")
        return float(self._item("float()"))

    def __index__(self) -> int:
        if self.ndim or not self.dtype.is_integral():
            raise TypeError(f"only a scalar of integers can stand for an int, not {self._type}")
        return int(self._item("using a tensor as an int"))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        self._keep_derivative("converting to NumPy")
        return np.array(convert.to_numpy(self, "converting to NumPy"), dtype, copy=copy)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        """NumPy's functions take tensors as arrays, not by calling methods of the same names."""
        host = tree.tree_map(
            lambda x: np.asarray(x) if isinstance(x, Tensor) else x, (args, kwargs)
        )
        return function._implementation(*host[0], **host[1])

    # Makes `array + tensor` a tensor.
    __array_priority__ = 100

    def __dlpack__(self, **options: Any) -> Any:
        self._keep_derivative("DLPack")
        return core.buffer_of(self, "DLPack").__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return core.buffer_of(self, "DLPack").__dlpack_device__()

    def __copy__(self) -> Tensor:
        return core.alias(self)

    def __deepcopy__(self, memo: Any) -> Tensor:
        if cells.is_state(self):
            return cells.new_state(self, cells.role_of(self))
        return core.alias(self)

    def __reduce__(self) -> tuple[Any, ...]:
        if cells.is_state(self):
            return cells.new_state, (self.detach(), cells.role_of(self))
        return unary.cast, (np.asarray(self), self.dtype.name)

    def __repr__(self) -> str:
        if (trace := core.known_value(self)._trace) is not None:
            return f"Tensor({self._type}, traced by {trace.name})"
        values = np.array2string(self.to_numpy(), separator=", ", prefix="Tensor(")
        shape = f", shape={self.shape}" if self.ndim > 1 and 0 in self.shape else ""
        place = "" if self.device is as_device(None) else f", device={self.device}"
        return f"Tensor({values}{shape}, dtype={self.dtype}{place})"

    def __str__(self) -> str:
        return str(self.to_numpy()) if self.is_realized else repr(self)

    def __format__(self, spec: str) -> str:
        return format(self._item("formatting as a number"), spec) if spec else str(self)

    def __len__(self) -> int:
        if not self.ndim:
            raise TypeError("a scalar tensor has no length")
        return operator.index(self.shape[0])

    def __iter__(self) -> Iterator[Tensor]:
        return map(core.alias(self).__getitem__, range(len(self)))

    def __contains__(self, value: TensorLike) -> bool:
        return bool(binary.equal(self, value).any())

    def __getitem__(self, subscript: Any) -> Tensor:
        return indexing.get(self, subscript)

    def __setitem__(self, subscript: Any, value: TensorLike) -> None:
        cells.replace(self, indexing.put(self, subscript, convert.unshared(value), add=False))

    @property
    def at(self) -> indexing.At:
        return indexing.At(self)

    __add__, __radd__ = _operators(binary.add)
    __sub__, __rsub__ = _operators(binary.sub)
    __mul__, __rmul__ = _operators(binary.mul)
    __truediv__, __rtruediv__ = _operators(binary.div)
    __floordiv__, __rfloordiv__ = _operators(binary.floor_divide)
    __mod__, __rmod__ = _operators(binary.mod)
    __pow__, __rpow__ = _operators(binary.pow)
    __matmul__, __rmatmul__ = _operators(products.matmul)
    __and__, __rand__ = _operators(binary.bitwise_and)
    __or__, __ror__ = _operators(binary.bitwise_or)
    __xor__, __rxor__ = _operators(binary.bitwise_xor)
    __lshift__, __rlshift__ = _operators(binary.left_shift)
    __rshift__, __rrshift__ = _operators(binary.right_shift)
    __iadd__, __isub__ = _in_place(binary.add), _in_place(binary.sub)
    __imul__, __itruediv__ = _in_place(binary.mul), _in_place(binary.div)
    __lt__, __gt__ = _operators(binary.less)
    __le__, __ge__ = _operators(binary.less_equal)
    __eq__ = _operator(binary.equal)  # type: ignore[assignment]
    __ne__ = _operator(binary.not_equal)  # type: ignore[assignment]
    __hash__ = object.__hash__
    __neg__ = unary.neg
    __abs__ = unary.abs
    __invert__ = unary.bitwise_not
    __pos__ = __copy__

    def __divmod__(self, other: TensorLike) -> tuple[Tensor, Tensor]:
        return self // other, self % other

    def __round__(self) -> Tensor:
        return unary.round(self)

    cast = unary.cast
    astype = unary.cast
    detach = unary.stop_gradient
    neg = unary.neg
    abs = unary.abs
    sign = unary.sign
    square = unary.square
    reciprocal = unary.reciprocal
    floor = unary.floor
    ceil = unary.ceil
    round = unary.round
    trunc = unary.trunc
    sqrt = unary.sqrt
    rsqrt = unary.rsqrt
    exp = unary.exp
    expm1 = unary.expm1
    log = unary.log
    log1p = unary.log1p
    sin = unary.sin
    cos = unary.cos
    tan = unary.tan
    asin = unary.asin
    acos = unary.acos
    atan = unary.atan
    sinh = unary.sinh
    cosh = unary.cosh
    tanh = unary.tanh
    atanh = unary.atanh
    erf = unary.erf
    is_nan = unary.is_nan
    is_inf = unary.is_inf
    sigmoid = unary.sigmoid
    relu = unary.relu
    silu = unary.silu
    gelu = unary.gelu
    clip = binary.clip
    pow = binary.pow
    matmul = products.matmul
    dot = products.dot
    sum = reductions.sum
    prod = reductions.prod
    mean = reductions.mean
    var = reductions.var
    std = reductions.std
    max = reductions.max
    min = reductions.min
    any = reductions.any
    all = reductions.all
    argmax = reductions.argmax
    argmin = reductions.argmin
    cumsum = reductions.cumsum
    cumprod = reductions.cumprod
    sort = sorting.sort
    argsort = sorting.argsort
    logsumexp = reductions.logsumexp
    softmax = reductions.softmax
    logsoftmax = reductions.logsoftmax
    flatten = views.flatten
    squeeze = views.squeeze
    unsqueeze = views.unsqueeze
    swap_axes = views.swap_axes
    flip = views.flip
    broadcast_to = views.broadcast_to
    split = joining.split
    chunk = joining.chunk
    unbind = joining.unbind
    take = gathering.gather

    def reshape(self, *shape: ShapeLike) -> Tensor:
        return views.reshape(self, _packed(shape))

    view = reshape

    def transpose(self, axis1: Axes = None, axis2: int | None = None, *more: int) -> Tensor:
        """Like the function, but three or more axes are an order, as in NumPy."""
        if more:
            return self.permute(axis1, axis2, *more)
        return views.transpose(self, axis1, axis2)

    def permute(self, *order: Any) -> Tensor:
        return views.permute(self, _packed(order))

    def expand(self, *shape: ShapeLike) -> Tensor:
        """Like `broadcast_to`, but -1 keeps a size."""
        sizes = as_sizes(_packed(shape))
        own = (-1,) * (len(sizes) - self.ndim) + self.shape
        kept = [old if same(new, -1) else new for old, new in zip(own, sizes, strict=False)]
        return views.broadcast_to(self, kept)

    @property
    def T(self) -> Tensor:
        """With the axes reversed, as in NumPy."""
        return views.transpose(self)

    @property
    def mT(self) -> Tensor:
        """With the last two axes swapped."""
        return views.swap_axes(self, -1, -2)

    @property
    def type(self) -> TensorType:
        return TensorType(self._type.dtype, self._type.shape, self._type.device)
