"""Random expressions with no undefined behaviour, each in Mojo and in the Python of model.py."""

import random
from dataclasses import dataclass, field
from typing import NamedTuple

import model


class Code(NamedTuple):
    mojo: str
    python: str


def fill(mojo: str, python: str, *parts: Code) -> Code:
    return Code(
        mojo.format(*(part.mojo for part in parts)), python.format(*(part.python for part in parts))
    )


def same(text: str) -> Code:
    return Code(text, text)


def joined(parts: list[Code]) -> Code:
    return Code(", ".join(part.mojo for part in parts), ", ".join(part.python for part in parts))


class Number(NamedTuple):
    dtype: str
    width: int = 1

    @property
    def is_float(self) -> bool:
        return self.dtype in model.FLOAT_FORMATS

    def __str__(self) -> str:
        if self.width > 1:
            return f"SIMD[DType.{self.dtype}, {self.width}]"
        return self.dtype.capitalize().replace("Uint", "UInt")


INT = Number("int")
TRACKED, TOKEN, PAIR = "Tracked", "Token", "Pair"
LIST, OPTIONAL = "List[Tracked]", "Optional[Tracked]"
OWNERS = [TRACKED, TRACKED, TOKEN, PAIR, PAIR, LIST, OPTIONAL]
Type = Number | str
COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq"}


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    writable: bool = True
    movable: bool = True


@dataclass
class Scope:
    """What the code at one point of a function may do."""

    variables: list[Variable] = field(default_factory=list)
    moved: set[Variable] = field(default_factory=set)
    may_raise: bool = True
    may_return: bool = True
    # What must hold a value again before the innermost loop repeats. None outside a loop.
    loop_needs: list[Variable] | None = None
    # Variables that must not be moved from here.
    pinned: frozenset[Variable] = frozenset()

    def live(self) -> list[Variable]:
        return [variable for variable in self.variables if variable not in self.moved]


class Expressions:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.scope = Scope()
        # Every move so far, from which loops and handlers learn what they cannot rely on.
        self.moves: list[Variable] = []
        self.error_type = rng.choice(["Error", TRACKED])
        dtypes = [*model.INTEGER_BITS, *model.FLOAT_FORMATS, *model.FLOAT_FORMATS]
        scalar, lane = rng.choice(dtypes), rng.choice(dtypes)
        vector = Number(lane, rng.choice((2, 4, 8)))
        self.numbers = [INT, Number(scalar), Number(lane), vector]
        self.numbers.append(Number(rng.choice(dtypes), vector.width))

    def pick(self, type: Type, writable: bool = False) -> Variable | None:
        found = [v for v in self.scope.live() if v.type == type and (v.writable or not writable)]
        return self.rng.choice(found) if found else None

    def constant(self, type: Number, value: float) -> Code:
        lanes = (model.fit(type.dtype, value),) * type.width
        return Code(f"{type}({value})", repr(lanes))

    def literal(self, type: Number) -> Code:
        if type.is_float:
            eighths = self.rng.randint(-80, 80) / 8
            return self.constant(type, self.rng.choice((eighths, eighths, 0.0, 1.0, 0.1, 3e30)))
        bits = model.INTEGER_BITS[type.dtype]
        edge = (1 << self.rng.choice((bits - 1, self.rng.randrange(bits)))) - self.rng.randrange(2)
        value = self.rng.choice((0, 1, -1, self.rng.randrange(20), edge, self.rng.getrandbits(64)))
        return self.constant(type, model.fit(type.dtype, value))

    def apply(self, name: str, type: Number, mojo: str, *operands: Code) -> Code:
        holes = ", ".join("{}" for _ in operands)
        return fill(mojo, f"apply('{name}', '{type.dtype}', {holes})", *operands)

    def binary(self, symbol: str, type: Number, left: Code, right: Code) -> Code:
        return self.apply(symbol, type, f"({{}} {symbol} {{}})", left, right)

    def operation(self, type: Number, depth: int) -> tuple[str, Code]:
        """An operator, and a right operand for which it is defined."""
        symbol = self.rng.choice(
            ("+ - * /" if type.is_float else "+ - * / // % & | ^ << >>").split()
        )
        right = self.number(type, depth)
        if symbol in ("<<", ">>"):
            mask = self.constant(type, model.INTEGER_BITS[type.dtype] - 1)
            right = self.binary("&", type, right, mask)
        elif symbol in ("/", "//", "%") and not type.is_float:
            # Neither 0 nor -1.
            right = self.binary("|", type, right, self.constant(type, 2))
            right = self.binary("&", type, right, self.constant(type, model.fit(type.dtype, -2)))
        return symbol, right

    def noted(self, type: Number, value: Code) -> Code:
        return fill("note(book, {})", f"book.note('{type.dtype}', {{}})", value)

    def checked(self, value: Code) -> Code:
        error = self.error_type
        return fill(f"check_{error}(book, {{}})", f"check('{error}', {{}})", value)

    def leaf(self, type: Number) -> Code:
        owners = [v for v in self.scope.live() if isinstance(v.type, str)]
        if type == INT and owners and self.rng.random() < 0.4:
            return same(f"total({self.rng.choice(owners).name})")
        if self.rng.random() < 0.25:
            return self.literal(type)
        if variable := self.pick(type):
            return same(variable.name)
        return self.converted(type, INT, same("input"))

    def converted(self, type: Number, source: Number, value: Code) -> Code:
        if source.is_float and not type.is_float:
            value = self.apply("bounded", source, "bounded({})", value)
        elif type.dtype == "float32" and model.INTEGER_BITS.get(source.dtype) == 64:
            # Python would round twice.
            value = self.binary(">>", source, value, self.constant(source, 12))
        value = self.apply("cast", type, f"{{}}.cast[DType.{type.dtype}]()", value)
        if source.width == type.width:
            return value
        return fill(f"{type}({{}})", f"({{}} * {type.width})", value)

    def from_lanes(self, type: Number, depth: int) -> Code:
        if type.width > 1:
            if self.rng.random() < 0.5:
                operands = [self.number(type, depth - 1) for _ in range(4)]
                name = self.rng.choice(list(COMPARISONS.values()))
                python = f"select('{name}', {{}}, {{}}, {{}}, {{}})"
                return fill(f"{{}}.{name}({{}}).select({{}}, {{}})", python, *operands)
            order = [self.rng.randrange(type.width) for _ in range(type.width)]
            python = f"operator.itemgetter(*{order})({{}})"
            return fill(f"{{}}.shuffle{order}()", python, self.number(type, depth))
        vector = self.rng.choice([number for number in self.numbers if number.width > 1])
        value = self.number(vector, depth)
        if vector.is_float or self.rng.random() < 0.5:
            lane = self.rng.randrange(vector.width)
            value = fill(f"{{}}[{lane}]", f"{{}}[{lane}:{lane + 1}]", value)
        else:
            name = self.rng.choice(("add", "mul", "min", "max"))
            value = fill(
                f"{{}}.reduce_{name}()", f"reduce('{name}', '{vector.dtype}', {{}})", value
            )
        return self.converted(type, Number(vector.dtype), value)

    def number(self, type: Number, depth: int = 2) -> Code:
        choice = self.rng.random()
        depth -= 1
        if depth < 0 or choice < 0.2:
            return self.leaf(type)
        if choice < 0.55:
            symbol, right = self.operation(type, depth)
            return self.binary(symbol, type, self.number(type, depth), right)
        if choice < 0.63:
            name = self.rng.choice(("neg", "abs", *(("floor", "ceil") if type.is_float else "~")))
            mojo = {"neg": "(-{})", "~": "(~{})"}.get(name, name + "({})")
            return self.apply(name, type, mojo, self.number(type, depth))
        if choice < 0.67 and not type.is_float:
            name = self.rng.choice(("min", "max"))
            operands = self.number(type, depth), self.number(type, depth)
            return self.apply(name, type, name + "({}, {})", *operands)
        if choice < 0.75:
            source = self.rng.choice([n for n in self.numbers if n.width in (1, type.width)])
            return self.converted(type, source, self.number(source, depth))
        if choice < 0.83:
            return self.from_lanes(type, depth)
        if choice < 0.9:
            parts = self.number(type, depth), self.condition(depth), self.number(type, depth)
            return fill("({} if {} else {})", "({} if {} else {})", *parts)
        if choice < 0.95 and type == INT and self.scope.may_raise:
            return self.checked(self.number(type, depth))
        return self.noted(type, self.number(type, depth))

    def small(self, bound: int) -> Code:
        """An `Int` below `bound`, which is a plain integer in Python."""
        return fill(f"({{}} % {bound})", f"({{}}[0] % {bound})", self.number(INT, 1))

    def condition(self, depth: int = 1) -> Code:
        choice = self.rng.random()
        if depth > 0 and choice < 0.3:
            form = self.rng.choice(("({} and {})", "({} or {})", "(not {} or {})"))
            return fill(form, form, self.condition(depth - 1), self.condition(depth - 1))
        if choice < 0.6:
            return fill("({} == 0)", "({} == 0)", self.small(self.rng.choice((2, 3))))
        type = self.rng.choice([number for number in self.numbers if number.width == 1])
        operands = [self.number(type, depth) for _ in range(self.rng.choice((2, 2, 2, 3)))]
        symbol = self.rng.choice(list(COMPARISONS))
        mojo, python = (f" {symbol} ".join([hole] * len(operands)) for hole in ("{}", "{}[0]"))
        return fill(f"({mojo})", f"({python})", *operands)

    def can_move(self, variable: Variable) -> bool:
        return variable.movable and variable not in self.scope.pinned

    def move(self, variable: Variable) -> Code:
        self.scope.moved.add(variable)
        self.moves.append(variable)
        return Code(f"{variable.name}^", f"list({variable.name})")

    def fresh(self, type: str, value: Code) -> Code:
        """An owner that is made from nothing but one `Int`."""
        if type == PAIR:
            return fill("Pair(Tracked(book, {}), Token(book, 1))", "[{}, (1,)]", value)
        inner = fill(f"{TOKEN if type == TOKEN else TRACKED}(book, {{}})", "[{}]", value)
        if type == LIST:
            return fill("List[Tracked]([{}])", "{}", inner)
        return fill("Optional[Tracked]({})", "{}", inner) if type == OPTIONAL else inner

    def owner(self, type: str, depth: int = 1) -> Code:
        """A new value. Operands are made in the order in which they run, as they may move."""
        variable = self.pick(type)
        choice = self.rng.random()
        if variable and choice < 0.35 and self.can_move(variable):
            return self.move(variable)
        if variable and choice < 0.55:
            return Code(f"{variable.name}.copy()", f"list({variable.name})")
        if depth > 0 and choice < 0.65:
            condition = self.condition(0)
            yes, no = self.owner(type, 0), self.owner(type, 0)
            return fill("({} if {} else {})", "({} if {} else {})", yes, condition, no)
        if type == TRACKED and choice < 0.75 and (pair := self.pick(PAIR)):
            if self.can_move(pair):
                return fill("{}.into_left()", "{}[:1]", self.move(pair))
            return Code(f"{pair.name}.left.copy()", f"{pair.name}[:1]")
        if type == PAIR and depth > 0:
            return fill("Pair({}, {})", "({} + {})", self.owner(TRACKED, 0), self.owner(TOKEN, 0))
        if type in (LIST, OPTIONAL) and choice > 0.9:
            return Code(f"{type}()", "[]")
        return self.fresh(type, self.number(INT, 1))

    def value(self, type: Type) -> Code:
        return self.number(type) if isinstance(type, Number) else self.owner(type)
