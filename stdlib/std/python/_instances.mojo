"""Python objects that hold Mojo values."""

from std.memory.pointer import _Address
from std.sys.info import align_of, size_of
from ._api import PyObject, PyObjectPtr, _call, _slot, _type_of
from ._errors import _checked, _type_name
from .python_object import PythonObject

comptime _OBJECT_ALIGNMENT = 16


struct PyMojoObject[T: Deinitable]:
    """The layout of an object that holds a `T`."""

    var ob_base: PyObject
    var mojo_value: Self.T
    var is_initialized: Bool


@always_inline
def _instance_size[T: Deinitable]() -> Int:
    return size_of[PyMojoObject[T]]() + max(align_of[T]() - _OBJECT_ALIGNMENT, 0)


@always_inline
def _instance[T: Deinitable](object: PyObjectPtr) -> _Address[PyMojoObject[T]]:
    """A wide vector needs more alignment than Python gives, and so lies further on."""
    comptime if align_of[T]() > _OBJECT_ALIGNMENT:
        return {unsafe_from_address=(Int(object) + align_of[T]() - 1) & -align_of[T]()}
    else:
        return object.bitcast[PyMojoObject[T]]()


struct _TypeEntry(TrivialRegisterPassable):
    """Where the Python type of a Mojo type is recorded."""

    var name: StaticString
    var size: Int
    var type: _Address[PyObjectPtr]
    """Null until this program or library has registered the type."""

    @always_inline
    @staticmethod
    def of[T: AnyType]() -> Self:
        comptime name = __mlir_op.`kgen.type_name`(T)
        return {reflect[T].name(), size_of[T](), _slot["std.python.type.", name, PyObjectPtr]()}

    @always_inline
    def __init__(out self, name: StaticString, size: Int, type: _Address[PyObjectPtr]):
        self.name = name
        self.size = size
        self.type = type

    def _shared_key(self) -> String:
        return String("std.python.type ", self.name, " ", self.size)

    def register(self, type: PythonObject) raises:
        if self.type[]:
            raise Error("cannot bind multiple Python type objects to the Mojo type ", self.name)
        self.type[] = type.copy().steal_data()
        _ = _interpreter_state().setdefault(self._shared_key(), type)

    @inline(.never)
    def find(self) raises -> PyObjectPtr:
        """Returns this library's own type, or else one that another extension registered."""
        if self.type[]:
            return self.type[]
        var shared = _interpreter_state().get(self._shared_key())
        if shared is None:
            raise Error(
                "No Python type object registered for the Mojo type ",
                self.name,
                ": add it to a module with 'add_type'",
            )
        return shared._obj_ptr


def _interpreter_state() -> PythonObject:
    var interpreter = _call["PyInterpreterState_Get", Int]()
    return PythonObject(from_borrowed=_call["PyInterpreterState_GetDict"](interpreter))


def lookup_py_type_object[T: AnyType]() raises -> PythonObject:
    """Returns the Python type that was registered for `T`."""
    return PythonObject(from_borrowed=_TypeEntry.of[T]().find())


def _store_value[T: Movable & Deinitable, //](object: PyObjectPtr, var value: T):
    var instance = _instance[T](object)
    if instance[].is_initialized:
        swap(instance[].mojo_value, value)
    else:
        Pointer(to=instance[].mojo_value).unsafe_write(value^)
        instance[].is_initialized = True


def _allocate_instance[T: Movable & Deinitable, //](var value: T) raises -> PythonObject:
    var object = _checked(_call["PyType_GenericAlloc"](_TypeEntry.of[T]().find(), 0))
    _store_value(object._obj_ptr, value^)
    return object^


@inline(.never)
def _downcast_error(object: PyObjectPtr, type: PyObjectPtr, function: StaticString) -> Error:
    var caller = String(function, "() ") if function else String()
    if _type_of(object) == type:
        return Error("TypeError: ", caller, "got a '", _type_name(type), "' that is uninitialized")
    var got = _type_name(_type_of(object))
    var wanted = _type_name(type)
    return Error(t"TypeError: {caller}expected Mojo '{wanted}' type argument, got '{got}'")


def _checked_value[
    T: Deinitable
](object: PyObjectPtr, function: StaticString) raises -> Pointer[T, MutUnsafeAnyOrigin]:
    var entry = _TypeEntry.of[T]()
    var type = entry.type[] if entry.type[] else entry.find()
    if _type_of(object) != type or not _instance[T](object)[].is_initialized:
        raise _downcast_error(object, type, function)
    return Pointer(to=_instance[T](object)[].mojo_value).as_unsafe_any_origin()
