"""Prints a function in which N variables are all alive across N branches."""

import sys

count = int(sys.argv[1])
print('lit.fn "big" : (!bool) -> () attributes {parameters = #no, inline_level = #zero,')
print('  facts = #no, passing = array<i8: 0>, argument_names = ["c"]} {')
print("^entry(%c: !bool):")
types = [f'!kgen.param<pointer(#S, ref "{i}" : #O, #zero)>' for i in range(count)]
for i, reference in enumerate(types):
    print(f'%v{i} = lit.var "v{i}" : {reference}')
    print(f"lit.ownership.mark_initialized %v{i} : {reference}")
    print("hlcf.if %c : !bool { hlcf.yield } else { hlcf.yield }")
for i, reference in enumerate(types):
    print(f"lit.use %v{i} : {reference}")
print("lit.return } }")
