"""Running reductions."""

from std.utils.numerics import max_or_inf, min_or_neg_inf
from tensor import InputTensor, OutputTensor
from ..loops import Combine
from .grid import Grid
from .teams import Team, Teams


def _identity[dtype: DType](name: StaticString) -> Scalar[dtype]:
    comptime if dtype == DType.bool:
        return Scalar[DType.bool](name == "mul" or name == "min").cast[dtype]()
    else:
        if name == "add" or name == "mul":
            # Only a negative zero leaves both zeros as they are.
            return Scalar[dtype](1) if name == "mul" else Float32(-0.0).cast[dtype]()
        return min_or_neg_inf[dtype]() if name == "max" else max_or_inf[dtype]()


@always_inline
def _teams(x: InputTensor[rank=3]) -> Teams:
    return Teams(x.dim_size[0]() * x.dim_size[2](), x.dim_size[1](), x.dim_size[2]() > 1)


struct Cumulate[name: StaticString]:
    """Along the middle axis. Where that has parts, stage 0 reduces each, and stage 1 scans them."""

    @always_inline
    @staticmethod
    def enqueue(grid: Grid, output: OutputTensor[rank=3], x: InputTensor[output.dtype, 3]):
        _teams(x).run(grid, 1)

    @always_inline
    @staticmethod
    def execute(output: OutputTensor[rank=3], x: InputTensor[output.dtype, 3]):
        comptime function = Combine.named(Self.name)
        comptime identity = _identity[output.dtype](Self.name)
        var team = Team(x._place.launch, _teams(x))
        var outer = team.row // x.dim_size[2]()
        var column = team.row - outer * x.dim_size[2]()
        var first = outer * x.dim_size[1]()

        @always_inline
        def element(index: Int) {imm} -> Scalar[output.dtype]:
            return x._load[1](first + index, column)

        var carry = identity
        if team.ends_with(0):
            carry = team.own_terms[function](identity, element)
        else:
            carry = team.own_parts[function](0, identity, team.part)
        carry = team.combined[function, True](carry)
        var index = team.begin + team.lane
        for _ in range(0 if team.ends_with(0) else team.steps):
            var is_inside = index < team.end
            var total = team.scanned[function](element(index) if is_inside else identity, carry)
            if is_inside:
                output._store(first + index, column, total)
            index += team.size()
        if team.ends_with(0):
            team.keep_part(0, carry)
