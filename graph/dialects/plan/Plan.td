// The executable dataflow. `runtime/executor/Plan.h` is its form in a file.
#ifndef FERVOR_PLAN_TD
#define FERVOR_PLAN_TD

include "graph/dialects/mo/Base.td"

def Plan_Dialect : Dialect {
  let name = "plan";
  let cppNamespace = "::fervor::plan";
  let summary = "Launches over buffers";
  let dependentDialects = ["::fervor::mo::MODialect"];
  let useDefaultTypePrinterParser = 1;
}

def Plan_Buffer : TypeDef<Plan_Dialect, "Buffer"> { let mnemonic = "buffer"; }

def ProgramOp : Op<Plan_Dialect, "program", [IsolatedFromAbove, SingleBlock, NoRegionArguments]> {
  let summary = "`arena` is the number of bytes that its temporaries share, once they are placed";
  let arguments = (ins StrAttr:$device, OptionalAttr<MO_Expr>:$arena);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "`on` $device (`arena` $arena^)? attr-dict-with-keyword $region";
}

class Plan_Op<string mnemonic, dag inputs, string format, list<Trait> traits = []>
    : Op<Plan_Dialect, mnemonic, traits> {
  let arguments = inputs;
  let assemblyFormat = format # " attr-dict";
}
class BufferOp<string mnemonic, dag inputs, string format> : Plan_Op<mnemonic, inputs, format> {
  let results = (outs Plan_Buffer:$result);
}

def InputOp : BufferOp<"input", (ins TypeAttrOf<MO_Tensor>:$tensor), "custom<TensorType>($tensor)">;
// Memory that outlives the run. It may be that of an input in `over`, if the caller gives one up.
def ResultOp : BufferOp<"result", (ins MO_Expr:$bytes, Variadic<Plan_Buffer>:$over),
    "$bytes (`over` $over^)?">;
def TemporaryOp : BufferOp<"temporary", (ins MO_Expr:$bytes, OptionalAttr<MO_Expr>:$offset),
    "$bytes (`at` $offset^)?">;

def RequireOp : Plan_Op<"require", (ins MO_Expr:$value, StrAttr:$message), "$value $message">;
def LaunchOp : Plan_Op<"launch",
    (ins FlatSymbolRefAttr:$kernel, Variadic<Plan_Buffer>:$buffers, MO_Exprs:$sizes,
         DictionaryAttr:$about),
    "$kernel `` `(` $buffers `)` $sizes $about">;
def OutputOp : Plan_Op<"output", (ins Variadic<Plan_Buffer>:$buffers, TypeArrayAttr:$tensors),
    "`(` $buffers `)` $tensors", [Terminator, HasParent<"ProgramOp">]>;

//===-- Control flow ------------------------------------------------------===//

class RegionOp<string mnemonic, dag inputs, string format>
    : Op<Plan_Dialect, mnemonic, [SingleBlock, NoTerminator]> {
  let arguments = inputs;
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = format # " attr-dict-with-keyword $region";
}

def CopyOp : Plan_Op<"copy", (ins Plan_Buffer:$source, Plan_Buffer:$destination, MO_Expr:$bytes),
    "$source `to` $destination $bytes">;
def BranchOp : Op<Plan_Dialect, "branch", [SingleBlock, NoTerminator, NoRegionArguments]> {
  let arguments = (ins Plan_Buffer:$choice, DictionaryAttr:$about);
  let regions = (region VariadicRegion<SizedRegion<1>>:$bodies);
  let assemblyFormat = "$choice $about attr-dict-with-keyword $bodies";
}
def LoopOp : Op<Plan_Dialect, "loop", [SingleBlock, NoTerminator, AttrSizedOperandSegments]> {
  let summary = "Runs a number of `times`, or `while` a buffer holds true";
  let description = [{
    The body's arguments stand for `swapped` and then for `stepped`. Each pair of the former, a value
    and the place for its successor, changes roles after a step. In the end the value is in the first
    of the pair, and has the size in `bytes`. Each of the latter advances by its stride.
  }];
  let arguments = (ins Optional<Plan_Buffer>:$condition, Variadic<Plan_Buffer>:$swapped,
      Variadic<Plan_Buffer>:$stepped, MO_Exprs:$bytes, MO_Exprs:$strides,
      OptionalAttr<MO_Expr>:$times, UnitAttr:$reversed, DictionaryAttr:$about);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    (`while` $condition^)? (`times` $times^)? (`reversed` $reversed^)?
    `swapped` `(` $swapped `)` $bytes `stepped` `(` $stepped `)` $strides $about
    attr-dict-with-keyword $region
  }];
}

// The body of a `mogg.kernel` that stands for a part of a program. `symbols` are its sizes.
def RoutineOp : RegionOp<"routine", (ins MO_Exprs:$symbols), "$symbols">;
// A launch in a routine, with a copy of its kernel's body.
def InlineOp : RegionOp<"inline", (ins Variadic<Plan_Buffer>:$buffers), "`(` $buffers `)`">;

#endif
