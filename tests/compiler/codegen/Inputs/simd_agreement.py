"""Prints a program that runs each SIMD operation and compares it with the folded result.

Usage: simd_agreement.py LANES. The program names each disagreement, and then prints `done`.
"""

import random
import sys

LANES = int(sys.argv[1])
FLOATS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
INTEGERS = {"si8": 8, "ui8": 8, "si32": 32, "ui64": 64, "index": 64, "si128": 128, "ui256": 256}
COMPARISONS = ["eq", "ne", "lt", "le"]
COMMON = {
    1: ["neg", "abs", "floor", "ceil", "trunc", "round"],
    2: [
        "add",
        "sub",
        "mul",
        "div",
        "rem",
        "floordiv",
        "mod",
        "min",
        "max",
        "copysign",
        *COMPARISONS,
    ],
    3: ["fma"],
}
BITWISE = {
    1: ["not", "pop_count", "leading_zeros", "trailing_zeros", "byte_swap", "bit_reverse"],
    2: ["and", "or", "xor", "shl", "shr"],
}
ROUNDS = 24 // LANES
POINTER, BOOL, INT = "!kgen.pointer", "!kgen.simd<1, bool>", "!kgen.simd<1, si32>"

generator = random.Random(1)
definitions, checks = [], []


def simd(dtype):
    return f"!kgen.simd<{LANES}, {dtype}>"


def interesting_lanes(dtype):
    if dtype == "bool":
        return [0, 1]
    if dtype in FLOATS:
        nan = {"f16": 0x7E00, "bf16": 0x7FC0, "f32": 0x7FC00000, "f64": 0x7FF8 << 48}[dtype]
        numbers = ["0.0", "-0.0", "1.0", "2.5", "-7.5", "0.1", "200.0", "-3.0e9", "1.0e300"]
        return [*numbers, f"bits {nan}"]
    width = INTEGERS[dtype]
    if dtype.startswith("ui"):
        return [0, 1, 2, 7, 100, 2 ** (width - 1), 2**width - 1]
    return [0, 1, -1, 4, -7, 100, -(2 ** (width - 1)), 2 ** (width - 1) - 1]


def define_comparison(dtype):
    """Two results agree if they have the same bits, or are both NaN."""
    value, mask = simd(dtype), simd("bool")
    bits = simd(f"ui{FLOATS[dtype]}") if dtype in FLOATS else value
    lanes = "".join(
        f"""%i{lane} = pop.constant {lane} : {INT}
        %lane{lane} = pop.simd.extract %wrong, %i{lane} : ({mask}, {INT}) -> {BOOL}
        hlcf.if %lane{lane} : {BOOL} {{
          pop.external_call %name {{name = "puts"}} : ({POINTER}) -> ()
          hlcf.return
        }} else {{ hlcf.yield }}
        """
        for lane in range(LANES)
    )
    definitions.append(f"""
    kgen.func @compare.{dtype} : ({value}, {value}, {POINTER}) -> ()
        attributes {{inline_level = 3}} {{
    ^entry(%a: {value}, %b: {value}, %name: {POINTER}):
      %x = pop.bitcast %a : ({value}) -> {bits}
      %y = pop.bitcast %b : ({value}) -> {bits}
      %differ = pop.ne %x, %y : ({bits}, {bits}) -> {mask}
      %a_is_number = pop.eq %a, %a : ({value}, {value}) -> {mask}
      %b_is_number = pop.eq %b, %b : ({value}, {value}) -> {mask}
      %is_number = pop.or %a_is_number, %b_is_number : ({mask}, {mask}) -> {mask}
      %wrong = pop.and %differ, %is_number : ({mask}, {mask}) -> {mask}
      {lanes}
      hlcf.return
    }}""")


def define_check(operation, arity, dtype, result):
    name = f"{operation}.{dtype}.{result}"
    signature = f"({', '.join([simd(dtype)] * arity)}) -> {simd(result)}"
    names = [f"%x{index}" for index in range(arity)]
    body = []
    for turn in range(ROUNDS):
        operands = [f"{operand}_{turn}" for operand in names]
        for operand in operands:
            lanes = ", ".join(map(str, generator.choices(interesting_lanes(dtype), k=LANES)))
            body.append(f"{operand} = pop.constant [{lanes}] : {simd(dtype)}")
        body.append(f"""%folded{turn} = pop.{operation} {", ".join(operands)} : {signature}
          %run{turn} = kgen.call @{name}({", ".join(operands)}) : {signature}
          kgen.call @compare.{result}(%folded{turn}, %run{turn}, %name)
              : ({simd(result)}, {simd(result)}, {POINTER}) -> ()""")
    # Exported, so that LLVM cannot see the arguments either.
    definitions.append(f"""
    kgen.global @name.{name} {{size = {len(name) + 1}, alignment = 1, bytes = "{name}\\00"}}
    kgen.func @{name} : {signature} attributes {{exported, inline_level = 3}} {{
    ^entry({", ".join(f"{operand}: {simd(dtype)}" for operand in names)}):
      %r = pop.{operation} {", ".join(names)} : {signature}
      hlcf.return %r : {simd(result)}
    }}
    kgen.func @check.{name} : () -> () attributes {{inline_level = 3}} {{
      %name = kgen.address_of @name.{name} : {POINTER}
      {chr(10).join(body)}
      hlcf.return
    }}""")
    checks.append(f"kgen.call @check.{name}() : () -> ()")


DTYPES = ["bool", *INTEGERS, *FLOATS]
for dtype in DTYPES:
    define_comparison(dtype)
    for table in (COMMON, {1: ["sqrt"]} if dtype in FLOATS else BITWISE):
        for arity, operations in table.items():
            for operation in operations:
                define_check(operation, arity, dtype, "bool" if operation in COMPARISONS else dtype)
    for result in DTYPES:
        define_check("cast", 1, dtype, result)

print(*definitions)
print(f"""
kgen.global @done {{size = 5, alignment = 1, bytes = "done\\00"}}
kgen.func @main : () -> {INT} attributes {{exported, c_abi}} {{
  {chr(10).join(checks)}
  %done = kgen.address_of @done : {POINTER}
  pop.external_call %done {{name = "puts"}} : ({POINTER}) -> ()
  %0 = pop.constant 0 : {INT}
  hlcf.return %0 : {INT}
}}""")
