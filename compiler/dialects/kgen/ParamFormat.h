// The stored forms of `Param`: text and bytecode.
#pragma once

#include "compiler/dialects/kgen/ParamStorage.h"
#include "compiler/dialects/kgen/Params.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/IR/OpImplementation.h"

namespace fervor::kgen {

/// A kind's keyword in the textual form; empty for a number that is no kind.
StringRef keywordOf(ParamKind kind);
/// Why the parts of a node that was read do not fit its kind, or an empty string.
StringRef findMalformation(const detail::ParamStorage::KeyTy &node);

/// Reads and writes what stands between the brackets of `#kgen.expr<...>`:
///
///     node ::= alias | `_` | `true` | `false` | integer `:` node | dtype | `simd<4, f32>`
///            | `none` | `never` | keyword "text"? (`[` tag `]`)? (`(` node, ... `)`)? (`:` node)?
Param parseParam(mlir::AsmParser &parser);
void printParam(mlir::AsmPrinter &printer, Param node);
/// Prints a node that another attribute or a type holds: by its alias, if it has one.
void printNestedParam(mlir::AsmPrinter &printer, Param node);

/// Reads `<4, f32>`.
FailureOr<SimdShape> parseSimdShape(mlir::AsmParser &parser);

/// Gives large nodes aliases, so that the text grows with the number of distinct nodes.
struct AliasInterface : mlir::OpAsmDialectInterface {
  using OpAsmDialectInterface::OpAsmDialectInterface;
  AliasResult getAlias(mlir::Attribute attribute, llvm::raw_ostream &out) const override;
};

struct BytecodeInterface : mlir::BytecodeDialectInterface {
  explicit BytecodeInterface(mlir::Dialect *dialect) : BytecodeDialectInterface(dialect) {}
  mlir::Attribute readAttribute(mlir::DialectBytecodeReader &reader) const override;
  mlir::Type readType(mlir::DialectBytecodeReader &reader) const override;
  LogicalResult writeAttribute(mlir::Attribute attribute,
                               mlir::DialectBytecodeWriter &writer) const override;
  LogicalResult writeType(mlir::Type type, mlir::DialectBytecodeWriter &writer) const override;
};

} // namespace fervor::kgen
