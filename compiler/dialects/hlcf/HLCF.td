// Structured control flow with exits across several levels.
#ifndef FERVOR_HLCF_TD
#define FERVOR_HLCF_TD

include "compiler/dialects/kgen/Constraints.td"

def HLCF_Dialect : Dialect {
  let name = "hlcf";
  let cppNamespace = "::fervor::hlcf";
  let summary = "Structured control flow";
  let description = [{
    Every region has one block. An exit names the innermost enclosing operation with its label, so
    inlining renames nothing. `try`, `finally` and `else` on loops are built from labelled blocks.
  }];
  let dependentDialects = ["::fervor::kgen::KGENDialect"];
}

class HLCF_Op<string mnemonic, list<Trait> traits = []> : Op<HLCF_Dialect, mnemonic, traits> {
  let hasVerifier = 1;
}

def IfOp : HLCF_Op<"if", [RecursiveMemoryEffects]> {
  let summary = "Runs one of two regions, by a raw scalar bool";
  let arguments = (ins AnyType:$condition);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$thenRegion, SizedRegion<1>:$elseRegion);
  let assemblyFormat = [{
    $condition `:` type($condition) (`->` type($results)^)? $thenRegion `else` $elseRegion attr-dict
  }];
}
def BlockOp : HLCF_Op<"block", [RecursiveMemoryEffects]> {
  let summary = "Runs its body once; `hlcf.yield` and `hlcf.break` both give its results";
  let arguments = (ins I64Attr:$label);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$label (`->` type($results)^)? $body attr-dict";
}
def LoopOp : HLCF_Op<"loop"> {
  let summary = "Repeats on `hlcf.continue` and ends on `hlcf.break`; its body never yields";
  let arguments = (ins I64Attr:$label, Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $label (`(` $initial^ `:` type($initial) `)`)? (`->` type($results)^)? $body attr-dict
  }];
}
def ForOp : HLCF_Op<"for"> {
  let summary = "Counts from `start` towards `stop` by a constant `step`";
  let description = [{
    The body takes the counter and then the carried values, which `hlcf.yield` hands on.
  }];
  let arguments = (ins AnyType:$start, AnyType:$stop, I64Attr:$step, Variadic<AnyType>:$initial);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = [{
    $start `to` $stop `step` $step `:` type($start) `,` type($stop)
    (`(` $initial^ `:` type($initial) `)`)? (`->` type($results)^)? $body attr-dict
  }];
}

class ExitOp<string mnemonic> : HLCF_Op<mnemonic, [Terminator]> {
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
class LabelledExitOp<string mnemonic> : HLCF_Op<mnemonic, [Terminator]> {
  let arguments = (ins I64Attr:$label, Variadic<AnyType>:$values);
  let assemblyFormat = "$label attr-dict ($values^ `:` type($values))?";
}
def YieldOp : ExitOp<"yield">;
def ReturnOp : ExitOp<"return">;
def BreakOp : LabelledExitOp<"break">;
def ContinueOp : LabelledExitOp<"continue">;
def UnreachableOp : Op<HLCF_Dialect, "unreachable", [Terminator]> {
  let assemblyFormat = "attr-dict";
}

#endif
