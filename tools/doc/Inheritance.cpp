#include "tools/doc/Inheritance.h"

#include "compiler/dialects/Dialects.h"
#include "compiler/driver/Stages.h"
#include "compiler/sema/Checker.h"
#include "tools/common/ModulePlace.h"
#include "tools/doc/Declarations.h"

namespace fervor::doc {

namespace json = llvm::json;
using namespace sema;

/// Whether the struct has no method of its own, or of a more refined trait, in this one's place.
static bool inherits(Sema &sema, StructDecl &structure, FunctionDecl &method) {
  if (failed(sema.resolveSignature(&method)) || method.is(FunctionDecl::Requirement))
    return false;
  Param witness = Checker(sema, structure.module, &structure).findWitness(structure, method);
  if (witness && witness.is(ParamKind::Lambda))
    witness = witness.operand(1);
  return witness && witness.is(ParamKind::Function) && witness.text() == method.symbol;
}

static json::Array inheritedMethodsOf(Sema &sema, StructDecl &structure) {
  json::Array methods;
  if (failed(sema.resolveSignature(&structure)) || failed(sema.resolveConformances(&structure)))
    return methods;
  for (Conformance entry : llvm::to_vector(structure.conformances)) {
    TraitDecl *trait = sema.traitOf(entry.trait);
    if (!trait || entry.condition == sema.params.boolean(false))
      continue;
    sema.declareMembers(trait);
    llvm::SetVector<StringRef> names;
    for (Decl *member : trait->ordered)
      if (auto *method = dyn_cast<FunctionDecl>(member);
          method && !isPrivate(method->name) && !(method->syntax && isHidden(*method->syntax)) &&
          inherits(sema, structure, *method))
        names.insert(method->name);
    for (StringRef name : names)
      methods.push_back(json::Object{{"name", name.str()}, {"trait", trait->name.str()}});
  }
  return methods;
}

Inheritance::Inheritance(std::vector<std::string> searchPaths)
    : searchPaths(std::move(searchPaths)) {
  loadDialects(context);
  context.getDiagEngine().registerHandler([](mlir::Diagnostic &) {});
}

void Inheritance::addTo(json::Object &module, StringRef path, StringRef text) {
  json::Array &structs = *module.getArray("structs");
  if (structs.empty())
    return;
  tools::ModulePlace place(path);
  FrontEnd &frontEnd = frontEnds[place.packageFolder];
  if (!frontEnd.package) {
    frontEnd.sema = std::make_unique<Sema>(
        &context, driver::frontEndOptions(place.searchPaths(searchPaths), /*verify=*/false));
    frontEnd.package = place.loadPackage(*frontEnd.sema);
  }
  Sema &sema = *frontEnd.sema;
  ModuleDecl *source = place.loadModule(sema, frontEnd.package);
  // The standard input cannot be read again.
  if (path == "-")
    source->generatedText = sema.text(text);
  bool isLoaded = succeeded(sema.loadLibrary(source->location));
  for (json::Value &item : structs) {
    json::Object &described = *item.getAsObject();
    ArrayRef<Decl *> found = sema.members(source, described.getString("name").value_or(""));
    auto *structure = isLoaded && !found.empty() ? dyn_cast<StructDecl>(found.front()) : nullptr;
    described["inheritedMethods"] =
        structure ? inheritedMethodsOf(sema, *structure) : json::Array();
  }
}

} // namespace fervor::doc
