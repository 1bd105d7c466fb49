"""What a routine needs: a kernel that holds a plan's control flow, and calls other kernels."""

from std.ffi import external_call
from .launch import Address, Launch, _Arguments, _Opaque


@fieldwise_init
struct _State:
    var arguments: _Arguments
    """Comes first, so that a routine's `Launch` points to the whole."""
    var outer: Launch
    var has_failed: Bool


@always_inline
def _state(launch: Launch) -> Pointer[_State, MutUntrackedOrigin]:
    return launch._arguments.unsafe_bitcast[_State]()


def _note_failure(state: _Opaque, code: Int32, text: Address[DType.uint8], length: Int) abi("C"):
    var own = state.unsafe_bitcast[_State]()
    own[].has_failed = True
    var outer = own[].outer._arguments
    outer[].fail(outer.unsafe_bitcast[NoneType](), code, text, length)


@always_inline
def run(launch: Launch, routine: def(Launch) thin abi("C") -> None):
    var state = _State(launch._arguments[], launch, False)
    state.arguments.fail = _note_failure
    routine(Launch(Pointer(to=state)._untracked().unsafe_bitcast[_Arguments]()))
    _ = state^


@always_inline
def has_failed(launch: Launch) -> Bool:
    return _state(launch)[].has_failed


@always_inline
def must_stop[steps: Int](mut patience: Int) -> Bool:
    """Asks whether the run has been interrupted, once in so many steps."""
    comptime if steps > 1:
        patience += 1
        if patience < steps:
            return False
        patience = 0
    return external_call["fervor_is_interrupted", Bool]()


@always_inline
def typed[dtype: DType](buffer: Address[DType.uint8]) -> Address[dtype]:
    return buffer.unsafe_bitcast[Scalar[dtype]]()


struct Frame[count: Int]:
    """The buffers and then the sizes of one launch."""

    var _words: Array[Int, Self.count]

    @always_inline
    def __init__(out self):
        self._words = Array[Int, Self.count](uninitialized=True)

    @always_inline
    def set(mut self, position: Int, value: Int):
        self._words.unsafe_ptr()[unsafe_offset=position] = value

    @always_inline
    def lend(mut self, launch: Launch, buffers: Int):
        """A routine has read its own arguments by now."""
        var words = self._words.unsafe_ptr()._untracked()
        launch._arguments[].buffers = words.unsafe_bitcast[_Opaque]()
        launch._arguments[].sizes = words.unsafe_offset(buffers)

    @always_inline
    def run[kernel: StaticString](mut self, launch: Launch, buffers: Int) -> Bool:
        """Returns whether it succeeded."""
        self.lend(launch, buffers)
        external_call[kernel, NoneType](launch)
        return not has_failed(launch)
