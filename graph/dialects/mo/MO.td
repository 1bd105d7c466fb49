// The strict graph. Each operation means what its namesake in RMO.td does.
#ifndef FERVOR_MO_TD
#define FERVOR_MO_TD

include "graph/dialects/mo/Base.td"

def GraphOp : Op<MO_Dialect, "graph", [IsolatedFromAbove, SingleBlock, NoRegionArguments]> {
  let summary = "Holds the graph as `mo`, then as `map`, then as `mogg`";
  let arguments = (ins OptionalAttr<StrAttr>:$device, OptionalAttr<SymbolNameAttr>:$sym_name);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "($sym_name^)? (`on` $device^)? attr-dict-with-keyword $region";
  let hasVerifier = 1;
}
def InputOp : Op<MO_Dialect, "input", [HasParent<"GraphOp">]> {
  let arguments = (ins OptionalAttr<StrAttr>:$device);
  let results = (outs MO_Tensor:$result);
  let assemblyFormat = "(`on` $device^)? attr-dict `:` type($result)";
}
def RequireOp : Op<MO_Dialect, "require", [HasParent<"GraphOp">]> {
  let summary = "Refuses a run in which the value is negative";
  let arguments = (ins MO_Expr:$value, StrAttr:$message);
  let assemblyFormat = "$value $message attr-dict";
}
def OutputOp : Op<MO_Dialect, "output", [Terminator, HasParent<"GraphOp">]> {
  let arguments = (ins Variadic<MO_Tensor>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}

// `infer` in Shapes.cpp gives the result's type, and the verifier compares with it.
class MO_Op<string mnemonic, dag inputs, string format> : Op<MO_Dialect, mnemonic, [Pure]> {
  let arguments = inputs;
  let results = (outs MO_Tensor:$result);
  let assemblyFormat = format # " attr-dict `:` functional-type(operands, results)";
  let extraClassDeclaration = [{
    /// Null after an error. What the operands leave open comes from the present result type.
    TensorType infer();
  }];
  let extraClassDefinition = [{
    ::mlir::LogicalResult $cppClass::verify() { return verifyResult(*this, infer()); }
  }];
  let hasVerifier = 1;
}

// The same value throughout a tensor of any shape.
def ConstantOp : MO_Op<"constant", (ins TypedAttrInterface:$value), "`(` $value `)`">;
def SizeOp : MO_Op<"size", (ins MO_Expr:$value), "$value">;
def IotaOp : MO_Op<"iota", (ins), "">;

def ApplyOp : MO_Op<"apply", (ins MO_Function:$function, Variadic<MO_Tensor>:$inputs),
    "custom<Function>($function) `` `(` $inputs `)`">;
def CastOp : MO_Op<"cast", (ins MO_Tensor:$input), "$input">;
def BitcastOp : MO_Op<"bitcast", (ins MO_Tensor:$input), "$input">;

// Keeps the rank.
def BroadcastOp : MO_Op<"broadcast", (ins MO_Tensor:$input), "$input">;
def ReshapeOp : MO_Op<"reshape", (ins MO_Tensor:$input), "$input">;
def TransposeOp : MO_Op<"transpose", (ins MO_Tensor:$input, DenseI64ArrayAttr:$order),
    "$input $order">;
def SliceOp : MO_Op<"slice", (ins MO_Tensor:$input, MO_Exprs:$starts, DenseI64ArrayAttr:$steps),
    "$input `from` $starts `by` $steps">;
def UpdateOp : MO_Op<"update",
    (ins MO_Tensor:$target, MO_Tensor:$values, MO_Exprs:$starts, DenseI64ArrayAttr:$steps),
    "$target `,` $values `from` $starts `by` $steps">;
def ConcatOp : MO_Op<"concat", (ins Variadic<MO_Tensor>:$inputs, I64Attr:$axis),
    "$inputs `along` $axis">;

def ReduceOp : MO_Op<"reduce",
    (ins MO_Function:$function, MO_Tensor:$input, DenseI64ArrayAttr:$axes),
    "custom<Function>($function) `` `(` $input `)` `over` $axes">;
def CumulateOp : MO_Op<"cumulate", (ins MO_Function:$function, MO_Tensor:$input, I64Attr:$axis),
    "custom<Function>($function) `` `(` $input `)` `along` $axis">;
def MatmulOp : MO_Op<"matmul", (ins MO_Tensor:$lhs, MO_Tensor:$rhs), "$lhs `,` $rhs">;

def IndexOp : MO_Op<"index", (ins MO_Tensor:$input, MO_Expr:$size), "$input `within` $size">;
def GatherOp : MO_Op<"gather",
    (ins MO_Tensor:$input, MO_Tensor:$indices, I64Attr:$axis, I64Attr:$batch),
    "$input `,` $indices `along` $axis `batch` $batch">;
def ScatterOp : MO_Op<"scatter",
    (ins MO_Tensor:$target, MO_Tensor:$indices, MO_Tensor:$updates, I64Attr:$axis, I64Attr:$batch,
         OptionalAttr<MO_Function>:$function),
    "$target `,` $indices `,` $updates `along` $axis `batch` $batch "
    "(`with` custom<Function>($function)^)?">;

def CustomOp : Op<MO_Dialect, "custom", [Pure]> {
  let summary = "A user's kernel. `structure` is added once its code has been examined";
  let description = [{ `mo::KernelStructure` reads and writes that attribute. }];
  let arguments = (ins StrAttr:$name, Variadic<MO_Tensor>:$inputs, StrArrayAttr:$paths,
      I64Attr:$batch, DictionaryAttr:$parameters, OptionalAttr<DictionaryAttr>:$structure);
  let results = (outs Variadic<MO_Tensor>:$results);
  let assemblyFormat = [{
    $name `` `(` $inputs `)` `from` $paths `batch` $batch `with` $parameters
    attr-dict-with-keyword `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}

// These two stay as they are until the plan, while their bodies are lowered like any graph.
def BranchOp : Op<MO_Dialect, "branch", [Pure]> {
  let arguments = (ins MO_Tensor:$choice, FlatSymbolRefArrayAttr:$bodies,
      Variadic<MO_Tensor>:$inputs);
  let results = (outs Variadic<MO_Tensor>:$results);
  let assemblyFormat = [{
    $choice `of` $bodies `` `(` $inputs `)` attr-dict `:` functional-type(operands, results)
  }];
  let hasVerifier = 1;
}
def LoopOp : Op<MO_Dialect, "loop", [Pure]> {
  let arguments = (ins FlatSymbolRefAttr:$step, Variadic<MO_Tensor>:$inputs, I64Attr:$shared,
      I64Attr:$carried, OptionalAttr<MO_Expr>:$times, UnitAttr:$reversed);
  let results = (outs Variadic<MO_Tensor>:$results);
  let assemblyFormat = [{
    $step `` `(` $inputs `)` `shared` $shared `carried` $carried (`times` $times^)?
    (`reversed` $reversed^)? attr-dict `:` functional-type(operands, results)
  }];
  let extraClassDeclaration = [{
    /// The inputs, but for the condition.
    ::mlir::OperandRange passed() { return getInputs().drop_front(!getTimes()); }
  }];
  let hasVerifier = 1;
}

#endif
