"""Instructions that the compiler would not choose itself."""


@always_inline
def inlined_assembly[
    asm: StaticString,
    result_type: RegisterPassable,
    *Ts: AnyType,
    constraints: StaticString,
    has_side_effect: Bool = True,
](*args: *Ts) -> result_type:
    """Runs assembly text, in the syntax and with the `constraints` of LLVM's inline assembler.

    `$0`, `$1` and so on are the results and then the arguments. Several results make a struct.
    """
    return __mlir_op.`pop.inline_asm`[
        name=asm,
        constraints=constraints,
        has_side_effect=Int(has_side_effect),
        pack=Ts,
        _type=result_type,
    ](args._data)
