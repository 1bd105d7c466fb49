"""An extension module with a function or a method of each shape."""

from std.collections import StringDict
from std.os import abort
from std.python import Python, PythonObject
from std.python._cpython import PyObjectPtr
from std.python.bindings import (
    ExceptionType,
    PythonModuleBuilder,
    check_and_get_or_convert_arg,
    check_arguments_arity,
    raise_python_exception,
)

comptime Object = PythonObject


def nothing():
    pass


def identity(value: Object) -> Object:
    return value


def twelve(
    a: Object,
    b: Object,
    c: Object,
    d: Object,
    e: Object,
    f: Object,
    g: Object,
    h: Object,
    i: Object,
    j: Object,
    k: Object,
    l: Object,
) raises -> Object:
    return [a, b, c, d, e, f, g, h, i, j, k, l]


def scaled(value: Object, var **kwargs: Object) raises -> Int:
    return Int(py=value) * Int(py=kwargs.get("scale", 1))


def count_keywords(value: Object, kwargs: StringDict[Object]) -> Int:
    return len(kwargs)


def call(function: Object) raises -> Object:
    return function()


def call_and_reword(function: Object) raises:
    try:
        _ = function()
    except error:
        raise Error("reworded: ", error)


def call_and_ignore(function: Object):
    try:
        _ = function()
    except:
        pass


def gather(module: Object, args: Object, kwargs: Object) raises -> Object:
    return (args, kwargs)


def square(module: Object, args: Object) raises -> Object:
    check_arguments_arity(1, args, "square")
    return check_and_get_or_convert_arg[Int]("square", args, 0)[] ** 2


def refuse(module: PyObjectPtr, args: PyObjectPtr) abi("C") -> PyObjectPtr:
    return raise_python_exception(Error("refused"), ExceptionType.ValueError)


def last(
    module: PyObjectPtr, args: Pointer[PyObjectPtr, MutUntrackedOrigin], count: Int
) abi("C") -> PyObjectPtr:
    return Object(from_borrowed=args[unsafe_offset=count - 1]).steal_data()


@fieldwise_init
struct Box(Movable, Writable):
    var content: Object

    @staticmethod
    def py_init(out self: Self, args: Object, kwargs: Object) raises:
        self = Self(args[0] if len(args) else kwargs["content"])

    @staticmethod
    def get(py_self: Object) raises -> Object:
        return py_self.downcast_value_ptr[Self]()[].content

    @staticmethod
    def set(self_ptr: Pointer[mut=True, Self], content: Object):
        self_ptr[].content = content

    @staticmethod
    def call(self_ptr: Pointer[Self, MutUnsafeAnyOrigin], var **kwargs: Object) raises -> Object:
        return self_ptr[].content(**kwargs^)

    @staticmethod
    def length(self_ptr: Pointer[Self, _]) raises -> Object:
        return len(self_ptr[].content)

    @staticmethod
    def of(content: Object) raises -> Object:
        return Object(alloc=Self(content))

    @staticmethod
    def unpack(box: Object) raises -> Object:
        return box.downcast_value_ptr[Self](func=StaticString("unpack"))[].content


struct Wide(Defaultable, Movable, Writable):
    var lanes: SIMD[DType.float64, 16]

    def __init__(out self):
        self.lanes = 1


def add(py_self: Object, args: Object) raises -> Object:
    var wide = py_self.downcast_value_ptr[Wide]()
    for value in args:
        wide[].lanes += Float64(py=value)
    return (wide[].lanes.reduce_add(), Int(wide) % 128)


@fieldwise_init
struct Sealed(Movable, Writable):
    pass


def unregistered() raises -> Object:
    return Object(alloc=String("text"))


@export
def PyInit_sample() abi("C") -> Object:
    try:
        var module = PythonModuleBuilder("sample")
        module.def_function[nothing]("nothing", docstring="Does nothing.")
        module.def_function[identity]("same")
        module.def_function[twelve]("twelve")
        module.def_function[scaled]("scaled")
        module.def_function[count_keywords]("count_keywords")
        module.def_function[call]("call")
        module.def_function[call_and_reword]("call_and_reword")
        module.def_function[call_and_ignore]("call_and_ignore")
        module.def_function[unregistered]("unregistered")
        module.def_py_function[gather]("gather")
        module.def_py_function[square]("square")
        module.def_py_c_function(refuse, "refuse")
        module.def_py_c_function(last, "last")
        _ = (
            module.add_type[Box]("Box")
            .def_py_init[Box.py_init]()
            .def_method[Box.get]("get")
            .def_method[Box.set]("set", "Replaces the content.")
            .def_method[Box.call]("call")
            .def_method[Box.length]("__len__")
            .def_staticmethod[Box.of]("of")
            .def_staticmethod[Box.unpack]("unpack")
        )
        ref wide = module.add_type[Wide]("Wide")
        _ = wide.def_init_defaultable[Wide]().def_py_method[add]("add")
        _ = module.add_type[Sealed]("Sealed")
        return module.finalize()
    except error:
        abort(t"cannot make the module: {error}")
