#include "tools/test/Discovery.h"

#include "mlir/IR/Diagnostics.h"
#include "tools/common/ParsedText.h"
#include "tools/common/SourceFiles.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace fervor::test {

using namespace syntax;
namespace fs = llvm::sys::fs;

constexpr StringRef prefix = "test_";

static bool isTest(const Stmt &statement) {
  return statement.kind == StmtKind::Function && statement.name.starts_with(prefix);
}

static bool needsNothing(const Function &function) {
  auto hasDefault = [](const Input &input) { return input.defaultValue != nullptr; };
  return llvm::all_of(function.arguments, hasDefault) &&
         llvm::all_of(function.parameters, hasDefault);
}

/// Those that `main` itself, under no condition, passes to a suite's `skip[test]()`.
static llvm::StringSet<> skippedByMain(Block module) {
  llvm::StringSet<> names;
  for (const Stmt *function : module) {
    if (function->kind != StmtKind::Function || function->name != "main")
      continue;
    for (const Stmt *statement : function->function->body) {
      if (statement->kind != StmtKind::Expression || statement->exprs[0]->kind != ExprKind::Call)
        continue;
      const Expr &callee = *(*statement->exprs[0])[0];
      if (callee.kind == ExprKind::Subscript && callee.children.size() == 2 &&
          callee[0]->kind == ExprKind::Attribute && callee[0]->text == "skip")
        names.insert(callee[1]->text);
    }
  }
  return names;
}

static std::vector<Test> testsOf(Block module) {
  llvm::StringSet<> skipped = skippedByMain(module);
  llvm::MapVector<StringRef, Test> tests;
  for (const Stmt *statement :
       llvm::make_filter_range(module, [](const Stmt *each) { return isTest(*each); })) {
    Test test{statement->name.str(), statement->position.line, statement->function->raises};
    if (!needsNothing(*statement->function))
      test.result = {Outcome::Skipped, "it takes arguments or parameters"};
    else if (skipped.contains(test.name))
      test.result = {Outcome::Skipped, "'main' skips it"};
    // Of overloads, the one that needs nothing is the test.
    if (!tests.contains(statement->name) || needsNothing(*statement->function))
      tests[statement->name] = std::move(test);
  }
  auto found = llvm::make_second_range(tests);
  return {found.begin(), found.end()};
}

namespace {

struct Selection {
  std::string path;
  /// Whether an operand names the file itself, not a folder above it.
  bool isNamed = false;
  bool wantsAll = false;
  std::vector<std::string> names;
};

} // namespace

static llvm::Expected<std::vector<Selection>> select(ArrayRef<StringRef> operands) {
  std::vector<Selection> selections;
  std::map<fs::UniqueID, size_t> known;
  for (StringRef operand : operands) {
    auto [path, name] =
        fs::exists(operand) ? std::pair(operand, StringRef()) : operand.rsplit("::");
    llvm::Expected<std::vector<std::string>> files = tools::findSourceFiles(path);
    if (!files)
      return files.takeError();
    for (StringRef file : *files) {
      fs::UniqueID identity;
      if (std::error_code error = fs::getUniqueID(file, identity))
        return llvm::createFileError(file, error);
      auto [entry, isNew] = known.try_emplace(identity, selections.size());
      if (isNew)
        selections.push_back({llvm::sys::path::remove_leading_dotslash(file).str()});
      Selection &selection = selections[entry->second];
      selection.isNamed |= !fs::is_directory(path);
      selection.wantsAll |= name.empty();
      if (!name.empty())
        selection.names.push_back(name.str());
    }
  }
  return selections;
}

llvm::Expected<std::vector<TestFile>> discover(ArrayRef<StringRef> operands, const Filter &filter) {
  llvm::Expected<std::vector<Selection>> selections = select(operands);
  if (!selections)
    return selections.takeError();
  MLIRContext context(MLIRContext::Threading::DISABLED);
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  std::vector<TestFile> files;
  for (const Selection &selection : *selections) {
    llvm::Expected<std::string> text = tools::readSourceFile(selection.path);
    if (!text)
      return text.takeError();
    bool isForTests =
        selection.isNamed || llvm::sys::path::filename(selection.path).starts_with(prefix);
    if (!isForTests && !StringRef(*text).contains(prefix))
      continue;
    std::unique_ptr<tools::ParsedText> parsed =
        tools::ParsedText::parse(context, selection.path, *text);
    if (!parsed) {
      if (isForTests || StringRef(*text).contains("def test_"))
        files.push_back({selection.path});
      continue;
    }
    std::vector<Test> tests = testsOf(parsed->module);
    for (const std::string &name : selection.names)
      if (selection.isNamed &&
          llvm::none_of(tests, [&](const Test &test) { return test.name == name; }))
        return llvm::createStringError("'" + selection.path + "' has no test '" + name + "'");
    // In a library, `test_bit(x)` is just a function.
    if (!isForTests && llvm::all_of(tests, [](const Test &test) {
          return test.result.outcome == Outcome::Skipped;
        }))
      continue;
    std::erase_if(tests, [&](const Test &test) {
      return !(selection.wantsAll || llvm::is_contained(selection.names, test.name)) ||
             !filter.accepts((llvm::sys::path::filename(selection.path) + "::" + test.name).str());
    });
    if (!tests.empty())
      files.push_back({selection.path, std::move(tests)});
  }
  return files;
}

} // namespace fervor::test
