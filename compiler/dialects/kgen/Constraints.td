// Attribute constraints that every dialect of the compiler shares.
#ifndef FERVOR_KGEN_CONSTRAINTS_TD
#define FERVOR_KGEN_CONSTRAINTS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def ParamAttr : Attr<CPred<"::llvm::isa<::fervor::kgen::Param>($_self)">, "compile-time expression"> {
  let storageType = "::fervor::kgen::Param";
  let returnType = "::fervor::kgen::Param";
  let convertFromStorage = "$_self";
  let constBuilderCall = "$0";
}

// The elaborator turns the expression into the plain attribute.
def IntegerOrParam : AnyAttrOf<[I64Attr, ParamAttr]>;
def StringOrParam : AnyAttrOf<[StrAttr, ParamAttr]>;
def IntegersOrParam : AnyAttrOf<[DenseI64ArrayAttr, ParamAttr]>;

#endif
