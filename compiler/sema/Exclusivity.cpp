// If one argument of a call can write to some memory, no other argument may reach it.
#include "compiler/dialects/kgen/Origins.h"
#include "compiler/sema/Checker.h"

namespace fervor::sema {
namespace {

struct Access {
  const Operand *operand;
  Param origin;
  bool writes;
  /// Through a pointer or a view that the argument holds, and not the argument itself.
  bool isNested;
};

void addAccess(SmallVectorImpl<Access> &accesses, Access access) {
  Param origin = access.origin;
  if (!origin.is(ParamKind::OriginCast) && !origin.is(ParamKind::OriginUnion)) {
    if (!origin.is(ParamKind::OriginConstant))
      accesses.push_back(access);
    return;
  }
  for (Param part : origin.operands()) {
    access.origin = part;
    addAccess(accesses, access);
  }
}

void addNested(Sema &sema, SmallVectorImpl<Access> &accesses, const Operand *operand, Param type) {
  // A closure writes only while it is called, so it conflicts only with another writer.
  StructDecl *decl = sema.structOf(type);
  bool mayWrite = !decl || !decl->isClosure;
  kgen::walk(type, Param::HasOrigin, [&](Param node) {
    if (node.isOrigin())
      addAccess(accesses,
                {operand, node, mayWrite && sema.mutabilityOf(node).asInteger() == 1, true});
    return !node.isOrigin() && !node.is(ParamKind::FunctionType);
  });
}

} // namespace

void Checker::checkExclusivity(Match &match) {
  SmallVector<Access> accesses;
  for (auto [node, operands] : llvm::zip(match.callee.type().arguments(), match.arguments)) {
    Input input = Input::from(node);
    Convention convention = input.convention;
    if (input.variadic != Variadic::No)
      convention = VariadicShape::of(input.variadic, input.type).convention;
    for (const Operand *operand : operands) {
      const Value &value = operand->value;
      if (!value.isRunTime())
        continue;
      // A transferred value is consumed where it lies; a copy is made before the call.
      bool owns = takesOwnership(convention);
      bool isCopied = owns ? !value.is(Form::Owned)
                           : convention == Convention::Imm && params.isRegisterType(value.type);
      if (value.inMemory() && !isCopied)
        addAccess(accesses, {operand, value.origin, owns || convention == Convention::Mut, false});
      Param seen = input.variadic == Variadic::No ? match.substitute(input.type) : value.type;
      addNested(sema, accesses, operand, seen);
    }
  }
  // The library's functions on pointers and views are written for operands that overlap.
  bool trustsCallee = match.callee.decl && match.callee.decl->module->isStandard();
  for (const Access &writer : accesses) {
    if (!writer.writes || (writer.isNested && trustsCallee))
      continue;
    for (const Access &other : accesses) {
      if (other.operand == writer.operand ||
          !(holds(other.origin, writer.origin) || holds(writer.origin, other.origin)))
        continue;
      (error(other.operand->value.location)
       << "this argument reaches " << other.origin << ", which the same call can also write to")
              .note(writer.operand->value.location)
          << "the writable access is through this argument";
      return;
    }
  }
}

} // namespace fervor::sema
