#include "tools/lsp/Analysis.h"

#include "compiler/dialects/Dialects.h"
#include "compiler/syntax/Parse.h"
#include "tools/common/SourceFiles.h"
#include "tools/lsp/Repair.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::lsp {

namespace fs = llvm::sys::fs;
namespace paths = llvm::sys::path;
using namespace sema;

/// Checking this fills the caches that ordinary code leans on.
constexpr StringRef commonCode = R"(
from std.testing import assert_equal, assert_true
@fieldwise_init
struct Item(Copyable, Writable):
    var name: String
    var weights: List[Float64]
def use(items: List[Item], text: String) raises -> Optional[Int]:
    var counts = Dict[String, Int]()
    for i in range(len(items)):
        counts[items[i].name] = Int(items[i].weights[0] * 2.0) + i
    for item in items:
        if not item.name == text and counts[text] < 2:
            raise Error(t"{item}")
    assert_equal(String(1), text + "x")
    assert_true(text.byte_length() > 0)
    print(text, 1, 1.5, True, (1, 2)[0])
    return None
)";

static std::unique_ptr<Sema> makeFrontEnd(MLIRContext &context, std::vector<std::string> paths) {
  auto discard = [](lit::FnOp, kgen::Params &) { return kgen::GeneratorOp(); };
  return std::make_unique<Sema>(&context, ProgramOptions{std::move(paths), discard});
}

static void readAhead(Sema &sema, Decl *decl) {
  if (auto *import = dyn_cast<ImportDecl>(decl)) {
    for (Decl *target : sema.resolveImport(import))
      readAhead(sema, target);
    return;
  }
  (void)sema.resolveSignature(decl);
  if (isa<StructDecl, TraitDecl>(decl)) {
    sema.declareMembers(cast<ScopeDecl>(decl));
    for (Decl *member : cast<ScopeDecl>(decl)->ordered)
      (void)sema.resolveSignature(member);
  }
}

static void declareAll(Sema &sema, ModuleDecl *module) {
  sema.declareMembers(module);
  for (ModuleDecl *submodule : llvm::make_second_range(module->submodules))
    declareAll(sema, submodule);
}

void Environment::warmUp() {
  loadDialects(context);
  context.printOpOnDiagnostic(false);
  bool isDamaged = false;
  mlir::ScopedDiagnosticHandler handler(&context, [&](mlir::Diagnostic &diagnostic) {
    isDamaged |= diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
  });
  warm = makeFrontEnd(context, {workspace.libraryDirectory});
  if (succeeded(warm->loadLibrary(mlir::UnknownLoc::get(&context)))) {
    declareAll(*warm, warm->findModule("std"));
    for (Decl *decl : warm->findModule(preludeModule)->ordered)
      readAhead(*warm, decl);
    warm->checkWhole(warm->loadGeneratedModule("common", commonCode));
    warm->mainModule = nullptr;
  }
  // Each job then meets the fault for itself, and reports it.
  if (isDamaged)
    warm.reset();
}

Sema &Environment::frontEnd(std::vector<std::string> searchPaths) {
  auto library = llvm::find(searchPaths, workspace.libraryDirectory);
  bool hasOwnLibrary = std::any_of(searchPaths.begin(), library, [](const std::string &folder) {
    return fs::exists(folder + "/std/__init__.mojo") || fs::exists(folder + "/std.mojoc");
  });
  if (!warm || hasOwnLibrary)
    return *(cold = makeFrontEnd(context, std::move(searchPaths)));
  warm->options.searchPaths = std::move(searchPaths);
  return *warm;
}

/// The folder that holds the outermost package around a file, or else the file's own folder.
static StringRef rootOf(const Layout &layout, StringRef file) {
  StringRef folder = paths::parent_path(file);
  bool hasMain = llvm::any_of(layout.declarations, [&](const Declaration &each) {
    return layout.tokens[each.name].text == "main";
  });
  bool importsRelatively = llvm::any_of(layout.lines, [&](const Line &line) {
    return layout.tokens[line.first].kind == Tok::From &&
           layout.tokens[line.first + 1].text.starts_with(".");
  });
  if (hasMain && !importsRelatively)
    return folder;
  while (paths::has_parent_path(folder) && tools::findPackageFile(folder))
    folder = paths::parent_path(folder);
  return folder;
}

static Sema &frontEndFor(Environment &environment, const Layout &layout, StringRef file) {
  std::vector<std::string> searchPaths{rootOf(layout, file).str()};
  llvm::append_range(searchPaths, environment.workspace.searchPaths());
  return environment.frontEnd(std::move(searchPaths));
}

Analysis::Analysis(Environment &environment, StringRef path, std::string source, Mode mode)
    : environment(environment), path(path),
      layout(environment.context, addText(path, std::move(source), mode)),
      sema(frontEndFor(environment, layout, path)), mode(mode),
      silence(&environment.context, [this](mlir::Diagnostic &diagnostic) {
        sawError |= diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
      }) {
  sema.observer = this;
}

const Text &Analysis::addText(StringRef file, std::string source, Mode mode) {
  if (mode == Mode::Repaired)
    source = repair(environment.context, std::move(source));
  return texts.try_emplace(file, std::move(source)).first->second;
}

bool Analysis::load() {
  StringRef relative = StringRef(path).drop_front(sema.options.searchPaths[0].size()).ltrim('/');
  if (relative.contains('/')) {
    for (StringRef step : llvm::split(paths::parent_path(relative), '/'))
      if (!(module = sema.findSubmodule(module, step)))
        break;
    if (module && paths::stem(path) != "__init__")
      module = sema.findSubmodule(module, paths::stem(path));
  }
  if (!module || !module->file || canonicalPath(module->file) != path)
    module = sema.loadMainModule(path);
  return succeeded(sema.loadLibrary(module->location));
}

std::optional<syntax::Block> Analysis::parse(ModuleDecl &parsed) {
  std::string file = canonicalPath(parsed.file);
  if (!texts.contains(file)) {
    llvm::Expected<std::string> source = environment.workspace.read(file);
    if (!source) {
      sema.error(parsed.location) << "cannot read " << parsed.file << ": "
                                  << llvm::toString(source.takeError());
      return std::nullopt;
    }
    addText(file, std::move(*source), mode);
  }
  return syntax::parseModule(parsed.file, texts.at(file).whole(), arena, parsed.legacy, {});
}

std::string Analysis::sourcePath(StringRef file) const {
  if (paths::is_absolute(file))
    return canonicalPath(file);
  // A package names its files from where it was precompiled.
  std::vector<std::string> folders{environment.workspace.librarySources()};
  llvm::append_range(folders, sema.options.searchPaths);
  for (const std::string &folder : folders)
    if (fs::is_regular_file(folder + "/" + file))
      return canonicalPath((folder + "/" + file).str());
  return {};
}

const Layout *Analysis::layoutOf(StringRef file) {
  auto [entry, isNew] = layouts.try_emplace(file);
  if (!isNew)
    return entry->second.get();
  std::string source = sourcePath(file);
  const Text *text = nullptr;
  if (auto parsed = texts.find(source); parsed != texts.end())
    text = &parsed->second;
  else if (auto read = llvm::expectedToOptional(environment.workspace.read(source)))
    text = &readOnlyTexts.try_emplace(source, std::move(*read)).first->second;
  if (text)
    entry->second = std::make_unique<Layout>(environment.context, *text);
  return entry->second.get();
}

StringRef Analysis::fileHolding(StringRef part) const {
  for (const auto &entry : texts)
    if (entry.second.holds(part))
      return entry.first();
  return {};
}

const Declaration *Analysis::declarationOf(const FunctionDecl &function) const {
  if (!function.syntax || function.module != module)
    return nullptr;
  return layout.declaredAt(layout.tokenFrom(function.syntax->position));
}

} // namespace fervor::lsp
