"""Building a class."""

from std.ffi import c_int, c_uint
from .._api import _call, _symbol
from .._cpython import (
    METH_COEXIST,
    METH_STATIC,
    PyCFunction,
    PyCFunctionFast,
    PyCFunctionWithKeywords,
    PyMethodDef,
    _code_address,
    _lasting_text,
    _method_table,
)
from .._errors import _checked
from .._instances import _instance_size, _TypeEntry
from ..python_object import PythonObject
from ._slots import (
    Py_tp_dealloc,
    Py_tp_init,
    Py_tp_methods,
    Py_tp_new,
    Py_tp_repr,
    _deallocate,
    _initialize,
    _make_default,
    _make_from_tuple,
    _refuse_to_initialize,
    _represent,
)
from ._wrappers import (
    PyFunctionRaising,
    PyFunctionWithKeywordsRaising,
    _Argument,
    _definition,
    _on_value,
    _on_value_with_keywords,
    _positional,
    _SelfPointer,
    _tuple_and_dict_entry,
    _tuple_entry,
    _with_keywords,
)


@fieldwise_init
struct _PyTypeSlot(TrivialRegisterPassable):
    var slot: c_int
    var value: Int


@fieldwise_init
struct _PyTypeSpec[origin: ImmOrigin](TrivialRegisterPassable):
    var name: Int
    var basicsize: c_int
    var itemsize: c_int
    var flags: c_uint
    var slots: Pointer[_PyTypeSlot, Self.origin]


struct PythonTypeBuilder(Copyable):
    """Collects the initializer and the methods of the Python class of a Mojo type."""

    var type_name: StaticString
    var basicsize: Int
    var methods: List[PyMethodDef]
    var _entry: Optional[_TypeEntry]
    var _slots: Dict[Int, Int]

    def __init__(out self, type_name: StaticString, *, basicsize: Int):
        """Starts a class that holds no Mojo value."""
        self.type_name = type_name
        self.basicsize = basicsize
        self.methods = []
        self._entry = None
        self._slots = {}

    @staticmethod
    def bind[T: Writable & Deinitable](type_name: StaticString) -> Self:
        """Starts the class of `T`."""
        var builder = Self(type_name, basicsize=_instance_size[T]())
        builder._entry = _TypeEntry.of[T]()
        builder._slots[Py_tp_init] = _code_address(_refuse_to_initialize)
        builder._slots[Py_tp_repr] = _code_address(_represent[T])
        builder._slots[Py_tp_dealloc] = _code_address(_deallocate[T])
        return builder^

    def finalize(mut self, module: PythonObject) raises:
        """Makes the class, and adds it to a module. A Mojo type can have only one."""
        var slots: List[_PyTypeSlot] = [
            {Py_tp_new, _symbol["PyType_GenericNew"]()},
            {Py_tp_methods, Int(_method_table(self.methods))},
        ]
        for entry in self._slots.items():
            slots.append({c_int(entry.key), entry.value})
        slots.append({0, 0})
        var name = _lasting_text(String(module.__name__, ".", self.type_name))
        var spec = _PyTypeSpec(name, c_int(self.basicsize), 0, 0, slots.unsafe_ptr().as_imm())
        var type = _checked(_call["PyType_FromSpec"](Pointer(to=spec)))
        if self._entry:
            self._entry.value().register(type)
        # Only an assignment connects a method such as `__len__` to its operator.
        for method in self.methods:
            var method_name = method._name_text()
            if method_name.startswith("__"):
                type.__setattr__(method_name, type.__dict__[method_name])
        self.methods.clear()
        module.__setattr__(self.type_name, type)

    def def_init_defaultable[
        T: Defaultable & Movable & Deinitable
    ](mut self) raises -> ref[self] Self:
        """Lets Python make the default value."""
        return self.def_py_init[_make_default[T]]()

    def def_py_init[
        T: Movable & Deinitable, //, init_func: def(PythonObject, PythonObject) thin raises -> T
    ](mut self) raises -> ref[self] Self:
        """Lets Python make a value from a tuple of arguments, and perhaps a dictionary."""
        self._slots[Py_tp_init] = _code_address(_initialize[T, init_func])
        return self

    def def_py_init[
        T: Movable & Deinitable, //, init_func: def(PythonObject) thin raises -> T
    ](mut self) raises -> ref[self] Self:
        return self.def_py_init[_make_from_tuple[T, init_func]]()

    def _add(mut self, var method: PyMethodDef) -> ref[self] Self:
        method._flags |= METH_COEXIST
        self.methods.append(method)
        return self

    def def_method[
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(*args: *Ts) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        """Adds a method. It takes the object, or a pointer to its value, and then objects."""
        comptime body = _positional[R, *Ts, func=func, is_method=True]
        return self._add(_definition[body](method_name, docstring, 0))

    def def_method[
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(*args: *Ts, var **kwargs: PythonObject) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        comptime body = _with_keywords[R, *Ts, func=func, is_method=True]
        return self._add(_definition[body](method_name, docstring, 0))

    def def_method[
        T: Deinitable,
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(_SelfPointer[T], *args: *Ts) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        comptime body = _on_value[T, R, *Ts, func=func]
        return self._add(_definition[body](method_name, docstring, 0))

    def def_method[
        T: Deinitable,
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(_SelfPointer[T], *args: *Ts, var **kwargs: PythonObject) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        comptime body = _on_value_with_keywords[T, R, *Ts, func=func]
        return self._add(_definition[body](method_name, docstring, 0))

    def def_staticmethod[
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(*args: *Ts) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        """Adds a function that is called on the class."""
        comptime body = _positional[R, *Ts, func=func, is_method=False]
        return self._add(_definition[body](method_name, docstring, METH_STATIC))

    def def_staticmethod[
        R: Movable & Deinitable,
        *Ts: _Argument,
        //,
        func: def(*args: *Ts, var **kwargs: PythonObject) thin raises -> R,
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        comptime body = _with_keywords[R, *Ts, func=func, is_method=False]
        return self._add(_definition[body](method_name, docstring, METH_STATIC))

    def def_py_method[
        method: PyFunctionRaising, static_method: Bool = False
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        """Adds a function of the object, a tuple of arguments, and perhaps a dictionary."""
        return self.def_py_c_method[static_method](_tuple_entry[method], method_name, docstring)

    def def_py_method[
        method: PyFunctionWithKeywordsRaising, static_method: Bool = False
    ](mut self, method_name: StaticString, docstring: StaticString = "") -> ref[self] Self:
        return self.def_py_c_method[static_method](
            _tuple_and_dict_entry[method], method_name, docstring
        )

    def def_py_c_method[
        static_method: Bool = False
    ](
        mut self,
        method: PyCFunction,
        method_name: StaticString,
        docstring: StaticString = "",
    ) -> ref[self] Self:
        """Adds a method that follows the rules of the C API."""
        return self._add(PyMethodDef.function[static_method](method, method_name, docstring))

    def def_py_c_method[
        static_method: Bool = False
    ](
        mut self,
        method: PyCFunctionWithKeywords,
        method_name: StaticString,
        docstring: StaticString = "",
    ) -> ref[self] Self:
        return self._add(PyMethodDef.function[static_method](method, method_name, docstring))

    def def_py_c_method[
        static_method: Bool = False
    ](
        mut self,
        method: PyCFunctionFast,
        method_name: StaticString,
        docstring: StaticString = "",
    ) -> ref[self] Self:
        return self._add(PyMethodDef.function[static_method](method, method_name, docstring))
