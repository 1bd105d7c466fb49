"""CPython below `PythonObject`: its C API, the GIL, and the tables that describe extensions."""

from std.ffi import c_int
from std.memory._elements import _allocate, _copy_bytes
from std.memory.pointer import _Address
from ._api import PyObject, PyObjectPtr, _call
from ._c_api import CPython, Py_ssize_t, PyGILState_STATE, PyThreadState
from .python import Python

comptime METH_VARARGS = 0x01
comptime METH_KEYWORDS = 0x02
comptime METH_STATIC = 0x20
comptime METH_COEXIST = 0x40
comptime METH_FASTCALL = 0x80

comptime PyCFunction = def(PyObjectPtr, PyObjectPtr) thin abi("C") -> PyObjectPtr
"""Takes `self` and a tuple of arguments."""

comptime PyCFunctionWithKeywords = def(PyObjectPtr, PyObjectPtr, PyObjectPtr) thin abi(
    "C"
) -> PyObjectPtr
"""Takes `self`, a tuple of arguments, and a dictionary or null."""

comptime PyCFunctionFast = def(
    PyObjectPtr, Pointer[PyObjectPtr, MutUntrackedOrigin], Py_ssize_t
) thin abi("C") -> PyObjectPtr
"""Takes `self`, an array of arguments and its length."""


struct GILAcquired(Movable):
    """Holds the GIL inside a `with` statement, on any thread."""

    var _state: PyGILState_STATE

    def __init__(out self, python: Python):
        self._state = 0

    def __enter__(mut self):
        self._state = CPython().PyGILState_Ensure()

    def __exit__(mut self):
        CPython().PyGILState_Release(self._state)


struct GILReleased(Movable):
    """Lets other threads run Python during a `with` statement, whose body must not."""

    var _state: OptionalPointer[PyThreadState, MutUntrackedOrigin]

    def __init__(out self, python: Python):
        self._state = None

    def __enter__(mut self):
        self._state = CPython().PyEval_SaveThread()

    def __exit__(mut self):
        CPython().PyEval_RestoreThread(self._state.take())


def _lasting_text(text: StringSpan[_]) -> Int:
    """Returns the address of a C string that is never freed."""
    var copy = _allocate[Byte](text.byte_length() + 1)
    _copy_bytes(copy, text.unsafe_ptr(), text.byte_length())
    copy[unsafe_offset=text.byte_length()] = 0
    return Int(copy)


@always_inline
def _code_address[F: TrivialRegisterPassable, //](function: F) -> Int:
    var pointer = function
    return Pointer(to=pointer).unsafe_bitcast[Int]()[]


struct PyMethodDef(Defaultable, TrivialRegisterPassable):
    """An entry in a table of functions."""

    var _name: Int
    var _code: Int
    var _flags: c_int
    var _docstring: Int

    def __init__(out self):
        """Makes the entry that ends a table."""
        self._name = self._code = self._docstring = 0
        self._flags = 0

    def __init__(out self, code: Int, flags: Int, name: StringSpan[_], docstring: StringSpan[_]):
        self._name = _lasting_text(name)
        self._code = code
        self._flags = c_int(flags)
        self._docstring = _lasting_text(docstring) if docstring else 0

    @staticmethod
    def function[
        static_method: Bool = False
    ](func: PyCFunction, func_name: StaticString, docstring: StaticString = "") -> Self:
        comptime flags = METH_VARARGS | (METH_STATIC if static_method else 0)
        return Self(_code_address(func), flags, func_name, docstring)

    @staticmethod
    def function[
        static_method: Bool = False
    ](func: PyCFunctionWithKeywords, func_name: StaticString, docstring: StaticString = "") -> Self:
        comptime flags = METH_VARARGS | METH_KEYWORDS | (METH_STATIC if static_method else 0)
        return Self(_code_address(func), flags, func_name, docstring)

    @staticmethod
    def function[
        static_method: Bool = False
    ](func: PyCFunctionFast, func_name: StaticString, docstring: StaticString = "") -> Self:
        comptime flags = METH_FASTCALL | (METH_STATIC if static_method else 0)
        return Self(_code_address(func), flags, func_name, docstring)

    def _name_text(self) -> String:
        return String(unsafe_from_utf8_ptr=_Address[Byte](unsafe_from_address=self._name))


def _method_table(methods: List[PyMethodDef]) -> _Address[PyMethodDef]:
    """Returns a table that is never freed, since each function points into it."""
    var table = _allocate[PyMethodDef](len(methods) + 1)
    for i in range(len(methods)):
        table[unsafe_offset=i] = methods[i]
    table[unsafe_offset=len(methods)] = PyMethodDef()
    return table


@fieldwise_init
struct _PyModuleDef(Movable):
    var header: PyObject
    var import_state: Array[Int, 3]
    var name: Int
    var docstring: Int
    var state_size: Int
    var tables_and_hooks: Array[Int, 5]


def _new_module(name: StringSpan[_]) -> PyObjectPtr:
    comptime PYTHON_ABI_VERSION = 3
    # A size of -1 says that the module has global state, so that it is initialised only once.
    var definition = _allocate[_PyModuleDef](1)
    definition.unsafe_write(
        _PyModuleDef(PyObject(1, PyObjectPtr()), {fill=0}, _lasting_text(name), 0, -1, {fill=0})
    )
    return _call["PyModule_Create2"](definition, c_int(PYTHON_ABI_VERSION))
