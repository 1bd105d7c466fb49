"""Writes random valid programs, and runs each at compile time, at -O0 and at -O3.

All three must record the values that a model in Python predicts, and the same order of copies
and destructions, with every value destroyed once. `--seed N --count 1` repeats program N.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
import model
from statements import Program

PRELUDE = (Path(__file__).parent / "Inputs/prelude.mojo").read_text()
INPUTS = (5, -7046029254386353131, 1000036)
# Programs share a file, so that they share the compilation of the prelude.
BATCH_SIZE = 50
FLAGS = ["--verify-ir", "--fp-mode=contract=off", "--disable-warnings"]


def source_of(programs: dict[int, Program]) -> str:
    calls = [f"    report[program_{n}, {n}, {input}]()\n" for n in programs for input in INPUTS]
    bodies = [program.text().mojo for program in programs.values()]
    return "\n".join([PRELUDE, *bodies, "def main():\n" + "".join(calls)])


def find_fault(fervor: str, programs: dict[int, Program]) -> str | None:
    outcomes: dict[tuple[str, int, int], list[int]] = {}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "programs.mojo"
        path.write_text(source_of(programs))
        # One batch in four takes the path of functions that are too large to optimise.
        small = ["--max-optimized-size=150"] if min(programs) // BATCH_SIZE % 4 == 3 else []
        for level, *options in (["-O0", "-DINTERPRET"], ["-O3", *small]):
            result = harness.run([fervor, "run", level, *options, *FLAGS, path])
            if result.status != 0:
                first_error = result.errors.removeprefix(f"{path}:").partition("\n")[0]
                return f"at {level}: {result.crash() or first_error}"
            for line in result.output.splitlines():
                mode, *fields = line.split()
                number, input, *outcome = map(int, fields)
                outcomes[level if mode == "run" else mode, number, input] = outcome
    for number, program in programs.items():
        for input in INPUTS:
            predicted = model.predict(program.text().python, f"program_{number}", input)
            for mode in ("comptime", "-O0", "-O3"):
                values, events, misuses, leaks = outcomes[mode, number, input]
                if misuses or leaks:
                    return f"{mode}, input {input}: {misuses} uses of dead values, {leaks} leaks"
                if values != predicted:
                    return f"{mode}, input {input}: the values hash to {values}, not {predicted}"
                if events != outcomes["comptime", number, input][1]:
                    return f"{mode}, input {input}: lifetimes differ from those at compile time"
    return None


def try_batch(fervor: str, faults: Path, numbers: range) -> int:
    """Returns the number of faults, which it narrows down by halving."""
    programs = {number: Program(number) for number in numbers}
    fault = find_fault(fervor, programs)
    if fault is None:
        return 0
    middle = len(numbers) // 2
    halves = (numbers[:middle], numbers[middle:]) if middle else ()
    if found := sum(try_batch(fervor, faults, half) for half in halves):
        return found
    harness.keep(faults, f"program-{numbers[0]}", source_of(programs), fault)
    return 1


def main() -> int:
    parser = harness.make_parser(__doc__)
    parser.add_argument("--print", action="store_true", help="print the programs, and run nothing")
    options = parser.parse_args()
    numbers = range(options.seed, options.seed + options.count)
    if options.print:
        print(source_of({number: Program(number) for number in numbers}), end="")
        return 0
    batches = [numbers[start : start + BATCH_SIZE] for start in range(0, len(numbers), BATCH_SIZE)]
    work = partial(try_batch, options.fervor, options.faults)
    faults = sum(harness.in_parallel(work, batches, options.jobs))
    print(f"{options.count} programs: {faults} faults")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
