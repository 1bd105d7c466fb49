#include "tools/test/Coverage.h"

#include "mlir/IR/Diagnostics.h"
#include "tools/common/ParsedText.h"
#include "tools/common/SourceFiles.h"
#include "tools/test/Counters.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"

#include <set>

namespace fervor::test {
namespace {

using namespace syntax;

/// The lines and the functions of a file that can run, whether or not a test instantiated them.
struct Runnable {
  struct Function {
    std::string name;
    unsigned line;
    /// It runs once in each call.
    unsigned firstStatement;
  };

  void addBlock(Block block, const std::string &scope, bool isInFunction);
  void addFunction(const Stmt &statement, const std::string &scope);

  std::set<unsigned> lines;
  std::vector<Function> functions;
  llvm::StringMap<unsigned> overloads;
};

bool runs(const Stmt &statement) {
  using enum StmtKind;
  if (statement.kind == Expression)
    return statement.exprs[0]->kind != ExprKind::Ellipsis;
  return !llvm::is_contained({Import, FromImport, Alias, Function, Case}, statement.kind) &&
         !(statement.kind == Assert && statement.comptime);
}

void Runnable::addFunction(const Stmt &statement, const std::string &scope) {
  std::string name = scope + statement.name.str();
  Block body = statement.function->body;
  if (const auto *first = llvm::find_if(body, [](const Stmt *each) { return runs(*each); });
      first != body.end()) {
    unsigned count = ++overloads[name];
    functions.push_back({count == 1 ? name : name + "#" + std::to_string(count),
                         statement.position.line, (*first)->position.line});
  }
  addBlock(body, name + ".", /*isInFunction=*/true);
}

void Runnable::addBlock(Block block, const std::string &scope, bool isInFunction) {
  for (const Stmt *statement : block) {
    if (isInFunction && runs(*statement))
      lines.insert(statement->position.line);
    if (statement->kind == StmtKind::Function)
      addFunction(*statement, scope);
    for (Block inner : statement->blocks)
      addBlock(inner, isInFunction ? scope : statement->name.str() + ".", isInFunction);
  }
}

} // namespace

llvm::Error Coverage::add(StringRef executable) {
  std::string places, counters;
  if (llvm::Error error =
          llvm::joinErrors(tools::readSourceFile(placesPath(executable)).moveInto(places),
                           tools::readSourceFile(countersPath(executable)).moveInto(counters)))
    return error;
  // A line with several statements has run as often as the busiest.
  std::map<std::pair<StringRef, unsigned>, uint64_t> busiest;
  StringRef rest = places;
  for (size_t offset = 0; !rest.empty() && offset < counters.size(); offset += sizeof(uint64_t)) {
    StringRef place;
    std::tie(place, rest) = rest.split('\0');
    unsigned line = 0;
    place.consumeInteger(10, line);
    uint64_t &count = busiest[{place.drop_front(), line}];
    count = std::max(count, llvm::support::endian::read64le(counters.data() + offset));
  }
  llvm::StringMap<llvm::SmallString<0>> absolute;
  for (auto [place, count] : busiest) {
    auto [entry, isNew] = absolute.try_emplace(place.first);
    if (std::error_code error =
            isNew ? llvm::sys::fs::real_path(place.first, entry->second) : std::error_code())
      return llvm::createFileError(place.first, error);
    counts[std::string(entry->second)][place.second] += count;
  }
  return llvm::Error::success();
}

std::string Coverage::tracefile() {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  mlir::ScopedDiagnosticHandler silence(&context, [](mlir::Diagnostic &) {});
  std::string text;
  llvm::raw_string_ostream out(text);
  for (auto &[path, hits] : counts) {
    std::string source = llvm::expectedToOptional(tools::readSourceFile(path)).value_or("");
    Runnable runnable;
    if (std::unique_ptr<tools::ParsedText> parsed = tools::ParsedText::parse(context, path, source))
      runnable.addBlock(parsed->module, "", /*isInFunction=*/false);
    // The format has no way to write a line break in a name.
    if (runnable.lines.empty() || StringRef(path).contains('\n'))
      continue;
    out << "TN:\nSF:" << path << '\n';
    size_t entered = 0, hit = 0;
    for (const Runnable::Function &function : runnable.functions)
      out << "FN:" << function.line << ',' << function.name << '\n';
    for (const Runnable::Function &function : runnable.functions) {
      out << "FNDA:" << hits[function.firstStatement] << ',' << function.name << '\n';
      entered += hits[function.firstStatement] != 0;
    }
    out << "FNF:" << runnable.functions.size() << "\nFNH:" << entered << '\n';
    for (unsigned line : runnable.lines) {
      out << "DA:" << line << ',' << hits[line] << '\n';
      hit += hits[line] != 0;
    }
    out << "LF:" << runnable.lines.size() << "\nLH:" << hit << "\nend_of_record\n";
    linesFound += runnable.lines.size();
    linesHit += hit;
  }
  return text;
}

} // namespace fervor::test
