"""The kernel by which a plan talks to other ranks. Python finds MPI, and passes its addresses."""

from std.ffi._foreign_function import _ForeignFunction
from std.os import abort
from tensor import InputTensor, OutputTensor


@always_inline
def _call[*Ts: AnyType](address: Int, *args: *Ts):
    """An error in MPI ends the job, so there is no status to check."""
    var code = Pointer[NoneType, ImmUntrackedOrigin](unsafe_from_address=address)
    _ = _ForeignFunction[Int32, ImmUntrackedOrigin](code)(*args)


@fieldwise_init
struct _Route(TrivialRegisterPassable):
    """The fields of `Route` in the Python package, in the same order."""

    var allreduce: Int
    var bcast: Int
    var sendrecv: Int
    var world: Int
    var group: Int
    var byte: Int
    var int64: Int
    var element: Int
    var max: Int
    var sum: Int
    var limit: Int
    var signature: Int
    var size: Int
    var rank: Int
    var source: Int
    var destination: Int

    def agrees(self, count: Int, scratch: Int) -> Bool:
        """Whether every rank has come with the same signature and count."""
        var words = Pointer[SIMD[DType.int64, 1], MutUntrackedOrigin](unsafe_from_address=scratch)
        words[unsafe_offset=0] = Int64(self.signature)
        words[unsafe_offset=1] = Int64(-self.signature)
        words[unsafe_offset=2] = Int64(count)
        words[unsafe_offset=3] = Int64(-count)
        _call(self.allreduce, scratch, scratch + 32, Int32(4), self.int64, self.max, self.world)
        return (
            words[unsafe_offset=4] == -words[unsafe_offset=5]
            and words[unsafe_offset=6] == -words[unsafe_offset=7]
        )

    def swap(self, sent: Int, to: Int, received: Int, source: Int, bytes: Int, status: Int):
        for start in range(0, bytes, self.limit):
            var count = Int32(min(self.limit, bytes - start))
            _call(
                self.sendrecv,
                sent + start,
                count,
                self.byte,
                Int32(to),
                Int32(0),
                received + start,
                count,
                self.byte,
                Int32(source),
                Int32(0),
                self.group,
                status,
            )


struct Exchange[kind: StaticString, width: Int]:
    """One collective. Each takes the `turn` that the one before gave, which keeps their order."""

    @staticmethod
    def execute(
        y: OutputTensor[rank=1],
        next_turn: OutputTensor[DType.int64, 1],
        x: InputTensor[rank=1],
        table: InputTensor[DType.int64, 1],
        turn: InputTensor[DType.int64, 1],
    ):
        var route = Pointer[_Route, ImmUntrackedOrigin](
            unsafe_from_address=Int(table.unsafe_ptr())
        )[]
        var sent = Int(x.unsafe_ptr())
        var received = Int(y.unsafe_ptr())
        var scratch = Int(next_turn.unsafe_ptr())
        var count = x.dim_size[0]()
        var bytes = count * Self.width
        if not route.agrees(count, scratch):
            abort(
                "the ranks disagree: this one is in a collective, while another is in a different"
                " one, passes another shape or dtype, or has ended"
            )
        comptime if Self.kind == "sum":
            for start in range(0, count, route.limit):
                _call(
                    route.allreduce,
                    sent + start * Self.width,
                    received + start * Self.width,
                    Int32(min(route.limit, count - start)),
                    route.element,
                    route.sum,
                    route.group,
                )
        elif Self.kind == "broadcast":
            if route.rank == route.source:
                route.swap(sent, route.rank, received, route.rank, bytes, scratch)
            for start in range(0, bytes, route.limit):
                var part = Int32(min(route.limit, bytes - start))
                var root = Int32(route.source)
                _call(route.bcast, received + start, part, route.byte, root, route.group)
        elif Self.kind == "permute":
            if route.source < 0:
                var zeros = Pointer[UInt8, MutUntrackedOrigin](unsafe_from_address=received)
                for i in range(bytes):
                    zeros[unsafe_offset=i] = 0
            route.swap(sent, route.destination, received, route.source, bytes, scratch)
        else:
            var block = bytes if Self.kind == "gather" else bytes // route.size
            for distance in range(route.size):
                var to = (route.rank + distance) % route.size
                var source = (route.rank - distance) % route.size
                var start = sent if Self.kind == "gather" else sent + to * block
                route.swap(start, to, received + source * block, source, block, scratch)
