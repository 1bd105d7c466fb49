// Checked Mojo, before ownership has been resolved.
#ifndef FERVOR_LIT_TD
#define FERVOR_LIT_TD

include "compiler/dialects/kgen/Constraints.td"

def LIT_Dialect : Dialect {
  let name = "lit";
  let cppNamespace = "::fervor::lit";
  let summary = "Source-level functions with references and origins";
  let description = [{
    A reference is a value whose type is a PointerType with an origin. A *tracked place* is the
    result of `lit.var`, a pointer argument of `lit.fn` that is not passed as `Borrowed` or
    `Reference`, or a chain of `lit.field` and `kgen.rebind` on one. The origin in the type of such a
    root is a Reference node that names it. Any other reference is *untracked*: it is taken to be
    initialised, and initialising it destroys nothing.

    An operation uses each tracked place among its operands, unless its description says that it
    initialises or consumes it, and also every origin in its operands' types and its attributes.
    Only register types are SSA values. Bodies also hold `hlcf`, `pop` and `kgen` operations.
  }];
  let dependentDialects = ["::fervor::kgen::KGENDialect", "::fervor::hlcf::HLCFDialect",
                           "::fervor::pop::POPDialect"];
}

class LIT_Op<string mnemonic, list<Trait> traits = []> : Op<LIT_Dialect, mnemonic, traits>;

def DeclOp : LIT_Op<"decl", [IsolatedFromAbove, NoTerminator]> {
  let summary = "A declaration in a package: what sema knows of it, and its members or its generator";
  let arguments = (ins StrAttr:$kind, StrAttr:$name, DictionaryAttr:$record);
  let regions = (region MaxSizedRegion<1>:$members);
  let assemblyFormat = "$kind $name $record attr-dict-with-keyword $members";
}

def FnOp : LIT_Op<"fn", [IsolatedFromAbove]> {
  let summary = "A function; it lowers to the `kgen.generator` with the same attributes";
  let description = [{
    `facts` is a List of the raw bools that its `where` clauses give. In the body, `kgen.param.if`
    and `kgen.param.assert` add more. `argument_names` has a name for each block argument.
    A result slot becomes initialised when all its fields are, if the function is an `initializer`.
  }];
  let arguments = (ins StrAttr:$symbol, TypeAttrOf<FunctionType>:$function_type,
      ParamAttr:$parameters, DenseI8ArrayAttr:$passing, ParamAttr:$inline_level, ParamAttr:$facts,
      StrArrayAttr:$argument_names, UnitAttr:$initializer, UnitAttr:$c_abi, UnitAttr:$no_return);
  let regions = (region SizedRegion<1>:$body);
  let assemblyFormat = "$symbol `:` $function_type attr-dict-with-keyword $body";
  let hasVerifier = 1;
}

def VarOp : LIT_Op<"var"> {
  let summary = "Uninitialised storage for a variable, or for a temporary if `name` is empty";
  let description = [{ With `initializer`, it counts as whole once all its fields are set. }];
  let arguments = (ins StrAttr:$name, UnitAttr:$initializer);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$name attr-dict `:` type($result)";
  let hasVerifier = 1;
}
def FieldOp : LIT_Op<"field", [Pure]> {
  let summary = "A reference to a field; not itself a use";
  let arguments = (ins AnyType:$base, I64Attr:$index, StrAttr:$name);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$base `[` $index `]` $name attr-dict `:` type($base) `->` type($result)";
}
def LoadOp : LIT_Op<"load"> {
  let arguments = (ins AnyType:$address);
  let results = (outs AnyType:$result);
  let assemblyFormat = "$address attr-dict `:` type($address) `->` type($result)";
}
def StoreOp : LIT_Op<"store"> {
  let summary = "Initialises a place with an SSA value";
  let arguments = (ins AnyType:$value, AnyType:$address);
  let assemblyFormat = "operands attr-dict `:` type(operands)";
}

class TransferOp<string mnemonic, string text> : LIT_Op<mnemonic> {
  let summary = text;
  let arguments = (ins AnyType:$source, AnyType:$destination, UnitAttr:$explicitly);
  let assemblyFormat = "operands attr-dict `:` type(operands)";
}
def CopyOp : TransferOp<"copy",
    "Initialises a place with a copy. Unless made `explicitly`, one at a last use becomes a move">;
def MoveOp : TransferOp<"move", "Consumes one place and initialises another">;

class PlaceOp<string mnemonic, string text> : LIT_Op<mnemonic> {
  let summary = text;
  let arguments = (ins AnyType:$address);
  let assemblyFormat = "$address attr-dict `:` type($address)";
}
def DestroyOp : PlaceOp<"destroy",
    "Consumes a place by running its destructor or, if `fieldwise`, only those of its fields"> {
  let arguments = (ins AnyType:$address, UnitAttr:$fieldwise);
}
def UseOp : PlaceOp<"use", "Does nothing but use its operand, a reference or any other value">;
def MarkInitializedOp : PlaceOp<"ownership.mark_initialized", "Initialises without writing">;
def MarkDestroyedOp : PlaceOp<"ownership.mark_destroyed", "Consumes without destroying">;

def CallOp : LIT_Op<"call", [AttrSizedOperandSegments]> {
  let summary = "Calls a compile-time `callee`, or the function `pointer`";
  let description = [{
    `Owned` and `Deinit` operands are consumed whether or not it raises. If there is an error slot,
    `onError` runs when it raises, with that slot initialised and the result slot not; the region
    never yields. The flag is implicit here, and lowering makes it a result.
  }];
  let arguments = (ins OptionalAttr<ParamAttr>:$callee, Optional<AnyType>:$pointer,
      DenseI8ArrayAttr:$passing, UnitAttr:$c_abi, Variadic<AnyType>:$arguments);
  let results = (outs Optional<AnyType>:$result);
  let regions = (region MaxSizedRegion<1>:$onError);
  let assemblyFormat = [{
    ($callee^)? (`via` $pointer^ `:` type($pointer))? `(` $arguments `)` attr-dict `:`
    functional-type($arguments, results) (`except` $onError^)?
  }];
  let hasVerifier = 1;
}

def ReturnOp : LIT_Op<"return", [Terminator]> {
  let summary = "Returns normally: the result slot and each `Mutable` argument must be initialised";
  let description = [{ `implicit` marks the end of the body, where the source has no `return`. }];
  let arguments = (ins Optional<AnyType>:$value, UnitAttr:$implicit);
  let assemblyFormat = "attr-dict ($value^ `:` type($value))?";
}
def RaiseOp : LIT_Op<"raise", [Terminator]> {
  let summary = "Returns with the error slot initialised, and the result slot not";
  let assemblyFormat = "attr-dict";
}

#endif
