"""The C functions that make, print and destroy an object that holds a Mojo value."""

from std.ffi import c_int
from .._api import PyObjectPtr, _call, _type_of
from .._errors import (
    ExceptionType,
    _begin_call,
    _end_call,
    _fail_call,
    _type_name,
    raise_python_exception,
)
from .._instances import _checked_value, _instance, _store_value, _TypeEntry
from ..python_object import PythonObject
from ._wrappers import _keywords_of

comptime Py_tp_dealloc = 52
comptime Py_tp_init = 60
comptime Py_tp_methods = 64
comptime Py_tp_new = 65
comptime Py_tp_repr = 66

comptime _Initializer[T: AnyType] = def(PythonObject, PythonObject) thin raises -> T


def _initialize[
    T: Movable & Deinitable, make: _Initializer[T]
](object: PyObjectPtr, values: PyObjectPtr, keywords: PyObjectPtr) abi("C") -> c_int:
    _begin_call()
    try:
        if _TypeEntry.of[T]().find() != _type_of(object):
            var own = _type_name(_type_of(object))
            raise Error("the initializer of '", own, "' makes a ", reflect[T].name())
        _store_value(object, make(PythonObject(from_borrowed=values), _keywords_of(keywords)))
        _end_call()
        return 0
    except error:
        _ = _fail_call(error, ExceptionType.ValueError)
        return -1


def _make_default[T: Defaultable & Movable](args: PythonObject, kwargs: PythonObject) raises -> T:
    if len(args) > 0 or len(kwargs) > 0:
        raise Error("unexpected arguments passed to the default initializer of ", reflect[T].name())
    return T()


def _make_from_tuple[
    T: Movable, make: def(PythonObject) thin raises -> T
](args: PythonObject, kwargs: PythonObject) raises -> T:
    if len(kwargs) > 0:
        raise Error("the initializer of ", reflect[T].name(), " takes no keyword arguments")
    return make(args)


def _refuse_to_initialize(
    object: PyObjectPtr, values: PyObjectPtr, keywords: PyObjectPtr
) abi("C") -> c_int:
    var error = Error(
        "No initializer registered for '",
        _type_name(_type_of(object)),
        "': add one with 'def_py_init' or 'def_init_defaultable'",
    )
    _ = raise_python_exception(error, ExceptionType.TypeError)
    return -1


def _represent[T: Writable & Deinitable](object: PyObjectPtr) abi("C") -> PyObjectPtr:
    var instance = _instance[T](object)
    if not instance[].is_initialized:
        return PythonObject("<uninitialized " + _type_name(_type_of(object)) + ">").steal_data()
    return PythonObject(repr(instance[].mojo_value)).steal_data()


def _deallocate[T: Deinitable](object: PyObjectPtr) abi("C"):
    var instance = _instance[T](object)
    # An exception may be on its way up, and the destructor may itself call Python.
    var pending = Array[PyObjectPtr, 3](fill=PyObjectPtr())
    var parts = pending.unsafe_ptr()
    _call["PyErr_Fetch", NoneType](parts, parts.unsafe_offset(1), parts.unsafe_offset(2))
    if instance[].is_initialized:
        Pointer(to=instance[].mojo_value).unsafe_deinit_pointee()
    _call["PyErr_Restore", NoneType](pending[0], pending[1], pending[2])
    # Each instance of a heap type holds a reference to it.
    var type = _type_of(object)
    _call["PyObject_Free", NoneType](object)
    _call["Py_DecRef", NoneType](type)
