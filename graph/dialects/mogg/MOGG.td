// Kernels, each bound to a generator of the Mojo kernel library, with the fused work as closures.
#ifndef FERVOR_MOGG_TD
#define FERVOR_MOGG_TD

include "graph/dialects/mo/Base.td"
include "mlir/IR/SymbolInterfaces.td"

def MOGG_Dialect : Dialect {
  let name = "mogg";
  let cppNamespace = "::fervor::mogg";
  let summary = "Scheduled kernels, whose bodies hold the element operations of `map`";
  let dependentDialects = ["::fervor::mo::MODialect"];
  let useDefaultTypePrinterParser = 1;
}

def MOGG_Buffer : TypeDef<MOGG_Dialect, "Buffer"> {
  let mnemonic = "buffer";
  let parameters = (ins "::mlir::Type":$element);
  let assemblyFormat = "`<` $element `>`";
}

class MOGG_Op<string mnemonic, list<Trait> traits = []> : Op<MOGG_Dialect, mnemonic, traits>;
defvar closure = [SingleBlock, NoTerminator];

def KernelOp : MOGG_Op<"kernel", !listconcat([IsolatedFromAbove, Symbol], closure)> {
  let summary = "An entry point. Its arguments are its inputs and then its results";
  let description = [{ It numbers its symbols afresh, and each launch says what they are. }];
  let arguments = (ins SymbolNameAttr:$sym_name, I64Attr:$symbols);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$sym_name `symbols` $symbols attr-dict-with-keyword $region";
}
def LaunchOp : MOGG_Op<"launch", [Pure]> {
  let summary = "`about` is the launch's entry in the report";
  let arguments = (ins FlatSymbolRefAttr:$kernel, Variadic<MO_Tensor>:$inputs, MO_Exprs:$sizes,
      DictionaryAttr:$about);
  let results = (outs Variadic<MO_Tensor>:$results);
  let assemblyFormat = [{
    $kernel `` `(` $inputs `)` $sizes $about attr-dict `:` functional-type(operands, results)
  }];
}

//===-- tensor_kernels.loops -----------------------------------------------------===//

def RowsOp : MOGG_Op<"rows", closure> {
  let summary = "Spreads the loops `d0`, `d1` and so on, and pieces of `columns`, over threads";
  let description = [{
    `cost` estimates the work in one column of one row. With `strips`, a few columns are done for
    many rows before the next, so that a transposed access uses each cache line whole.
  }];
  let arguments = (ins MO_Exprs:$sizes, MO_Expr:$columns, MO_Expr:$cost, UnitAttr:$strips);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $sizes `columns` $columns `cost` $cost (`strips` $strips^)? attr-dict-with-keyword $region
  }];
}
def LoopOp : MOGG_Op<"loop", closure> {
  let summary = "One loop, which combines what it yields if it has a function";
  let description = [{
    With a `width`, each step covers that many counts. A `piece` covers only the columns that its
    parent hands it. With a `cost` for each count, the loop spreads itself over threads.
  }];
  let arguments = (ins I64Attr:$counter, MO_Expr:$size, OptionalAttr<I64Attr>:$width,
      UnitAttr:$piece, OptionalAttr<MO_Expr>:$cost, OptionalAttr<MO_Function>:$function);
  let results = (outs Optional<MO_Element>:$result);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $counter `below` $size (`width` $width^)? (`piece` $piece^)? (`cost` $cost^)?
    (`with` custom<Function>($function)^)? attr-dict-with-keyword $region (`:` type($result)^)?
  }];
}
def YieldOp : MOGG_Op<"yield", [Terminator]> {
  let arguments = (ins MO_Element:$value);
  let assemblyFormat = "$value attr-dict `:` type($value)";
}
def StoreOp : MOGG_Op<"store"> {
  let arguments = (ins MO_Element:$value, MOGG_Buffer:$buffer, MO_Expr:$offset);
  let assemblyFormat = "$value `to` $buffer `at` $offset attr-dict `:` type(operands)";
}

//===-- tensor_kernels.device ---------------------------------------------===//

def ThreadsOp : MOGG_Op<"threads", closure> {
  let summary = "Gives each row `d0` to a thread of a GPU, or to a team that shares its loops";
  let description = [{ With `across`, neighbouring rows are neighbours in memory. }];
  let arguments = (ins MO_Expr:$rows, MO_Expr:$length, UnitAttr:$across);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "$rows `length` $length (`across` $across^)? attr-dict-with-keyword $region";
}

//===-- Kernels with their own loops --------------------------------------===//

// A port is an operand or a result, seen as batches `d0` of rows `d1` of columns `d2`.
def MemoryOp : MOGG_Op<"memory"> {
  let summary = "A port that the kernel reads or writes in place";
  let arguments = (ins MOGG_Buffer:$buffer, MO_Exprs:$shape, MO_Expr:$offset);
  let assemblyFormat = "$buffer $shape `at` $offset attr-dict `:` type($buffer)";
}
def ClosureOp : MOGG_Op<"closure", closure> {
  let summary = "A prologue, which yields an element, or an epilogue, which takes one";
  let description = [{ It works on `width` elements along the loop `counter` at once. }];
  let arguments = (ins MO_Exprs:$shape, TypeAttr:$element, I64Attr:$counter, I64Attr:$width);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $shape $element `along` $counter `width` $width attr-dict-with-keyword $region
  }];
}
def MatmulOp : MOGG_Op<"matmul", closure> {
  let summary = "`tensor_kernels.matmul`. The body holds its operands' and its result's ports";
  let arguments = (ins UnitAttr:$on_device);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = "(`on_device` $on_device^)? attr-dict-with-keyword $region";
}
def ExecuteOp : MOGG_Op<"execute", closure> {
  let summary = "A registered kernel. The body holds the ports of its inputs and of its results";
  let description = [{
    The ports' shapes are those of one batch. If the host runs it for a device, `fetched` and
    `returned` give the bytes of each buffer to copy before and after.
  }];
  let arguments = (ins DictionaryAttr:$structure, I64Attr:$inputs, MO_Expr:$batches,
      OptionalAttr<MO_Exprs>:$fetched, OptionalAttr<MO_Exprs>:$returned);
  let regions = (region SizedRegion<1>:$region);
  let assemblyFormat = [{
    $structure `inputs` $inputs `batches` $batches
    (`fetched` $fetched^ `returned` $returned)? attr-dict-with-keyword $region
  }];
}

#endif
