"""Mutates the project's Mojo programs. Each mutant must compile or get a located error.

Mutant N depends only on N and on the corpus, so `--seed N --count 1` repeats it.
"""

import json
import random
import re
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness

TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*"|\w+(?:\.\d+)?|->|//|\*\*|<<|>>|[-+*/<>=!:]=|\s+|.')
# A line that is only a comment holds test directives, which are not worth mutating.
COMMENT_LINE = re.compile(r"^[ \t]*#.*\n", re.MULTILINE)
FAMILIES = [
    family.split()
    for family in (
        "var ref mut imm out deinit comptime",
        "if elif while for match case with assert",
        "break continue pass return raise",
        "try except finally else",
        "def struct trait lambda",
        "+ - * / // % ** << >> & | ^ @ == != < <= > >= and or in is",
        "= += -= *= := ->",
        "True False None Self self _ ... () [] {}",
        "Int UInt8 Float64 Bool String List Array Tuple Optional Pointer SIMD Span Never Error",
        "AnyType Copyable Movable Deinitable ImplicitlyCopyable TrivialRegisterPassable Writable",
        "type_of origin_of conforms_to comptime len range print materialize",
        "0 1 -1 3 64 65537 9223372036854775807 18446744073709551616 0.5 1e999",
    )
]
SUFFIXES = ["^", "()", "[]", "[0]", "[_]", "[...]", ".copy()", ",", "[Int]", " raises", " thin"]
PREFIXES = ["*", "**", "-", "not ", ".", "comptime ", "var ", "ref ", "mut ", "Self.", "\n", "é"]
WRAPPERS = ["comptime({})", "type_of({})", "origin_of({})", "[{}]", "({},)", "{{{}}}", 't"{{{}}}"']
FLAGS = [
    *("--emit=llvm", "-O0", "--verify-ir", "-o", "/dev/null"),
    *("--diagnostic-format=json", "--disable-warnings", "--max-comptime-steps=5000000"),
]


def kind_of(token: str) -> str:
    first = token[0]
    return "A" if first.isupper() else "a" if first.isalpha() or first == "_" else first


def mutate_token(rng: random.Random, source: str) -> str:
    tokens = TOKEN.findall(source)
    places = [index for index, token in enumerate(tokens) if not token.isspace()]
    # Most mutations keep the syntax valid, so that they reach the later stages.
    words = [index for index in places if re.match(r'[\w"]', tokens[index])]
    if not words:
        return source
    choice = rng.random()
    index = rng.choice(words if choice < 0.65 else places)
    token = tokens[index]
    if choice < 0.4:
        near = [tokens[other] for other in words if abs(other - index) < 200]
        alike = [other for other in near if other != token and kind_of(other) == kind_of(token)]
        tokens[index] = rng.choice(alike or near)
    elif choice < 0.48:
        tokens[index] = rng.choice(WRAPPERS).format(token)
    elif choice < 0.58:
        tokens[index] = token + rng.choice(SUFFIXES)
    elif choice < 0.65:
        tokens[index] = rng.choice(PREFIXES) + token
    elif choice < 0.88:
        family = rng.choice([family for family in FAMILIES if set(family) & set(tokens)] or [[""]])
        members = [other for other in places if tokens[other] in family]
        tokens[rng.choice(members or places)] = rng.choice(family)
    elif choice < 0.96:
        del tokens[index : index + rng.choice((1, 1, 2, 3))]
    else:
        other = rng.choice(places)
        tokens[index], tokens[other] = tokens[other], token
    return "".join(tokens)


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def block_at(lines: list[str], start: int) -> slice:
    """A line, with the deeper ones that follow it."""
    end = start + 1
    while end < len(lines) and indentation(lines[end]) > indentation(lines[start]):
        end += 1
    return slice(start, end)


def lines_of(source: str) -> list[str]:
    return [line + "\n" for line in source.split("\n") if line.strip()]


def mutate_lines(rng: random.Random, source: str, donor: str) -> str:
    lines = lines_of(source)
    if not lines:
        return source
    block = block_at(lines, rng.randrange(len(lines)))
    taken = lines[block]
    choice = rng.random()
    if choice < 0.03:
        return source[: rng.randrange(len(source))]
    if choice < 0.55:
        del lines[block]
    if choice > 0.9:
        others = lines_of(donor)
        taken = others[block_at(others, rng.randrange(len(others)))]
    if choice > 0.3 and lines:
        place = min(max(block.start + round(rng.gauss(0, 8)), 0), len(lines) - 1)
        margin = " " * indentation(lines[place])
        lines[place:place] = [margin + line[indentation(taken[0]) :] for line in taken]
    return "".join(lines)


def judge(fervor: str, origin: Path, source: str) -> str:
    """Returns `compiled`, `refused`, or what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "mutant.mojo"
        path.write_text(source)
        result = harness.run([fervor, "build", *FLAGS, "-I", origin.parent, path])
    if crash := result.crash():
        return crash
    try:
        errors = [json.loads(line) for line in result.errors.split("\n") if line]
    except json.JSONDecodeError as problem:
        return f"not a diagnostic: {problem.doc}"
    for error in errors:
        # With --verify-ir, a verifier's complaint carries the operation in a note.
        if "see current operation" in json.dumps(error) or error["message"].startswith("LLVM"):
            return f"invalid IR: {error['message'][:60]}"
    if result.status == 0:
        return "an error with status 0" if errors else "compiled"
    return "refused" if any("line" in error for error in errors) else "no located error"


def reduce(source: str, still_fails: Callable[[str], bool]) -> str:
    lines = lines_of(source)
    for start in reversed(range(len(lines))):
        shorter = lines.copy()
        del shorter[block_at(lines, start)]
        if still_fails("".join(shorter)):
            lines = shorter
    return "".join(lines) if still_fails("".join(lines)) else source


@dataclass
class Mutant:
    number: int
    origin: Path
    source: str
    verdict: str


def try_mutant(fervor: str, corpus: list[Path], number: int) -> Mutant:
    rng = random.Random(number)
    origin = rng.choice(corpus)
    source, donor = (
        COMMENT_LINE.sub("", path.read_text()) for path in (origin, rng.choice(corpus))
    )
    for _ in range(rng.choice((1, 1, 1, 2, 2, 4))):
        is_token = rng.random() < 0.65
        source = mutate_token(rng, source) if is_token else mutate_lines(rng, source, donor)
    return Mutant(number, origin, source, judge(fervor, origin, source))


def find_programs(folders: list[Path]) -> list[Path]:
    paths = sorted(path for folder in folders for path in folder.rglob("*.mojo"))
    return [path for path in paths if b"def " in path.read_bytes()]


def keep_reduced(fervor: str, folder: Path, mutant: Mutant) -> None:
    source = mutant.source
    if not mutant.verdict.startswith("no end"):
        source = reduce(source, lambda text: judge(fervor, mutant.origin, text) == mutant.verdict)
    fault = f"{mutant.verdict} (from {mutant.origin})"
    harness.keep(folder, f"mutant-{mutant.number}", source, fault)


def main() -> int:
    parser = harness.make_parser(__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="the default is tests and examples")
    options = parser.parse_args()
    corpus = find_programs(options.folders or [harness.ROOT / "tests", harness.ROOT / "examples"])
    numbers = range(options.seed, options.seed + options.count)
    verdicts: list[str] = []
    work = partial(try_mutant, options.fervor, corpus)
    for mutant in harness.in_parallel(work, numbers, options.jobs):
        if mutant.verdict not in ("compiled", "refused", *verdicts):
            keep_reduced(options.fervor, options.faults, mutant)
        verdicts.append(mutant.verdict)
    compiled, refused = verdicts.count("compiled"), verdicts.count("refused")
    faults = options.count - compiled - refused
    print(f"{options.count} mutants: {compiled} compiled, {refused} refused, {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
