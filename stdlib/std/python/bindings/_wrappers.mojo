"""The C functions through which Python calls Mojo's."""

from std.collections.dict import StringDict
from std.ffi import _Global
from std.memory.pointer import _Address
from .._api import PyObjectPtr, _call
from .._cpython import METH_FASTCALL, METH_KEYWORDS, PyMethodDef, _code_address
from .._errors import ExceptionType, _begin_call, _checked, _end_call, _fail_call
from .._instances import _checked_value
from .._values import _text_of
from ..conversions import ConvertibleToPython
from ..python_object import PythonObject
from .arguments import _arity_error

comptime PyFunctionRaising = def(mut PythonObject, mut PythonObject) thin raises -> PythonObject
"""Takes `self` and a tuple of the arguments."""

comptime PyFunctionWithKeywordsRaising = def(
    mut PythonObject, mut PythonObject, mut PythonObject
) thin raises -> PythonObject
"""Takes `self`, a tuple of the positional arguments, and a dictionary of the others."""

comptime _SelfPointer[T: AnyType] = Pointer[T, MutUnsafeAnyOrigin]


@fieldwise_init
struct _Arguments(TrivialRegisterPassable):
    """What a call from Python lends."""

    var receiver: PyObjectPtr
    var values: _Address[PythonObject]
    """The positional arguments, and then the others."""
    var count: Int
    var keyword_names: PyObjectPtr
    """A tuple, or null."""
    var entry: Int
    """The address of the C function, by which its name can be found."""

    @always_inline
    def expect[takes_keywords: Bool](self, count: Int) raises:
        if self.count != count or (not takes_keywords and self.keyword_names):
            self._check(count, takes_keywords)

    @inline(.never)
    def _check(self, count: Int, takes_keywords: Bool) raises:
        var name = _Names.get_or_create_ptr()[].get(self.entry, "<mojo function>")
        if not takes_keywords and self.keywords():
            raise Error("TypeError: ", name, "() takes no keyword arguments")
        if self.count != count:
            raise _arity_error(name, count, self.count)

    @inline(.never)
    def keywords(self) raises -> StringDict[PythonObject]:
        var keywords = StringDict[PythonObject]()
        if self.keyword_names:
            var names = PythonObject(from_borrowed=self.keyword_names)
            for i in range(len(names)):
                keywords[String(py=names[i])] = self.values[unsafe_offset=self.count + i]
        return keywords^


def _no_names() -> Dict[Int, StaticString]:
    return {}


comptime _Names = _Global["std.python.function_names", _no_names]


comptime _Argument = Defaultable
"""What an argument's type can be and a pointer cannot, which tells the kinds of method apart."""


struct _Pack[*Ts: _Argument, takes_keywords: Bool, is_method: Bool = False]:
    """The arguments for a function, checked. With `is_method`, the first is the receiver."""

    comptime _has_dictionary = TypeList[*Self.Ts].contains[StringDict[PythonObject]]()
    """Before `**kwargs` could be bound, a last argument of this type took the keywords."""

    var _arguments: _Arguments
    var _dictionary: Optional[StringDict[PythonObject]]
    var _pointers: Array[Int, Self.Ts.length + 1]

    @always_inline
    def __init__(out self, arguments: _Arguments) raises:
        comptime objects = Self.Ts.length - Int(Self._has_dictionary)
        comptime assert objects >= Int(Self.is_method), "a method must take 'self'"
        comptime for i in range(objects):
            comptime assert Self.Ts[i] == PythonObject, "each argument must be a 'PythonObject'"
        arguments.expect[Self.takes_keywords or Self._has_dictionary](objects - Int(Self.is_method))
        self._arguments = arguments
        self._dictionary = None
        comptime if Self._has_dictionary:
            self._dictionary = arguments.keywords()
        self._pointers = {fill=0}

    @always_inline
    def borrowed(mut self, out result: VariadicPack[ImmOrigin(origin_of(self)), False, *Self.Ts]):
        comptime for i in range(Self.Ts.length):
            comptime if Self.Ts[i] != PythonObject:
                self._pointers[i] = Int(Pointer(to=self._dictionary.value()))
            elif Self.is_method and i == 0:
                self._pointers[i] = Int(Pointer(to=self._arguments.receiver))
            else:
                comptime position = i - Int(Self.is_method)
                self._pointers[i] = Int(self._arguments.values.unsafe_offset(position))
        __mlir_op.`lit.ownership.mark_initialized`(__get_mvalue_as_litref(result))
        result._data = self._pointers.unsafe_ptr()._bytes()


@always_inline
def _result[R: Movable & Deinitable, //](var result: R) raises -> PythonObject:
    comptime if R == NoneType:
        return PythonObject()
    else:
        comptime assert conforms_to(
            R, ConvertibleToPython
        ), "a function for Python must return nothing, or a 'ConvertibleToPython' value"
        return result^.to_python_object()


comptime _Body = def(_Arguments) thin raises -> PythonObject


def _entry[
    body: _Body
](
    receiver: PyObjectPtr, values: _Address[PythonObject], count: Int, keyword_names: PyObjectPtr
) abi("C") -> PyObjectPtr:
    _begin_call()
    try:
        var result = body({receiver, values, count, keyword_names, _code_address(_entry[body])})
        _end_call()
        return result^.steal_data()
    except error:
        return _fail_call(error, ExceptionType.Exception)


@always_inline
def _definition[
    body: _Body
](name: StaticString, docstring: StaticString, flags: Int) -> PyMethodDef:
    return _named_definition(_code_address(_entry[body]), name, docstring, flags)


@inline(.never)
def _named_definition(
    entry: Int, name: StaticString, docstring: StaticString, flags: Int
) -> PyMethodDef:
    try:
        _Names.get_or_create_ptr()[][entry] = name
    except:
        pass
    return PyMethodDef(entry, METH_FASTCALL | METH_KEYWORDS | flags, name, docstring)


# Bodies, one for each shape of Mojo function.


def _positional[
    R: Movable & Deinitable,
    *Ts: _Argument,
    func: def(*args: *Ts) thin raises -> R,
    is_method: Bool,
](arguments: _Arguments) raises -> PythonObject:
    var pack = _Pack[*Ts, takes_keywords=False, is_method=is_method](arguments)
    return _result(func(*pack.borrowed()))


def _with_keywords[
    R: Movable & Deinitable,
    *Ts: _Argument,
    func: def(*args: *Ts, var **kwargs: PythonObject) thin raises -> R,
    is_method: Bool,
](arguments: _Arguments) raises -> PythonObject:
    var pack = _Pack[*Ts, takes_keywords=True, is_method=is_method](arguments)
    return _result(func(*pack.borrowed(), **arguments.keywords()))


def _on_value[
    T: Deinitable,
    R: Movable & Deinitable,
    *Ts: _Argument,
    func: def(_SelfPointer[T], *args: *Ts) thin raises -> R,
](arguments: _Arguments) raises -> PythonObject:
    var pack = _Pack[*Ts, takes_keywords=False](arguments)
    var value = _checked_value[T](arguments.receiver, "")
    return _result(func(value, *pack.borrowed()))


def _on_value_with_keywords[
    T: Deinitable,
    R: Movable & Deinitable,
    *Ts: _Argument,
    func: def(_SelfPointer[T], *args: *Ts, var **kwargs: PythonObject) thin raises -> R,
](arguments: _Arguments) raises -> PythonObject:
    var pack = _Pack[*Ts, takes_keywords=True](arguments)
    var value = _checked_value[T](arguments.receiver, "")
    return _result(func(value, *pack.borrowed(), **arguments.keywords()))


def _receiver_of(receiver: PyObjectPtr) -> PythonObject:
    """A static method has a null receiver."""
    return PythonObject(from_borrowed=receiver) if receiver else PythonObject()


def _keywords_of(keywords: PyObjectPtr) raises -> PythonObject:
    return PythonObject(from_borrowed=keywords) if keywords else _checked(_call["PyDict_New"]())


def _tuple_entry[
    func: PyFunctionRaising
](receiver: PyObjectPtr, values: PyObjectPtr) abi("C") -> PyObjectPtr:
    _begin_call()
    try:
        var self = _receiver_of(receiver)
        var args = PythonObject(from_borrowed=values)
        var result = func(self, args)
        _end_call()
        return result^.steal_data()
    except error:
        return _fail_call(error, ExceptionType.Exception)


def _tuple_and_dict_entry[
    func: PyFunctionWithKeywordsRaising
](receiver: PyObjectPtr, values: PyObjectPtr, keywords: PyObjectPtr) abi("C") -> PyObjectPtr:
    _begin_call()
    try:
        var self = _receiver_of(receiver)
        var args = PythonObject(from_borrowed=values)
        var kwargs = _keywords_of(keywords)
        var result = func(self, args, kwargs)
        _end_call()
        return result^.steal_data()
    except error:
        return _fail_call(error, ExceptionType.Exception)
