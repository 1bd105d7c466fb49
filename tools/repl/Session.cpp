#include "tools/repl/Session.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/codegen/Jit.h"
#include "compiler/codegen/NativeTarget.h"
#include "compiler/dialects/pop/POP.h"
#include "compiler/driver/Stages.h"
#include "compiler/opt/Simplify.h"
#include "compiler/sema/Checker.h"
#include "compiler/syntax/Parse.h"
#include "tools/common/SourceFiles.h"
#include "tools/repl/Reader.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::repl {

using namespace sema;

static ProgramOptions optionsFor(const driver::Invocation &invocation, StringRef libraryDirectory) {
  ProgramOptions options = driver::frontEndOptions({"."}, /*verify=*/false);
  llvm::append_range(options.searchPaths, invocation.searchPaths);
  options.searchPaths.push_back(libraryDirectory.str());
  return options;
}

Session::Session(MLIRContext &context, driver::Invocation invocation, std::string libraryDirectory,
                 Checkpoints &checkpoints)
    : context(context), invocation(std::move(invocation)),
      libraryDirectory(std::move(libraryDirectory)), checkpoints(checkpoints),
      handler(&context, [this](mlir::Diagnostic &diagnostic) { printDiagnostic(diagnostic); }),
      sema(&context, optionsFor(this->invocation, this->libraryDirectory)) {
  sema.observer = this;
}

LogicalResult Session::start() {
  Location nowhere = mlir::UnknownLoc::get(&context);
  llvm::Expected<Target> target = codegen::nativeTarget({});
  if (!target)
    return mlir::emitError(nowhere, llvm::toString(target.takeError()));
  invocation.elaboration.target = invocation.codegen.target = *target;
  invocation.elaboration.onDeviceKernel = [this, nowhere](Param, uint64_t) {
    mlir::emitError(nowhere,
                    "the REPL cannot launch GPU kernels; put them in a file, and run that");
    return sema.text("kernel");
  };
  if (succeeded(sema.loadLibrary(nowhere)))
    sema.checkWhole(helpers = sema.loadGeneratedModule("<repl>", helperSource));
  return failure(hadError);
}

/// An entry is no file, so the usual printer could not quote it.
void Session::printDiagnostic(mlir::Diagnostic &diagnostic) {
  using mlir::DiagnosticSeverity;
  if (isQuiet)
    return;
  DiagnosticSeverity severity = diagnostic.getSeverity();
  hadError |= severity == DiagnosticSeverity::Error;
  // A wrapper moves every new variable, trivial or not.
  if (severity == DiagnosticSeverity::Warning &&
      (invocation.diagnostics.disableWarnings ||
       StringRef(diagnostic.str()).starts_with("'^' does nothing")))
    return;
  llvm::raw_ostream &out = llvm::errs();
  mlir::FileLineColLoc position = sourcePosition(diagnostic.getLocation());
  std::optional<StringRef> line;
  if (position) {
    StringRef file = position.getFilename();
    if (file == "<repl>" && severity == DiagnosticSeverity::Note)
      return;
    out << file << ':' << position.getLine() << ':' << position.getColumn() << ": ";
    SmallVector<StringRef> lines;
    entries.lookup(file).split(lines, '\n');
    line = entries.contains(file) && position.getLine() - 1 < lines.size()
               ? lines[position.getLine() - 1]
               : sources.line(file, position.getLine());
  }
  using Colors = llvm::raw_ostream::Colors;
  auto [color, word] = severity == DiagnosticSeverity::Error ? std::pair(Colors::RED, "error: ")
                       : severity == DiagnosticSeverity::Warning
                           ? std::pair(Colors::MAGENTA, "warning: ")
                           : std::pair(Colors::CYAN, "note: ");
  out.changeColor(color, /*Bold=*/true) << word;
  out.resetColor() << diagnostic.str() << '\n';
  if (line) {
    Excerpt excerpt = Excerpt::of(*line, std::max(position.getColumn(), 1U) - 1, 0);
    (out << excerpt.text << '\n').indent(excerpt.markStart) << "^\n";
  }
  for (mlir::Diagnostic &note : diagnostic.getNotes())
    printDiagnostic(note);
}

std::optional<syntax::Block> Session::parse(ModuleDecl &module) {
  if (entries.contains(module.file))
    return tree;
  StringRef text = module.generatedText ? module.generatedText.getValue() : "";
  if (!module.generatedText) {
    llvm::Expected<std::string> read = tools::readSourceFile(module.file);
    if (!read) {
      sema.error(mlir::UnknownLoc::get(&context)) << llvm::toString(read.takeError());
      return std::nullopt;
    }
    text = StringRef(*read).copy(arena);
  }
  return syntax::parseModule(module.file, text, arena, module.legacy, {});
}

void Session::enter(StringRef entry) {
  StringAttr file = sema.text("<entry " + Twine(entries.size() + 1) + ">");
  StringRef text = entries[file] = entry.copy(arena);
  syntax::LegacyReporter legacy;
  FailureOr<syntax::Block> statements = isDeclaration(text)
                                            ? syntax::parseModule(file, text, arena, legacy, {})
                                            : parseStatements(file, text, arena);
  hadError = false;
  for (const Stmt *statement : statements.value_or(syntax::Block()))
    if (!perform(file, *statement))
      break;
}

ModuleDecl *Session::openModule(StringAttr file, const Stmt *statement) {
  tree = ArrayRef(statement).copy(arena);
  ModuleDecl *module = sema.loadGeneratedModule(file, {});
  sema.declareMembers(module);
  if (declarations) {
    for (const auto &entry : declarations->members)
      if (!entry.first().starts_with("$"))
        module->members.try_emplace(entry.first(), entry.second);
    module->wildcards.insert(module->wildcards.begin(), declarations->wildcards.begin(),
                             declarations->wildcards.end());
    module->importedSubmodules = declarations->importedSubmodules;
  }
  return module;
}

/// A function takes the place of an earlier one only if no call could tell them apart.
void Session::keepOverloads(ModuleDecl *module, StringRef name) {
  auto *latest = dyn_cast<FunctionDecl>(module->members[name].front());
  if (!latest || !declarations || failed(sema.resolveSignature(latest)))
    return;
  for (Decl *decl : declarations->members.lookup(name))
    if (auto *earlier = dyn_cast<FunctionDecl>(decl);
        earlier && overloadKey(sema, *earlier) != overloadKey(sema, *latest))
      module->members[name].push_back(earlier);
}

LogicalResult Session::declare(StringAttr file, const Stmt &statement) {
  ModuleDecl *module = openModule(file, &statement);
  SmallVector<StringRef> names;
  for (Decl *decl : module->ordered)
    names.push_back(decl->name);
  if (statement.kind == StmtKind::Function)
    keepOverloads(module, statement.name);
  sema.checkWhole(module);
  for (StringRef name : names)
    variables.erase(name.str());
  declarations = module;
  return failure(hadError || sema.errorCount > 0);
}

void Session::evaluated(Checker &checker, const Expr &expr, const Value &value) {
  if (auto entry = found.find(&expr); entry != found.end() && value.hasType())
    entry->second = {value.type, value.inMemory() && checker.isMutable(value)};
  if (expr.kind == ExprKind::Transfer && expr[0]->kind == ExprKind::Name && !value) {
    StringRef name = expr[0]->text;
    auto variable = variables.find(name);
    if (variable != variables.end() && !variable->second.isReference &&
        findLocal(checker, name) == outermost.lookup(name))
      transferred.push_back(name);
  }
  // A type or a function has nothing to run, and cannot be passed to `print`.
  bool isType = value.is(Form::Constant) && value.type.isBound();
  if (&expr == shown && (isType || value.is(Form::Function) || value.is(Form::Module))) {
    llvm::outs() << (isType ? sema.describe(value.constant) : checker.describe(value)) << '\n';
    checkpoints.rollBack();
  }
}

/// Whether a type names the origin of a local. A function's type names only its own arguments.
static bool refersToLocal(Param type) {
  if (!type || !type.has(Param::HasReference) || type.is(ParamKind::FunctionType))
    return false;
  return type.is(ParamKind::Reference) || llvm::any_of(type.operands(), refersToLocal);
}

SmallVector<StringRef> Session::findConsumed(StringAttr file, const Stmt &statement) {
  Wrapper trial(arena, statement, variables, {});
  transferred.clear();
  if (trial.mayConsume) {
    llvm::SaveAndRestore quiet(isQuiet, true);
    llvm::SaveAndRestore errors(sema.errorCount);
    check(file, trial);
  }
  return transferred;
}

Param Session::check(StringAttr file, Wrapper &wrapper) {
  ModuleDecl *module = openModule(file, wrapper.function);
  for (Decl *helper : helpers->ordered)
    if (isa<FunctionDecl>(helper))
      module->members[("$" + helper->name.getValue().drop_front()).str()] = DeclList(helper);
  for (StringRef name : wrapper.used) {
    auto *alias = sema.create<AliasDecl>(module->location);
    alias->module = module;
    alias->value = types.lookup(name);
    alias->signature = Step::Done;
    sema.adopt(module, alias, typeAlias(name));
  }
  {
    // Here, `x = 1` is a good way to declare a variable. Each older spelling is reported only once.
    llvm::SaveAndRestore quiet(isQuiet, true);
    module->legacy.report(module->location, "implicit declaration", "", {});
  }
  found.clear();
  outermost.clear();
  shown = wrapper.shown;
  for (const Wrapper::Result &result : llvm::make_second_range(wrapper.results))
    found[result.name] = {};
  sema.checkWhole(module);
  if (hadError || sema.errorCount > 0)
    return {};
  for (auto &[name, result] : wrapper.results) {
    auto [type, isMutable] = found.lookup(result.name);
    result.variable.isMutable = isMutable;
    if (refersToLocal(type))
      sema.error(sema.locate(module, result.name->position))
          << "'" << name << "' cannot be kept: its type " << type
          << " refers to a value that ends with this statement; give that value a variable first";
  }
  module->members["main"] = module->members.lookup(wrapperName);
  return hadError ? Param() : Checker(sema, module, module).entryPoint();
}

/// Each statement is a program of its own, which would otherwise start with all its globals zeroed.
void Session::shareGlobals(mlir::ModuleOp module) {
  for (auto global : module.getOps<kgen::GlobalOp>())
    if (global.getSymName().starts_with("variable.") && !globals.contains(global.getSymName())) {
      size_t size = std::max<size_t>(global.getSize(), 1);
      globals[global.getSymName()] =
          std::memset(arena.Allocate(size, global.getAlignment()), 0, size);
    }
  module.walk([&](kgen::AddressOfOp op) {
    void *storage = globals.lookup(op.getSymbol());
    if (!storage)
      return;
    mlir::OpBuilder builder(op);
    StringRef bytes(reinterpret_cast<const char *>(&storage), sizeof storage);
    mlir::Value address = pop::ConstantOp::create(
        builder, op.getLoc(), kgen::SimdType::get(&context, 1, kgen::DType::Index),
        builder.getStringAttr(bytes));
    op.replaceAllUsesWith(
        pop::IndexToPointerOp::create(builder, op.getLoc(), op.getType(), address).getResult());
    op.erase();
  });
}

FailureOr<int> Session::run(Param entryPoint) {
  mlir::OwningOpRef<mlir::ModuleOp> module = elaborate::elaborate(
      elaborate::Root{entryPoint, sema.text("main")}, sema.params, invocation.elaboration);
  if (!module || hadError)
    return failure();
  shareGlobals(*module);
  opt::simplifyModule(*module, invocation.codegen.optimizationLevel);
  llvm::SmallString<0> object;
  if (failed(codegen::generateCode(*module, invocation.codegen, codegen::CodeKind::Object, object)))
    return failure();
  llvm::Expected<codegen::MainFunction> main =
      codegen::loadProgram(object.str(), {.triple = invocation.codegen.target.triple,
                                          .builtinsPath = libraryDirectory + "/libbuiltins.a",
                                          .linkerArguments = invocation.linkerArguments});
  if (!main)
    return mlir::emitError(module->getLoc(), llvm::toString(main.takeError()));
  static char name[] = "repl";
  static char *arguments[] = {name, nullptr};
  checkpoints.startRunning();
  return (*main)(1, arguments);
}

bool Session::perform(StringAttr file, const Stmt &statement) {
  if (!checkpoints.take())
    return false;
  using enum StmtKind;
  if (llvm::is_contained({Import, FromImport, Alias, Function, Struct, Trait, Extension},
                         statement.kind)) {
    if (failed(declare(file, statement)))
      checkpoints.rollBack();
    checkpoints.commit();
    return true;
  }
  Wrapper wrapper(arena, statement, variables, findConsumed(file, statement));
  Param entryPoint = check(file, wrapper);
  FailureOr<int> status = entryPoint ? run(entryPoint) : FailureOr<int>();
  if (failed(status))
    checkpoints.rollBack();
  std::fflush(nullptr);
  for (StringRef name : wrapper.consumed)
    variables.erase(name.str());
  for (const auto &[name, result] : wrapper.results)
    if (result.variable.address != 0) {
      variables[name.str()] = result.variable;
      types[name] = found.lookup(result.name).first;
    }
  checkpoints.commit();
  return status == 0;
}

void Session::printVariables() {
  for (const auto &[name, variable] : variables)
    llvm::outs() << (variable.isReference ? "ref " : "var ") << name << ": "
                 << sema.describe(types.lookup(name)) << '\n';
}

} // namespace fervor::repl
