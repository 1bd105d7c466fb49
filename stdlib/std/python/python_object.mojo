"""A reference to a Python object."""

from std.builtin._raw import _RawString
from std.os.process import abort
from ._api import PyObjectPtr, _call, _flush_output, _slot, _static_object
from ._errors import _check_status, _checked, _take_error, _text_or
from ._instances import _allocate_instance, _checked_value, _instance
from ._iterator import _PyIter
from ._numbers import _new_number, _number_from
from ._values import _attribute, _key_of, _new_list, _new_text, _new_tuple, _owned
from .conversions import ConvertibleFromPython, ConvertibleToPython


trait _IsPythonObject:
    """Only `PythonObject` conforms. An argument with this bound converts nothing implicitly."""

    pass


struct PythonObject(
    Boolable,
    ConvertibleFromPython,
    ConvertibleToPython,
    Defaultable,
    FloatableRaising,
    Identifiable,
    ImplicitlyCopyable,
    IntableRaising,
    RegisterPassable,
    SizedRaising,
    Writable,
    _IsPythonObject,
):
    """One counted reference. Attributes, calls, subscripts and operators are Python's own.

    The thread must hold the GIL for everything except moving or destroying the reference.
    """

    comptime __is_discardable = True
    """Every call gives an object, if only `None`, so ignoring one is no mistake."""

    var _obj_ptr: PyObjectPtr

    @always_inline
    def __init__(out self, *, from_owned: PyObjectPtr):
        """Takes over a new reference."""
        self._obj_ptr = from_owned

    def __init__(out self, *, from_borrowed: PyObjectPtr):
        """Adds a reference."""
        _call["Py_IncRef", NoneType](from_borrowed)
        self._obj_ptr = from_borrowed

    def __init__(out self, *, copy: Self):
        self = Self(from_borrowed=copy._obj_ptr)

    @inline(.never)
    def __deinit__(deinit self):
        # A value dies at its last use, and that may well be where the GIL is released.
        var state = _call["PyGILState_Ensure", Int32]()
        _call["Py_DecRef", NoneType](self._obj_ptr)
        _call["PyGILState_Release", NoneType](state)

    @always_inline
    def steal_data(deinit self) -> PyObjectPtr:
        """Gives the reference to the caller."""
        return self._obj_ptr

    # From Mojo's values

    def __init__(out self):
        """Makes `None`."""
        self = Self(from_borrowed=_static_object["_Py_NoneStruct"]())

    @implicit
    def __init__(out self, none: NoneType, /):
        self = Self()

    @implicit
    def __init__(out self, value: Bool, /):
        self = Self(Scalar[DType.bool](value))

    @implicit
    def __init__[dtype: DType, //](out self, value: Scalar[dtype], /):
        self = _owned(_new_number(value))

    @implicit
    def __init__(out self, text: StringSpan[_], /):
        self = _new_text(text)

    @implicit
    def __init__(out self, text: String, /):
        self = _new_text(text)

    @implicit
    def __init__(out self, slice: Slice, /):
        var start = Self(slice.start.value()) if slice.start else Self()
        var end = Self(slice.end.value()) if slice.end else Self()
        var step = Self(slice.step.value()) if slice.step else Self()
        self = Self(start, end, step, __slice_literal__=None)

    @implicit
    def __init__(out self, slice: ContiguousSlice, /):
        self = Self(Slice(slice.start, slice.end))

    @implicit
    def __init__[*Ts: ConvertibleToPython & Copyable](out self, values: Tuple[*Ts], /) raises:
        self = _checked(_call["PyTuple_New"](Ts.length))
        comptime for i in range(Ts.length):
            var item = values[i].copy().to_python_object()
            _ = _call["PyTuple_SetItem", Int32](self, i, item^.steal_data())

    # Among equal candidates the one with fewer parameters wins, so `_fallback` ranks these last.

    @implicit
    def __init__[
        T: ConvertibleToPython, //, _fallback: Bool = True
    ](out self, var value: T, /) raises where not conforms_to(T, Copyable):
        self = value^.to_python_object()

    @implicit
    def __init__[
        T: ConvertibleToPython & Copyable, //, _fallback: Bool = True
    ](out self, value: T, /) raises:
        self = value.copy().to_python_object()

    def __init__[T: Movable & Deinitable, //](out self, *, var alloc: T) raises:
        """Moves a value into a new object of the type that `add_type` registered for it."""
        self = _allocate_instance(alloc^)

    def __init__(out self, *values: Self, __list_literal__: NoneType):
        self = _new_list(*values)

    def __init__(out self, *values: Self, __set_literal__: NoneType) raises:
        self = _checked(_call["PySet_New"](_new_tuple(*values)))

    def __init__(out self, keys: List[Self], values: List[Self], __dict_literal__: NoneType) raises:
        self = _checked(_call["PyDict_New"]())
        for i in range(len(keys)):
            self[keys[i]] = values[i]

    def __init__(out self, start: Self, end: Self, step: Self, *, __slice_literal__: NoneType):
        self = _owned(_call["PySlice_New"](start, end, step))

    def __init__(out self, *, py: Self):
        self = py

    def to_python_object(var self) -> Self:
        return self^

    # To Mojo's values

    def __bool__(self) -> Bool:
        """Aborts if Python raises. `Bool(py=object)` raises instead."""
        var truth = _call["PyObject_IsTrue", Int32](self)
        if truth < 0:
            abort("a Python object has no truth value: ", _take_error())
        return truth != 0

    def __int__(self) raises -> Int:
        return _number_from[DType.int](self)

    def __float__(self) raises -> Float64:
        return _number_from[DType.float64](self)

    def __str__(self) raises -> Self:
        return _checked(_call["PyObject_Str"](self))

    def __len__(self) raises -> Int:
        return _check_status(_call["PyObject_Size", Int](self))

    def __hash__(self) raises -> Int:
        return _check_status(_call["PyObject_Hash", Int](self))

    def write_to(self, mut writer: Some[Writer]):
        writer.write_string(_text_or(_call["PyObject_Str"](self), "<str() failed>"))

    def write_repr_to(self, mut writer: Some[Writer]):
        var text = _text_or(_call["PyObject_Repr"](self), "<repr() failed>")
        writer.write("PythonObject(", text, ")")

    def unsafe_get_as_pointer[
        dtype: DType
    ](self) raises -> Pointer[Scalar[dtype], MutUnsafeAnyOrigin]:
        """Reads an integer, such as an array's `ctypes.data`, as an address."""
        return {unsafe_from_address=self.__int__()}

    def downcast_value_ptr[
        T: Deinitable
    ](self, *, func: Optional[StaticString] = None) raises -> Pointer[T, MutUnsafeAnyOrigin]:
        """Points to the Mojo value inside, or raises, naming `func`, if there is no `T` there."""
        return _checked_value[T](self._obj_ptr, func.or_else(""))

    def unchecked_downcast_value_ptr[
        mut: Bool, origin: Origin[mut=mut], //, T: Deinitable
    ](ref[origin] self) -> Pointer[T, origin]:
        """Points to the Mojo value inside, which must be a `T`."""
        return Pointer(to=_instance[T](self._obj_ptr)[].mojo_value).unsafe_origin_cast[origin]()

    # Attributes, items and calls

    @always_inline
    def __getattr__[text: _RawString, //](self, name: StringLiteral[text]) raises -> Self:
        return _attribute(self, name, _slot["std.python.name.", text, PyObjectPtr]())

    def __getattr__(self, name: StringSpan[_]) raises -> Self:
        return _checked(_call["PyObject_GetAttr"](self, _new_text(name)))

    def __setattr__(self, name: StringSpan[_], value: Self) raises:
        _ = _check_status(_call["PyObject_SetAttr", Int32](self, _new_text(name), value))

    def __getitem__(self, *indices: Self) raises -> Self:
        return _checked(_call["PyObject_GetItem"](self, _key_of(*indices)))

    def __setitem__(self, *indices: Self, value: Self) raises:
        _ = _check_status(_call["PyObject_SetItem", Int32](self, _key_of(*indices), value))

    def __contains__(self, item: Self) raises -> Bool:
        return _check_status(_call["PySequence_Contains", Int32](self, item)) != 0

    def __iter__(self) raises -> _PyIter:
        return _PyIter(_checked(_call["PyObject_GetIter"](self)))

    def __call__(self, *args: Self, var **kwargs: Self) raises -> Self:
        var keywords = Self(from_owned=PyObjectPtr())
        if kwargs:
            keywords = _checked(_call["PyDict_New"]())
            for entry in kwargs.items():
                keywords[entry.key] = entry.value
        _flush_output()
        return _checked(_call["PyObject_Call"](self, _new_tuple(*args), keywords))

    @always_inline
    def __is__(self, other: Self) -> Bool:
        return self._obj_ptr == other._obj_ptr

    # Arithmetic

    def __add__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Add"](self, rhs))

    def __radd__(self, lhs: Self) raises -> Self:
        return lhs.__add__(self)

    def __iadd__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceAdd"](self, rhs))

    def __sub__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Subtract"](self, rhs))

    def __rsub__(self, lhs: Self) raises -> Self:
        return lhs.__sub__(self)

    def __isub__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceSubtract"](self, rhs))

    def __mul__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Multiply"](self, rhs))

    def __rmul__(self, lhs: Self) raises -> Self:
        return lhs.__mul__(self)

    def __imul__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceMultiply"](self, rhs))

    def __truediv__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_TrueDivide"](self, rhs))

    def __rtruediv__(self, lhs: Self) raises -> Self:
        return lhs.__truediv__(self)

    def __itruediv__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceTrueDivide"](self, rhs))

    def __floordiv__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_FloorDivide"](self, rhs))

    def __rfloordiv__(self, lhs: Self) raises -> Self:
        return lhs.__floordiv__(self)

    def __ifloordiv__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceFloorDivide"](self, rhs))

    def __mod__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Remainder"](self, rhs))

    def __rmod__(self, lhs: Self) raises -> Self:
        return lhs.__mod__(self)

    def __imod__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceRemainder"](self, rhs))

    def __matmul__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_MatrixMultiply"](self, rhs))

    def __rmatmul__(self, lhs: Self) raises -> Self:
        return lhs.__matmul__(self)

    def __imatmul__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceMatrixMultiply"](self, rhs))

    def __lshift__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Lshift"](self, rhs))

    def __rlshift__(self, lhs: Self) raises -> Self:
        return lhs.__lshift__(self)

    def __ilshift__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceLshift"](self, rhs))

    def __rshift__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Rshift"](self, rhs))

    def __rrshift__(self, lhs: Self) raises -> Self:
        return lhs.__rshift__(self)

    def __irshift__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceRshift"](self, rhs))

    def __and__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_And"](self, rhs))

    def __rand__(self, lhs: Self) raises -> Self:
        return lhs.__and__(self)

    def __iand__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceAnd"](self, rhs))

    def __or__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Or"](self, rhs))

    def __ror__(self, lhs: Self) raises -> Self:
        return lhs.__or__(self)

    def __ior__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceOr"](self, rhs))

    def __xor__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Xor"](self, rhs))

    def __rxor__(self, lhs: Self) raises -> Self:
        return lhs.__xor__(self)

    def __ixor__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlaceXor"](self, rhs))

    def __pow__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyNumber_Power"](self, rhs, Self()))

    def __rpow__(self, lhs: Self) raises -> Self:
        return lhs.__pow__(self)

    def __ipow__(mut self, rhs: Self) raises:
        self = _checked(_call["PyNumber_InPlacePower"](self, rhs, Self()))

    def __neg__(self) raises -> Self:
        return _checked(_call["PyNumber_Negative"](self))

    def __pos__(self) raises -> Self:
        return _checked(_call["PyNumber_Positive"](self))

    def __invert__(self) raises -> Self:
        return _checked(_call["PyNumber_Invert"](self))

    def __abs__(self) raises -> Self:
        return _checked(_call["PyNumber_Absolute"](self))

    # Comparisons give objects, as those of an array do. The codes are `Py_LT` to `Py_GE`.

    def __lt__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(0)))

    def __le__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(1)))

    def __eq__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(2)))

    def __ne__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(3)))

    def __gt__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(4)))

    def __ge__(self, rhs: Self) raises -> Self:
        return _checked(_call["PyObject_RichCompare"](self, rhs, Int32(5)))
