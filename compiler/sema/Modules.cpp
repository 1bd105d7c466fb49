// Finds modules on disk and in packages, and looks names up in them.
#include "compiler/sema/Checker.h"
#include "compiler/sema/Package.h"
#include "compiler/syntax/Parse.h"
#include "support/FileFacts.h"
#include "support/Timing.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::sema {

namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

constexpr llvm::StringLiteral sourceExtensions[] = {".mojo", ".🔥"};

static std::string joinPath(StringRef directory, const Twine &name) {
  llvm::SmallString<128> joined(directory);
  path::append(joined, name);
  return joined.str().str();
}

static std::string findSource(StringRef directory, StringRef stem) {
  for (StringRef extension : sourceExtensions)
    if (std::string file = joinPath(directory, stem + extension); FileFacts::isFile(file))
      return file;
  return {};
}

static void listModules(StringRef directory, std::vector<std::string> &names) {
  std::error_code fault;
  for (fs::directory_iterator entry(directory.empty() ? "." : directory, fault), end;
       entry != end && !fault; entry.increment(fault)) {
    StringRef name = path::filename(entry->path());
    if (name.starts_with(".") || path::stem(name) == "__init__")
      continue;
    if (llvm::is_contained(sourceExtensions, path::extension(name)))
      names.push_back(path::stem(name).str());
    else if (entry->type() == fs::file_type::directory_file && !name.contains('.'))
      names.push_back(name.str());
  }
}

ModuleDecl *Sema::makeModule(ModuleDecl *parent, StringRef name, StringRef file) {
  StringAttr fileName = file.empty() ? StringAttr() : text(file);
  auto *module = create<ModuleDecl>(fileName ? Location(mlir::FileLineColLoc::get(fileName, 1, 1))
                                             : mlir::UnknownLoc::get(context));
  module->name = text(name);
  module->symbol = parent ? text(parent->symbol.getValue() + "." + name) : module->name;
  module->parent = parent;
  module->module = module;
  module->file = fileName;
  module->signature = Step::Done;
  return module;
}

ModuleDecl *Sema::loadMainModule(StringRef file) {
  options.searchPaths.insert(options.searchPaths.begin(), path::parent_path(file).str());
  // The `$` keeps it apart from a package of the same name, which it may import.
  mainModule = makeModule(nullptr, ("$" + path::stem(file)).str(), file);
  // A package that is built as a library keeps its relative imports.
  mainModule->isPackage = path::stem(file) == "__init__";
  if (mainModule->isPackage)
    mainModule->directories.push_back(path::parent_path(file).str());
  return mainModule;
}

ModuleDecl *Sema::loadGeneratedModule(StringRef name, StringRef source) {
  std::string symbol = "$" + std::to_string(rootModules.size());
  mainModule = rootModules[symbol] = makeModule(nullptr, symbol, name);
  mainModule->generatedText = text(source);
  return mainModule;
}

ModuleDecl *Sema::loadSourcePackage(StringRef directory, StringRef name) {
  std::string file = findSource(directory, "__init__");
  if (file.empty()) {
    error(mlir::UnknownLoc::get(context))
        << "'" << directory << "' is not a package: it has no '__init__.mojo'";
    return nullptr;
  }
  ModuleDecl *package = makeModule(nullptr, name, file);
  package->isPackage = true;
  package->directories.push_back(directory.str());
  return rootModules[name] = package;
}

ModuleDecl *Sema::openPackage(StringRef file, StringRef name) {
  ModuleDecl *package = makeModule(nullptr, name, {});
  package->isPackage = true;
  package->names = Step::Failed;
  std::unique_ptr<PackageReader> reader = PackageReader::open(*this, file);
  if (reader && reader->root().getName() != name) {
    error(mlir::UnknownLoc::get(context))
        << "'" << file << "' holds the package " << reader->root().getNameAttr()
        << "; a package file cannot be renamed";
  } else if (reader) {
    package->names = Step::Pending;
    package->stored = reader->root();
    package->reader = packages.emplace_back(std::move(reader)).get();
  }
  return package;
}

ModuleDecl *Sema::searchDirectories(ModuleDecl *parent, ArrayRef<std::string> directories,
                                    StringRef name) {
  std::vector<std::string> plainDirectories;
  for (const std::string &directory : directories) {
    std::string folder = joinPath(directory, name);
    if (std::string file = findSource(folder, "__init__"); !file.empty()) {
      ModuleDecl *package = makeModule(parent, name, file);
      package->isPackage = true;
      package->directories.push_back(folder);
      return package;
    }
    if (!parent && FileFacts::isFile(folder + ".mojoc"))
      return openPackage(folder + ".mojoc", name);
    std::string file = findSource(directory, name);
    if (!file.empty() && !(mainModule && fs::equivalent(file, mainModule->file.getValue())))
      return makeModule(parent, name, file);
    if (FileFacts::isDirectory(folder))
      plainDirectories.push_back(folder);
  }
  if (plainDirectories.empty())
    return nullptr;
  ModuleDecl *space = makeModule(parent, name, {});
  space->isPackage = true;
  space->directories = std::move(plainDirectories);
  return space;
}

ModuleDecl *Sema::findSubmodule(ModuleDecl *parent, StringRef name) {
  if (parent && parent->reader) {
    declareMembers(parent);
    return parent->submodules.lookup(name);
  }
  llvm::StringMap<ModuleDecl *> &loaded = parent ? parent->submodules : rootModules;
  auto found = loaded.find(name);
  if (found != loaded.end())
    return found->second;
  return loaded[name] =
             searchDirectories(parent, parent ? parent->directories : options.searchPaths, name);
}

ModuleDecl *Sema::findRootModule(ModuleDecl *importer, StringRef name) {
  while (importer->parent)
    importer = cast<ModuleDecl>(importer->parent);
  if (!importer->isPrivateRoot)
    return findSubmodule(nullptr, name);
  // A user's `tensor.mojo` may itself import the library's `tensor`, so the library comes first.
  if (ModuleDecl *shared = findSubmodule(nullptr, name); shared && shared->stored)
    return shared;
  std::string package = joinPath(importer->directories.front(), name + ".mojoc");
  if (ModuleDecl *own = findSubmodule(importer, name); own || !FileFacts::isFile(package))
    return own;
  return loadKernelModule(package);
}

ModuleDecl *Sema::findModule(StringRef dotted) {
  ModuleDecl *module = nullptr;
  for (StringRef step : llvm::split(dotted, '.')) {
    module = findSubmodule(module, step);
    if (!module)
      break;
  }
  return module;
}

std::vector<std::string> Sema::submoduleNames(ModuleDecl *module) {
  std::vector<std::string> names;
  for (const std::string &directory : module ? module->directories : options.searchPaths)
    listModules(directory, names);
  if (module && module->reader)
    for (StringRef name : module->submodules.keys())
      names.push_back(name.str());
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}

std::optional<syntax::Block> Sema::parseFile(ModuleDecl *module) {
  TimeScope time("parsing and checking");
  auto source = module->generatedText ? llvm::MemoryBuffer::getMemBuffer(module->generatedText)
                                      : llvm::MemoryBuffer::getFile(module->file.getValue());
  if (!source) {
    error(mlir::UnknownLoc::get(context))
        << "cannot read " << module->file << ": " << source.getError().message();
    return std::nullopt;
  }
  StringRef content = sources.emplace_back(std::move(*source))->getBuffer();
  if (!module->generatedText) {
    filesRead.push_back(module->file.str());
    FileFacts::noteContent(module->file, content);
  }
  FailureOr<syntax::Block> tree =
      syntax::parseModule(module->file, content, syntaxArena, module->legacy, options.syntaxLimits);
  errorCount += failed(tree);
  return tree;
}

ModuleDecl *Sema::resolveModulePath(ImportDecl *import, StringRef written) {
  StringRef rest = written.ltrim('.');
  size_t dots = written.size() - rest.size();
  ModuleDecl *module = nullptr;
  if (dots > 0) {
    ScopeDecl *base = import->module->isPackage ? import->module : import->module->parent;
    for (; base && dots > 1; --dots)
      base = base->parent;
    if (!base) {
      error(import->location) << "the relative import '" << written << "' leads out of any package";
      return nullptr;
    }
    module = cast<ModuleDecl>(base);
  }
  while (!rest.empty()) {
    auto [step, tail] = rest.split('.');
    ModuleDecl *next = module ? findSubmodule(module, step) : findRootModule(import->module, step);
    if (!module && (!next || (!next->file && !next->stored && !next->isStandard())))
      if (ModuleDecl *standard = findModule(("std." + step).str());
          standard && (!next || !findModule(written))) {
        if (const Stmt *statement = import->syntax) {
          import->module->legacy.report(
              statement->kind == StmtKind::Import ? import->location
                                                  : locate(import->module, statement->position),
              "import without std", "the standard library is now spelt 'std." + step + "'",
              step.size(), ("std." + step).str());
        }
        next = standard;
      }
    if (!next && module && module->names == Step::Failed)
      return nullptr;
    if (!next) {
      Report report = error(import->location);
      if (!module && import->module == mainModule &&
          path::stem(mainModule->file.getValue()) == step) {
        report << "a module cannot import itself";
        return nullptr;
      }
      report << "cannot find the module '" << written << "'";
      if (module)
        report << ": " << module->symbol << " has no '" << step << "'";
      report.suggest(mlir::UnknownLoc::get(context), step, submoduleNames(module));
      return nullptr;
    }
    module = next;
    rest = tail;
  }
  return module;
}

ArrayRef<Decl *> Sema::resolveImport(ImportDecl *import) {
  // An import that meets itself finds nothing there, and so goes on to a submodule or an error.
  if (import->signature == Step::Running)
    return {};
  (void)runStep(import, import->signature, [&] {
    if (!import->alsoLoads.empty()) {
      ScopeDecl *leaf = resolveModulePath(import, import->alsoLoads);
      if (!leaf)
        return;
      for (; leaf; leaf = leaf->parent)
        import->module->importedSubmodules.insert(leaf);
    }
    ModuleDecl *module = resolveModulePath(import, import->path);
    if (!module)
      return;
    if (import->member.empty() || import->member == "*") {
      import->targets.push_back(module);
      return;
    }
    bool broken = false;
    import->targets = lookupInModule(module, import->member, broken);
    if (!import->targets.empty() || broken)
      return;
    if (ModuleDecl *submodule = findSubmodule(module, import->member)) {
      import->targets.push_back(submodule);
      return;
    }
    if (module->isStandard() && isCompilerAlias(import->member))
      return;
    std::vector<std::string> names = submoduleNames(module);
    collectNames(module, names);
    (error(import->location) << "the module " << module->symbol << " has no '" << import->member
                             << "'")
        .suggest(import->location, import->member, names);
  });
  return import->targets;
}

DeclList Sema::lookupInModule(ModuleDecl *module, StringRef name, bool &broken) {
  DeclList found;
  for (Decl *decl : DeclList(members(module, name))) {
    auto *import = dyn_cast<ImportDecl>(decl);
    if (!import) {
      found.push_back(decl);
      continue;
    }
    // An overload set does not grow across modules. `checkOverloads` reports the attempt.
    if (ArrayRef<Decl *> targets = resolveImport(import); found.empty())
      found = DeclList(targets);
    broken |= import->targets.empty() && import->signature != Step::Running;
  }
  broken |= module->names == Step::Failed;
  if (!found.empty() || broken || name.starts_with("_"))
    return found;
  // Wildcards may form a cycle.
  if (!wildcardSearches.insert({module, text(name)}).second)
    return found;
  for (ImportDecl *wildcard : llvm::reverse(module->wildcards)) {
    ArrayRef<Decl *> source = resolveImport(wildcard);
    broken |= source.empty() && wildcard->signature != Step::Running;
    if (!source.empty())
      found = lookupInModule(cast<ModuleDecl>(source[0]), name, broken);
    if (!found.empty())
      break;
  }
  wildcardSearches.erase({module, text(name)});
  return found;
}

DeclList Sema::lookupGlobal(ModuleDecl *module, StringRef name, bool &broken) {
  DeclList found = lookupInModule(module, name, broken);
  if (found.empty() && prelude)
    found = lookupInModule(prelude, name, broken);
  // `import a.b` also binds `b`, if nothing else has that name.
  for (size_t i = 0; found.empty() && i < module->ordered.size(); ++i)
    if (auto *import = dyn_cast<ImportDecl>(module->ordered[i]))
      if (StringRef(import->alsoLoads).rsplit('.').second == name && !resolveImport(import).empty())
        found.push_back(resolveModulePath(import, import->alsoLoads));
  return found;
}

void Sema::collectNames(ModuleDecl *module, std::vector<std::string> &names) {
  declareMembers(module);
  for (StringRef name : module->members.keys())
    names.push_back(name.str());
}

Decl *Sema::findSymbol(StringAttr symbol) {
  auto whole = [&](Decl *decl) {
    if (decl && decl->stored && isa<FunctionDecl>(decl))
      (void)resolveSignature(decl);
    return decl;
  };
  if (Decl *decl = symbols.lookup(symbol))
    return whole(decl);
  StringRef path = symbol.getValue();
  size_t end = path.find("::");
  ScopeDecl *scope = findModule(path.take_front(end));
  while (scope && end != StringRef::npos) {
    declareMembers(scope);
    end = path.find("::", end + 2);
    scope = dyn_cast_or_null<ScopeDecl>(symbols.lookup(text(path.take_front(end))));
  }
  return whole(symbols.lookup(symbol));
}

} // namespace fervor::sema
