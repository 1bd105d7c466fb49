// The graph as a front end writes it.
#ifndef FERVOR_RMO_TD
#define FERVOR_RMO_TD

include "graph/dialects/mo/Base.td"

def RMO_Dialect : Dialect {
  let name = "rmo";
  let cppNamespace = "::fervor::rmo";
  let summary = "Tensor operations with implicit broadcasting and promotion, and no shapes yet";
  let description = [{
    ```mlir
    rmo.graph {
      %0 = rmo.input <[s0, 4], f32>
      %1 = rmo.constant 2.0 : f32
      %2 = rmo.apply mul(%0, %1)
      %3 = rmo.reduce add(%2) over [1] loc("model.py":12:1)
      rmo.output %3
    }
    ```

    Elements are `i1`, `si8` to `si64`, `ui8` to `ui64`, `f16`, `bf16`, `f32` or `f64`.
    A size is an expression of integers and the symbols `s0`, `s1` and so on, with `+`, `-`, `*`,
    `floordiv` and parentheses. A symbol is a run-time integer of at least zero. Only the
    integer 1 broadcasts, and two sizes that must agree have to be equal as polynomials.
  }];
  let useDefaultTypePrinterParser = 1;
  let dependentDialects = ["::fervor::mo::MODialect"];
}

def RMO_Tensor : TypeDef<RMO_Dialect, "Tensor"> {
  let mnemonic = "tensor";
  let summary = "a tensor whose type has not been inferred";
  let builderCall = "::fervor::rmo::TensorType::get($_builder.getContext())";
}

class RMO_Op<string mnemonic, dag inputs, string format>
    : Op<RMO_Dialect, mnemonic, [Pure, HasParent<"GraphOp">]> {
  let arguments = inputs;
  let results = (outs RMO_Tensor:$result);
  let assemblyFormat = format # " attr-dict";
}

def GraphOp : Op<RMO_Dialect, "graph", [IsolatedFromAbove, SingleBlock, NoRegionArguments]> {
  let summary = "A module ends in one without a name. Those before it are bodies, each used once";
  let arguments = (ins OptionalAttr<SymbolNameAttr>:$sym_name, OptionalAttr<StrAttr>:$device);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "($sym_name^)? (`on` $device^)? attr-dict-with-keyword $region";
  let hasVerifier = 1;
}
def InputOp : Op<RMO_Dialect, "input", [HasParent<"GraphOp">]> {
  let summary = "The next input: `rmo.input <[s0, 4], f32>`, perhaps with `on \"cpu\"`";
  let arguments = (ins TypeAttrOf<MO_Tensor>:$tensor, OptionalAttr<StrAttr>:$device);
  let results = (outs RMO_Tensor:$result);
  let assemblyFormat = "custom<TensorType>($tensor) (`on` $device^)? attr-dict";
}
def RequireOp : Op<RMO_Dialect, "require", [HasParent<"GraphOp">]> {
  let summary = "Refuses a run in which a size is negative: `rmo.require <s0 - 1> \"too short\"`";
  let arguments = (ins MO_Expr:$value, StrAttr:$message);
  let assemblyFormat = "$value $message attr-dict";
}
def OutputOp : Op<RMO_Dialect, "output", [Terminator, HasParent<"GraphOp">]> {
  let arguments = (ins Variadic<RMO_Tensor>:$values);
  let assemblyFormat = "$values attr-dict";
}

// A scalar: `true`, `3 : si32`, `2.5 : f16`, or a float's bits, as in `0x7F800000 : f32`.
def ConstantOp : RMO_Op<"constant", (ins TypedAttrInterface:$value), "$value">;
// `rmo.size <2 * s0>` is an `si64` scalar, which may be negative.
def SizeOp : RMO_Op<"size", (ins MO_Expr:$value), "$value">;
// `rmo.iota <s0>` is the `si64` vector 0, 1, 2 and so on.
def IotaOp : RMO_Op<"iota", (ins MO_Expr:$count), "$count">;

// A function of Functions.def. The operands broadcast as in NumPy and promote as in JAX.
def ApplyOp : RMO_Op<"apply", (ins MO_Function:$function, Variadic<RMO_Tensor>:$inputs),
    "custom<Function>($function) `` `(` $inputs `)`">;
// A float saturates to an integer, with NaN as zero. A bool means "not zero".
def CastOp : RMO_Op<"cast", (ins RMO_Tensor:$input, TypeAttr:$element), "$input `to` $element">;
// Between types of 32 bits, or of 64.
def BitcastOp : RMO_Op<"bitcast", (ins RMO_Tensor:$input, TypeAttr:$element),
    "$input `to` $element">;

// `rmo.broadcast %0 to [s0, 4]`, by NumPy's rule.
def BroadcastOp : RMO_Op<"broadcast", (ins RMO_Tensor:$input, MO_Exprs:$shape),
    "$input `to` $shape">;
// Where symbols leave it open whether the counts agree, each run checks it.
def ReshapeOp : RMO_Op<"reshape", (ins RMO_Tensor:$input, MO_Exprs:$shape), "$input `to` $shape">;
// `rmo.transpose %0 [1, 0]`: axis `i` of the result is axis `order[i]` of the input.
def TransposeOp : RMO_Op<"transpose", (ins RMO_Tensor:$input, DenseI64ArrayAttr:$order),
    "$input $order">;
// `rmo.slice %0 from [0, s1] by [1, -2] to [4, s2]`: `result[i] = input[start + i * step]`.
def SliceOp : RMO_Op<"slice",
    (ins RMO_Tensor:$input, MO_Exprs:$starts, DenseI64ArrayAttr:$steps, MO_Exprs:$shape),
    "$input `from` $starts `by` $steps `to` $shape">;
// The target, but with `result[start + i * step] = values[i]`. Padding updates a broadcast.
def UpdateOp : RMO_Op<"update",
    (ins RMO_Tensor:$target, RMO_Tensor:$values, MO_Exprs:$starts, DenseI64ArrayAttr:$steps),
    "$target `,` $values `from` $starts `by` $steps">;
def ConcatOp : RMO_Op<"concat", (ins Variadic<RMO_Tensor>:$inputs, I64Attr:$axis),
    "$inputs `along` $axis">;

// With `add`, `mul`, `max` or `min`. The axes are dropped, and the element type is kept.
def ReduceOp : RMO_Op<"reduce",
    (ins MO_Function:$function, RMO_Tensor:$input, DenseI64ArrayAttr:$axes),
    "custom<Function>($function) `` `(` $input `)` `over` $axes">;
// The inclusive running reduction, with the same functions.
def CumulateOp : RMO_Op<"cumulate", (ins MO_Function:$function, RMO_Tensor:$input, I64Attr:$axis),
    "custom<Function>($function) `` `(` $input `)` `along` $axis">;
// Each operand has at least two axes. Those before the last two broadcast.
def MatmulOp : RMO_Op<"matmul", (ins RMO_Tensor:$lhs, RMO_Tensor:$rhs), "$lhs `,` $rhs">;

// `rmo.index %0 within <s0>` gives `si64` positions. A negative index counts from the end, and
// one that is out of range fails the run. `gather` and `scatter` treat their indices likewise.
def IndexOp : RMO_Op<"index", (ins RMO_Tensor:$input, MO_Expr:$size), "$input `within` $size">;
// The first `batch` axes are shared: `result[b, p, i, q] = input[b, p, indices[b, i], q]`, where
// each letter stands for any number of axes.
def GatherOp : RMO_Op<"gather",
    (ins RMO_Tensor:$input, RMO_Tensor:$indices, I64Attr:$axis, I64Attr:$batch),
    "$input `,` $indices `along` $axis `batch` $batch">;
// The target with updates, shaped as `gather`'s result, written in order, or merged `with` a
// function that `reduce` takes.
def ScatterOp : RMO_Op<"scatter",
    (ins RMO_Tensor:$target, RMO_Tensor:$indices, RMO_Tensor:$updates, I64Attr:$axis,
         I64Attr:$batch, OptionalAttr<MO_Function>:$function),
    "$target `,` $indices `,` $updates `along` $axis `batch` $batch "
    "(`with` custom<Function>($function)^)?">;

def CustomOp : Op<RMO_Dialect, "custom", [Pure, HasParent<"GraphOp">]> {
  let summary = "A kernel that `@compiler.register` names, in Mojo files, folders or packages";
  let description = [{
    ```mlir
    %2:2 = rmo.custom "split"(%0, %1) from ["/home/me/kernels"] batch 1
        with {count = 3, scale = 0.5, exact = true, mode = "fast", kind = f32}
        -> [<[8, s0], f32>, <[8], si64>]
    ```

    Every operand and result starts with the same `batch` axes, which the kernel does not see.
  }];
  let arguments = (ins StrAttr:$name, Variadic<RMO_Tensor>:$inputs, StrArrayAttr:$paths,
      I64Attr:$batch, DictionaryAttr:$parameters, TypeArrayAttr:$tensors);
  let results = (outs Variadic<RMO_Tensor>:$results);
  let assemblyFormat = [{
    $name `` `(` $inputs `)` `from` $paths `batch` $batch `with` $parameters
    `->` custom<Results>($tensors, type($results)) attr-dict
  }];
}

def LibraryOp : Op<RMO_Dialect, "library", [Pure, HasParent<"GraphOp">]> {
  let summary = "A struct of `tensor_kernels`, whose structure is stated and so is not examined";
  let description = [{
    ```mlir
    %1 = rmo.library "sort::Sort"(%0) reads ["load"] epilogue with {descending = true}
        -> [<[8, s0], f32>]
    ```
  }];
  let arguments = (ins StrAttr:$name, Variadic<RMO_Tensor>:$inputs, StrArrayAttr:$reads,
      UnitAttr:$epilogue, DictionaryAttr:$parameters, TypeArrayAttr:$tensors);
  let results = (outs Variadic<RMO_Tensor>:$results);
  let assemblyFormat = [{
    $name `` `(` $inputs `)` `reads` $reads (`epilogue` $epilogue^)? `with` $parameters
    `->` custom<Results>($tensors, type($results)) attr-dict
  }];
}

def BranchOp : Op<RMO_Dialect, "branch", [Pure, HasParent<"GraphOp">]> {
  let summary = "Runs the body that an `si32` scalar names, or the last if that is out of range";
  let description = [{ `%3 = rmo.branch %0 of [@a, @b](%1, %2) -> [<[4], f32>]` }];
  let arguments = (ins RMO_Tensor:$choice, FlatSymbolRefArrayAttr:$bodies,
      Variadic<RMO_Tensor>:$inputs, TypeArrayAttr:$tensors);
  let results = (outs Variadic<RMO_Tensor>:$results);
  let assemblyFormat = [{
    $choice `of` $bodies `` `(` $inputs `)` `->` custom<Results>($tensors, type($results)) attr-dict
  }];
}

def LoopOp : Op<RMO_Dialect, "loop", [Pure, HasParent<"GraphOp">]> {
  let summary = "Runs a body again and again";
  let description = [{
    ```mlir
    %3:2 = rmo.loop @step(%0, %1, %2) shared 1 carried 1 times <s0> reversed
        -> [<[4], f32>, <[s0, 4], f32>]
    ```

    Every step gets the `shared` inputs, then the `carried` ones as the step before gave them, then
    one slice of each other input. It gives the carried values, then a slice of each other result.

    Without `times` there are no slices. Instead, a boolean scalar comes before the other inputs and
    before the body's other outputs, and the loop goes on while that is true.
  }];
  let arguments = (ins FlatSymbolRefAttr:$step, Variadic<RMO_Tensor>:$inputs, I64Attr:$shared,
      I64Attr:$carried, OptionalAttr<MO_Expr>:$times, UnitAttr:$reversed, TypeArrayAttr:$tensors);
  let results = (outs Variadic<RMO_Tensor>:$results);
  let assemblyFormat = [{
    $step `` `(` $inputs `)` `shared` $shared `carried` $carried (`times` $times^)?
    (`reversed` $reversed^)? `->` custom<Results>($tensors, type($results)) attr-dict
  }];
}

#endif
