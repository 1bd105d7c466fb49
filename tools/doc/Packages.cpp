#include "tools/doc/Packages.h"

#include "tools/common/SourceFiles.h"
#include "tools/doc/Declarations.h"
#include "tools/doc/Inheritance.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::doc {
namespace {

namespace json = llvm::json;
namespace paths = llvm::sys::path;
using tools::ParsedText;

std::string nameOf(StringRef path) {
  StringRef name = paths::stem(path);
  return json::isUTF8(name) ? name.str() : json::fixUTF8(name);
}

class Reader {
public:
  Reader(MLIRContext &context, std::vector<std::string> searchPaths, bool warnsOfMissing)
      : context(context), inheritance(std::move(searchPaths)), warnsOfMissing(warnsOfMissing) {}

  json::Object readModule(StringRef path, bool isPublic) {
    llvm::Expected<std::string> content = tools::readSourceFile(path);
    if (!content) {
      report(content.takeError());
      return {};
    }
    std::unique_ptr<ParsedText> parsed = ParsedText::parse(context, path, *content);
    if (!parsed)
      return {};
    json::Object module = describeModule(
        *parsed, nameOf(path), [&](syntax::Position position, StringRef kind, StringRef name) {
          if (warnsOfMissing && isPublic)
            mlir::emitWarning(
                mlir::FileLineColLoc::get(&context, path, position.line, position.column),
                "the public " + kind + " '" + name + "' has no docstring");
        });
    inheritance.addTo(module, path, *content);
    if (paths::stem(path) == "__init__" && isPublic)
      for (const syntax::Stmt *statement : parsed->module)
        if (statement->kind == syntax::StmtKind::FromImport)
          adoptPrivateExports(*statement, paths::parent_path(path), module);
    return module;
  }

  json::Object readPackage(StringRef folder, std::string name) {
    json::Array modules, packages;
    json::Object package{
        {"kind", "package"}, {"name", std::move(name)}, {"summary", ""}, {"description", ""}};
    llvm::Expected<std::vector<std::string>> entries = tools::listFolder(folder);
    if (!entries) {
      report(entries.takeError());
      return {};
    }
    for (const std::string &entry : *entries) {
      if (isPrivate(paths::stem(entry)))
        continue;
      if (tools::isRealFolder(entry)) {
        json::Object inner = readPackage(entry, nameOf(entry));
        if (!inner.empty() &&
            inner.getArray("modules")->size() + inner.getArray("packages")->size())
          packages.push_back(std::move(inner));
      } else if (tools::hasMojoExtension(entry) && llvm::sys::fs::is_regular_file(entry)) {
        json::Object module = readModule(entry, /*isPublic=*/true);
        if (paths::stem(entry) == "__init__")
          for (StringRef key : {"summary", "description"})
            package[key] = module[key];
        modules.push_back(std::move(module));
      }
    }
    package["modules"] = std::move(modules);
    package["packages"] = std::move(packages);
    return package;
  }

private:
  void report(llvm::Error error) {
    mlir::emitError(mlir::UnknownLoc::get(&context), llvm::toString(std::move(error)));
  }

  /// What a package exports from a private module has no other place in the reference.
  void adoptPrivateExports(const syntax::Stmt &import, StringRef folder, json::Object &package) {
    StringRef dotted = import.name;
    if (!dotted.consume_front(".") || dotted.starts_with(".") ||
        llvm::none_of(llvm::split(dotted, '.'), isPrivate))
      return;
    llvm::SmallString<256> stem(folder);
    for (StringRef step : llvm::split(dotted, '.'))
      paths::append(stem, step);
    std::string file = tools::findPackageFile(stem).value_or((stem + ".mojo").str());
    if (!llvm::sys::fs::is_regular_file(file))
      return;
    json::Object source = readModule(file, /*isPublic=*/false);
    for (StringRef list : memberLists)
      if (const json::Array *members = source.getArray(list))
        for (const json::Value &member : *members)
          for (const syntax::ImportedName &name : import.imports)
            if (name.name == "*" || member.getAsObject()->getString("name") == name.name) {
              json::Object copy = *member.getAsObject();
              if (!name.alias.empty())
                copy["name"] = name.alias.str();
              if (!isPrivate(name.alias))
                package.getArray(list)->push_back(std::move(copy));
            }
  }

  MLIRContext &context;
  Inheritance inheritance;
  bool warnsOfMissing;
};

} // namespace

json::Object describePath(MLIRContext &context, StringRef path,
                          std::vector<std::string> searchPaths, bool warnsOfMissing) {
  Reader reader(context, std::move(searchPaths), warnsOfMissing);
  if (!llvm::sys::fs::is_directory(path))
    return reader.readModule(path, /*isPublic=*/true);
  llvm::SmallString<256> absolute(path);
  llvm::sys::fs::make_absolute(absolute);
  paths::remove_dots(absolute, /*remove_dot_dot=*/true);
  return reader.readPackage(path, nameOf(absolute));
}

} // namespace fervor::doc
