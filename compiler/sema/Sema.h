// Owns a program's declarations, and resolves each step of each one on demand.
#pragma once

#include "compiler/sema/Decl.h"
#include "compiler/sema/Known.h"
#include "compiler/sema/Observer.h"
#include "compiler/sema/Program.h"
#include "compiler/sema/Report.h"
#include "llvm/Support/MemoryBuffer.h"

namespace fervor::sema {

/// How deeply the resolution of one declaration may wait on that of others.
constexpr unsigned maxResolutionDepth = 5000;

enum class LiteralKind : uint8_t { None, Int, Float, String };

class Sema final : public kgen::Declarations {
public:
  Sema(MLIRContext *context, ProgramOptions options);
  ~Sema() override;

  MLIRContext *const context;
  ProgramOptions options;
  kgen::Params params;
  mlir::OwningOpRef<mlir::ModuleOp> litFunctions;
  mlir::OwningOpRef<mlir::ModuleOp> generators;
  ModuleDecl *mainModule = nullptr;
  Observer *observer = nullptr;
  unsigned errorCount = 0;
  /// The source files, and the folders and packages of kernels.
  std::vector<std::string> filesRead;

  Report error(Location location);
  Report warning(Location location);
  StringAttr text(const Twine &value) const { return params.text(value); }
  Location locate(const ModuleDecl *module, syntax::Position position) const;

  // Modules.cpp
  ModuleDecl *loadMainModule(StringRef path);
  ModuleDecl *loadGeneratedModule(StringRef name, StringRef source);
  ModuleDecl *loadSourcePackage(StringRef directory, StringRef name);
  /// Finds a module by its absolute dotted name, reporting nothing if there is none.
  ModuleDecl *findModule(StringRef path);
  ModuleDecl *findSubmodule(ModuleDecl *parent, StringRef name);
  std::vector<std::string> submoduleNames(ModuleDecl *module);
  ArrayRef<Decl *> resolveImport(ImportDecl *import);
  /// What `name` means in a module, imports followed. `failed` tells a broken import from none.
  DeclList lookupInModule(ModuleDecl *module, StringRef name, bool &failed);
  DeclList lookupGlobal(ModuleDecl *module, StringRef name, bool &failed);
  void collectNames(ModuleDecl *module, std::vector<std::string> &names);
  Decl *findSymbol(StringAttr symbol);

  // Kernels.cpp
  ModuleDecl *loadKernelModule(StringRef path);
  /// Checks the module and those below it.
  void collectKernels(ModuleDecl *module, std::vector<RegisteredKernel> &kernels);

  // Declare.cpp
  template <typename T>
  T *create(Location location) {
    return static_cast<T *>(decls.emplace_back(std::make_unique<T>(location)).get());
  }
  /// Names a declaration, gives it its symbol, and makes it a member of `parent`.
  void adopt(ScopeDecl *parent, Decl *decl, StringRef name, StringAttr symbol = {});
  void declareMembers(ScopeDecl *scope);
  ArrayRef<Decl *> members(ScopeDecl *scope, StringRef name);
  SmallVector<ImportDecl *> importsOf(const Stmt &statement, ModuleDecl *module);

  // Resolve.cpp
  LogicalResult resolveSignature(Decl *decl);
  LogicalResult resolveFields(StructDecl *decl);
  LogicalResult resolveConformances(StructDecl *decl);
  LogicalResult resolveBody(FunctionDecl *decl);
  Param resolveFolded(FunctionDecl *decl);
  /// Takes an emitted function through the later stages.
  void finishFunction(FunctionDecl *decl, lit::FnOp function, bool hadError);
  void checkWhole(Decl *decl);

  // Library.cpp: the types and constants that the compiler makes itself.
  /// Fails, with an error, unless every known declaration can be found.
  LogicalResult loadLibrary(Location location);
  DeclList knownDecls(Known which);
  StructDecl *knownStruct(Known which);
  Param knownTrait(Known which);
  Param knownType(Known which, ArrayRef<Param> bindings = {});
  bool isKnown(Param type, Known which);
  Param wrap(Known wrapper, Param raw) { return params.aggregate(knownType(wrapper), raw); }
  /// The raw value inside a `Bool`, an `Int` or any other struct around one scalar.
  Param unwrap(Param value);
  Param scalarType(kgen::DType dtype);
  Param intType();
  Param intConstant(Param rawIndex) { return params.aggregate(intType(), rawIndex); }
  Param literal(Param raw);
  LiteralKind literalKind(Param type);
  Param originType(Param rawMutable);
  Param originType(bool isMutable) { return originType(params.boolean(isMutable)); }
  Param mutabilityOf(Param origin) { return unwrap(origin.type().operand(0)); }
  Param castOrigin(Param origin, Param rawMutable);
  Param fixedOrigin(kgen::OriginClass originClass, bool isMutable);
  Param unionOf(ArrayRef<Param> origins);
  Param reference(const Twine &id, Param type);
  /// The type of any compile-time value. That of a type, a trait or a generic alias is `AnyType`.
  Param typeOf(Param value);

  // Conformance.cpp
  StructDecl *structOf(Param type);
  TraitDecl *traitOf(Param trait);
  kgen::Substitution bindingsOf(Param structType);
  ArrayRef<Param> lineageOf(const Param &trait);
  /// ": reason", if the struct says why it may lack the trait; else nothing.
  std::string whyNot(Param type, Param trait);
  void checkConformances(StructDecl *decl);
  /// The struct's own copy initializer, move initializer or destructor.
  FunctionDecl *lifecycleFunction(StructDecl *decl, kgen::Lifecycle operation);

  ArrayRef<kgen::Field> fields(Param type) override;
  Param minimumAlignment(Param type) override;
  bool isRegisterStruct(StringAttr symbol) override;
  kgen::LifecycleMember lifecycle(Param type, kgen::Lifecycle operation) override;
  Param lifecycleTrait(kgen::Lifecycle operation) override;
  StringRef linearMessage(Param type) override;
  Param conformance(Param type, Param trait) override;
  bool refines(Param trait, Param parent) override;
  Param resolve(Param projection) override;
  kgen::GeneratorOp generator(StringAttr symbol) override;
  std::string describe(Param value) override;

  /// Extensions wait here until a struct's members are next needed.
  void applyExtensions();
  SmallVector<ModuleDecl *> unappliedExtensions;
  SmallVector<std::pair<ModuleDecl *, StructDecl *>> extended;

private:
  LogicalResult runStep(Decl *decl, Step &step, function_ref<void()> work);
  ModuleDecl *makeModule(ModuleDecl *parent, StringRef name, StringRef file);
  ModuleDecl *openPackage(StringRef file, StringRef name);
  std::optional<RegisteredKernel> describeKernel(StructDecl *decl);
  ModuleDecl *findRootModule(ModuleDecl *importer, StringRef name);
  ModuleDecl *searchDirectories(ModuleDecl *parent, ArrayRef<std::string> directories,
                                StringRef name);
  ModuleDecl *resolveModulePath(ImportDecl *import, StringRef path);
  std::optional<syntax::Block> parseFile(ModuleDecl *module);
  void declareStatement(ScopeDecl *scope, ModuleDecl *module, const Stmt &statement);
  void checkOverloads(ScopeDecl *scope);
  Param structConformance(StructDecl *decl, Param trait);
  Param impliedConformance(StructDecl *decl, Param trait);
  Param witnessOf(StructDecl *decl, FunctionDecl *requirement);

  llvm::BumpPtrAllocator syntaxArena;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> sources;
  std::vector<std::unique_ptr<PackageReader>> packages;
  std::vector<std::unique_ptr<Decl>> decls;
  llvm::StringMap<ModuleDecl *> rootModules;
  DenseMap<StringAttr, Decl *> symbols;
  DenseSet<std::pair<ModuleDecl *, StringAttr>> wildcardSearches;
  DeclList known[std::size(knownNames)];
  ModuleDecl *prelude = nullptr;
  unsigned resolutionDepth = 0;

  Param cachedIntType;
  DenseMap<Param, ArrayRef<kgen::Field>> fieldCache;
  DenseMap<StringAttr, bool> registerCache;
  DenseMap<std::pair<Param, Param>, Param> conformanceCache;
  DenseMap<std::pair<StructDecl *, StringAttr>, Param> witnessCache;
  DenseMap<Param, Param> projectionCache;
};

} // namespace fervor::sema
