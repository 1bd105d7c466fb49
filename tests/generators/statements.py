"""Random programs, each in Mojo and in the Python of model.py."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from expressions import (
    INT,
    LIST,
    OWNERS,
    PAIR,
    TOKEN,
    TRACKED,
    Code,
    Expressions,
    Number,
    Scope,
    Type,
    Variable,
    fill,
    joined,
    same,
)

MAX_DEPTH = 4


@dataclass
class Function:
    name: str
    arguments: list[tuple[str, Type]]
    result: Type


class Program(Expressions):
    """Its entry is `program_NUMBER(book, input)`."""

    def __init__(self, number: int) -> None:
        super().__init__(random.Random(number))
        self.lines: list[Code] = []
        self.depth = 0
        self.names = 0
        self.budget = 0
        self.result: Type = INT
        self.functions: list[Function] = []
        for index in range(self.rng.randrange(3)):
            self.function(f"helper_{number}_{index}", self.rng.randint(1, 3), budget=4)
        self.function(f"body_{number}", 0, budget=self.rng.randint(6, 16))
        self.entry(f"program_{number}", self.functions[-1])

    def text(self) -> Code:
        mojo, python = ("\n".join(lines) + "\n" for lines in zip(*self.lines, strict=True))
        return Code(mojo, python)

    def emit(self, mojo: str, python: str | None = None, *parts: Code) -> None:
        margin = "    " * self.depth
        self.lines.append(fill(margin + mojo, margin + (python or mojo), *parts))

    def name(self) -> str:
        self.names += 1
        return f"v{self.names}"

    def any_type(self) -> Type:
        return self.rng.choice(self.numbers) if self.rng.random() < 0.5 else self.rng.choice(OWNERS)

    @contextmanager
    def nested(self, *bound: Variable, **changes: Any) -> Iterator[None]:
        """A block. What it moves stays moved, as the block may have run."""
        outer = self.scope
        self.scope = replace(outer, variables=[*outer.variables, *bound], **changes)
        self.depth += 1
        yield
        self.depth -= 1
        self.scope = outer

    # Functions

    def function(self, name: str, argument_count: int, budget: int) -> None:
        self.result = self.any_type()
        self.scope = Scope([Variable("input", INT, writable=False)])
        arguments: list[tuple[str, Type]] = []
        declared = ["book: Book", "input: Int"]
        # Numbers come first, so that no operand reads what an earlier one has moved.
        types = [self.any_type() for _ in range(argument_count)]
        for type in sorted(types, key=lambda type: isinstance(type, str)):
            convention = self.rng.choice(["", "var ", *(["mut "] if type in OWNERS else [])])
            variable = Variable(self.name(), type, convention != "", convention == "var ")
            self.scope.variables.append(variable)
            arguments.append((convention, type))
            declared.append(f"{convention}{variable.name}: {type}")
        if decorator := self.rng.choice(("", "", "@always_inline", "@no_inline")):
            self.emit(decorator, "#")
        self.emit(
            f"def {name}({', '.join(declared)}) raises {self.error_type} -> {self.result}:",
            f"def {name}(book, {', '.join(variable.name for variable in self.scope.variables)}):",
        )
        self.budget = budget
        with self.nested():
            for _ in range(budget // 3):
                self.declare()
            while self.budget > 0:
                self.statement()
            for variable in self.scope.live():
                if self.rng.random() < 0.6:
                    self.observe(variable.type, same(variable.name))
            self.emit("return {}", None, self.value(self.result))
        self.emit("")
        self.functions.append(Function(name, arguments, self.result))

    def entry(self, name: str, body: Function) -> None:
        self.emit(f"def {name}(book: Book, input: Int):", f"def {name}(book, input):")
        with self.nested():
            self.emit("try:")
            with self.nested():
                self.observe(body.result, same(f"{body.name}(book, input)"))
            self.emit("except error:", "except Raised as error:")
            with self.nested():
                self.observe(INT, Code("code(error)", "total(error.payload)"))
        self.emit("")

    def call(self) -> None:
        if not self.functions or not self.scope.may_raise:
            return self.declare()
        function = self.rng.choice(self.functions)
        operands = [same("book"), self.number(INT, 1)]
        outer = self.scope
        # One variable is passed once at most, which keeps a `mut` argument exclusive.
        self.scope = replace(outer, variables=list(outer.variables))
        for convention, type in function.arguments:
            if isinstance(type, Number):
                operands.append(self.number(type, 1))
            elif convention != "var " and (variable := self.pick(type, writable=True)):
                self.scope.variables.remove(variable)
                operands.append(same(variable.name))
            elif convention == "mut ":
                self.scope = outer
                temporary = self.bind(type, self.fresh(type, same("input")))
                self.scope = replace(outer, variables=[outer.variables[0]])
                operands.append(same(temporary.name))
            else:
                operands.append(self.fresh(type, same("input")))
                if convention == "var " and (variable := self.pick(type)):
                    self.scope.variables.remove(variable)
                    operands[-1] = self.given(variable)
        self.scope = outer
        form = function.name + "({})"
        self.bind(function.result, fill(form, form, joined(operands)))

    def given(self, variable: Variable) -> Code:
        """A variable as an owned operand: moved, or copied, which may be implicit."""
        if self.can_move(variable) and self.rng.random() < 0.6:
            return self.move(variable)
        suffix = "" if variable.type == TRACKED else ".copy()"
        return Code(variable.name + suffix, f"list({variable.name})")

    def closure(self) -> None:
        target = self.pick(INT, writable=True)
        if target is None or self.depth > 1:
            return self.declare()
        name, argument = self.name(), Variable(self.name(), INT, writable=False)
        captures, visible = ["imm book", "imm input", f"mut {target.name}"], [argument, target]
        twin = f"def {name}({argument.name}"
        if owner := self.pick(TRACKED):
            captures.append(f"var {owner.name}")
            visible.append(replace(owner, writable=False, movable=False))
            twin += f", {owner.name}=list({owner.name})"
        self.emit(f"def {name}({argument.name}: Int) {{{{{', '.join(captures)}}}}}:", twin + "):")
        outer, self.scope = self.scope, Scope(visible, may_raise=False)
        with self.nested():
            self.lines.append(Code("", "    " * self.depth + f"nonlocal {target.name}"))
            self.emit(f"{target.name} = {{}}", None, self.number(INT))
        self.scope = outer
        for _ in range(2):
            self.statement()
            self.emit(name + "({})", None, self.noted(INT, self.number(INT, 1)))

    # Simple statements

    def bind(self, type: Type, value: Code) -> Variable:
        variable = Variable(self.name(), type)
        self.emit(f"var {variable.name} = {{}}", f"{variable.name} = {{}}", value)
        self.scope.variables.append(variable)
        return variable

    def declare(self) -> None:
        type = self.any_type()
        source = self.pick(TRACKED) if type == TRACKED and self.rng.random() < 0.4 else None
        self.bind(type, self.given(source) if source else self.value(type))

    def observe(self, type: Type, value: Code) -> None:
        if isinstance(type, str):
            type, value = INT, fill("total({})", "total({})", value)
        self.emit("_ = {}", None, self.noted(type, value))

    def record(self) -> None:
        type = self.any_type()
        self.observe(type, self.value(type) if isinstance(type, Number) else self.read(type))

    def read(self, type: str) -> Code:
        variable = self.pick(type)
        return same(variable.name) if variable else self.fresh(type, self.number(INT, 1))

    def store(self, variable: Variable, value: Code) -> None:
        python = variable.name + (" = {}" if isinstance(variable.type, Number) else "[:] = {}")
        self.emit(variable.name + " = {}", python, value)
        self.scope.moved.discard(variable)

    def assign(self) -> None:
        targets = [variable for variable in self.scope.variables if variable.writable]
        if not targets:
            return self.declare()
        target = self.rng.choice(targets)
        name, type = target.name, target.type
        if isinstance(type, str) or self.rng.random() < 0.4:
            self.store(target, self.value(type))
        elif type.width > 1 and self.rng.random() < 0.5:
            lane = self.rng.randrange(type.width)
            python = f"{name} = {name}[:{lane}] + {{}} + {name}[{lane + 1}:]"
            self.emit(f"{name}[{lane}] = {{}}", python, self.number(Number(type.dtype)))
        else:
            symbol, right = self.operation(type, 2)
            python = f"{name} = apply('{symbol}', '{type.dtype}', {name}, {{}})"
            self.emit(f"{name} {symbol}= {{}}", python, right)

    def modify(self) -> None:
        """Changes a part of an owner."""
        targets = [v for v in self.scope.live() if v.writable and isinstance(v.type, str)]
        if not targets:
            return self.declare()
        target = self.rng.choice(targets)
        name, choice = target.name, self.rng.random()
        pinned = self.scope.pinned
        self.scope.pinned |= {target}
        if target.type in (TRACKED, TOKEN):
            self.emit(f"{name}.value = {{}}", f"{name}[0] = {{}}", self.number(INT))
        elif target.type == PAIR:
            field, type, part = self.rng.choice((("left", TRACKED, ":1"), ("right", TOKEN, "1:")))
            value = self.owner(type) if choice < 0.5 else None
            if value is None:
                self.bind(type, Code(f"{name}.{field}^", f"{name}[{part}]"))
                value = self.fresh(type, same("input"))
            self.emit(f"{name}.{field} = {{}}", f"{name}[{part}] = {{}}", value)
        elif choice < 0.6:
            mojo, python = (".append({})", "len(%s):") if target.type == LIST else (" = {}", ":")
            place = python.replace("%s", name)
            self.emit(name + mojo, f"{name}[{place}] = {{}}", self.owner(TRACKED))
        else:
            self.emit(f"if {name}:")
            with self.nested():
                taken = f"{name}.{'pop' if target.type == LIST else 'take'}()"
                self.bind(TRACKED, Code(taken, f"[{name}.pop()]"))
                self.record()
        self.scope.pinned = pinned

    # Control flow

    def block(self, *bound: Variable, **changes: Any) -> None:
        """A block that may not run, so that what it refills does not count afterwards."""
        before = set(self.scope.moved)
        with self.nested(*bound, **changes):
            self.statements()
        self.scope.moved |= before

    def statements(self) -> None:
        for _ in range(self.rng.randint(1, 3)):
            self.statement()

    def branch(self) -> None:
        self.emit("if {}:", None, self.condition())
        self.block()
        if self.rng.random() < 0.2:
            self.emit("elif {}:", None, self.condition())
            self.block()
        if self.rng.random() < 0.5:
            self.emit("else:")
            self.block()

    def match(self) -> None:
        self.emit("match {}:", None, self.small(4))
        with self.nested():
            for pattern in ("0", "1 | 3", "_")[self.rng.randrange(2) :]:
                self.emit(f"case {pattern}:")
                self.block()

    def refill(self) -> None:
        for variable in self.scope.loop_needs or []:
            if variable in self.scope.moved and isinstance(variable.type, str):
                self.store(variable, self.fresh(variable.type, same("input")))

    def loop(self) -> None:
        name, choice = self.name(), self.rng.random()
        bound = Variable(name, INT, writable=False)
        hidden = self.pick(LIST) if choice < 0.25 else None
        position = len(self.scope.variables)
        if hidden:
            bound = Variable(name, TRACKED, writable=False, movable=False)
            self.emit(
                f"for {name} in {hidden.name}:", f"for {name} in map(list, zip({hidden.name})):"
            )
            position = self.scope.variables.index(hidden)
            self.scope.variables.remove(hidden)
        elif choice < 0.55:
            form = self.rng.choice(("range({})", "range(3)", "range({}, 0, -1)", "range(1, {}, 2)"))
            self.emit(f"for {name} in {form}:", f"for {name} in zip({form}):", self.small(5))
        elif choice < 0.7:
            self.emit(f"comptime for {name} in range(2):", f"for {name} in zip(range(2)):")
        else:
            self.emit(f"var {name} = 0", f"{name} = (0,)")
            self.emit(
                f"while {name} < 3 and {{}}:", f"while {name}[0] < 3 and {{}}:", self.condition()
            )
        before, first_move = set(self.scope.moved), len(self.moves)
        with self.nested(bound, loop_needs=self.scope.live()):
            if choice >= 0.7:
                self.emit(f"{name} += 1", f"{name} = ({name}[0] + 1,)")
            self.statements()
            self.refill()
        self.scope.moved |= before | set(self.moves[first_move:])
        if hidden:
            self.scope.variables.insert(position, hidden)
        if not 0.55 <= choice < 0.7 and self.rng.random() < 0.2:
            self.emit("else:")
            self.block()

    def leave(self) -> None:
        exits = ["break", "continue"] * 2 if self.scope.loop_needs is not None else []
        exits += ["return"] * self.scope.may_return + ["raise"] * self.scope.may_raise
        if not exits or (self.depth == 1 and self.rng.random() < 0.5):
            return self.record()
        self.emit("if {}:", None, self.condition())
        kind = self.rng.choice(exits)
        # What is moved on the way out is still there for the code that follows the `if`.
        with self.nested(moved=set(self.scope.moved)):
            if self.rng.random() < 0.4:
                self.assign()
            if kind == "return":
                self.emit("return {}", None, self.value(self.result))
            elif kind == "raise" and self.error_type == TRACKED:
                self.emit("raise {}", "raise Raised({})", self.owner(TRACKED))
            elif kind == "raise":
                self.emit(
                    'raise Error("value ", {})', "raise Raised([{}][:0])", self.number(INT, 1)
                )
            else:
                if kind == "continue":
                    self.refill()
                self.emit(kind)

    def attempt(self) -> None:
        before, first_move = set(self.scope.moved), len(self.moves)
        handles = not self.scope.may_raise or self.rng.random() < 0.7
        self.emit("try:")
        with self.nested(may_raise=True):
            self.emit("_ = {}", None, self.checked(self.number(INT, 1)))
            self.statements()
        self.scope.moved |= before | set(self.moves[first_move:])
        if handles:
            name = self.name()
            self.emit(f"except {name}:", f"except Raised as {name}:")
            with self.nested():
                self.observe(INT, Code(f"code({name})", f"total({name}.payload)"))
            self.block()
            if self.rng.random() < 0.3:
                self.emit("else:")
                self.block()
        if not handles or self.rng.random() < 0.4:
            self.scope.moved |= set(self.moves[first_move:])
            self.emit("finally:")
            pinned = frozenset(self.scope.variables)
            self.block(pinned=pinned, may_raise=False, may_return=False, loop_needs=None)

    def guarded(self) -> None:
        self.emit("with Guard({}):", "with book.guard({}):", self.owner(TRACKED))
        self.block()

    def statement(self) -> None:
        kinds: dict[Callable[[], None], int] = {
            self.declare: 3,
            self.assign: 5,
            self.modify: 3,
            self.record: 3,
            self.call: 2,
        }
        if self.budget > 0 and self.depth < MAX_DEPTH:
            kinds |= {self.branch: 3, self.loop: 4, self.attempt: 3}
            kinds |= {self.match: 1, self.guarded: 1, self.closure: 1}
        if self.depth <= MAX_DEPTH:
            kinds[self.leave] = 2 * self.depth
        self.budget -= 1
        self.rng.choices(list(kinds), list(kinds.values()))[0]()
