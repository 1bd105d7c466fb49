#include "tools/lsp/Diagnose.h"

#include "compiler/ownership/Ownership.h"
#include "support/Diagnostics.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

namespace fervor::lsp {
namespace {

using namespace sema;
using mlir::FileLineColLoc;

constexpr size_t maxDiagnostics = 500;

/// Turns the compiler's diagnostics into the protocol's.
class Collector {
public:
  explicit Collector(Analysis &analysis) : analysis(analysis), layout(analysis.layout) {}

  void add(mlir::Diagnostic &diagnostic);

  json::Array diagnostics, actions;
  /// Those that were left out count too.
  size_t count = 0;
  llvm::StringSet<> warnings;

private:
  bool isHere(FileLineColLoc position) const {
    return position && analysis.sourcePath(position.getFilename()) == analysis.path;
  }
  static Range rangeIn(const Layout &layout, FileLineColLoc position);
  Range anchorOf(mlir::Diagnostic &diagnostic) const;
  void relate(json::Array &related, FileLineColLoc position, StringRef message);
  void addFix(const json::Object &diagnostic, const Twine &title, json::Array edits);
  void addFixIts(mlir::Diagnostic &diagnostic, const json::Object &shown);
  void addImportFix(StringRef message, const json::Object &shown);

  Analysis &analysis;
  const Layout &layout;
  llvm::StringSet<> seen;
};

Range Collector::rangeIn(const Layout &layout, FileLineColLoc position) {
  size_t offset = layout.text.offsetOf(position.getLine(), position.getColumn());
  const Token &token = layout.tokens[layout.tokenFrom(offset)];
  return layout.text.rangeOf(offset, token.begin == offset ? token.end : offset);
}

/// Where to show a fault of another file: at a note in this one, or else at the likeliest import.
Range Collector::anchorOf(mlir::Diagnostic &diagnostic) const {
  for (mlir::Diagnostic &note : diagnostic.getNotes())
    if (FileLineColLoc position = sourcePosition(note.getLocation()); isHere(position))
      return rangeIn(layout, position);
  FileLineColLoc position = sourcePosition(diagnostic.getLocation());
  StringRef file = position ? position.getFilename().getValue() : "";
  for (; !file.empty(); file = llvm::sys::path::parent_path(file))
    for (const Line &line : layout.lines)
      if (llvm::is_contained({Tok::From, Tok::Import}, layout.tokens[line.first].kind) &&
          mentions(layout.between(line.first, line.end), llvm::sys::path::stem(file)))
        return layout.rangeOf(line.first, line.end);
  return {};
}

void Collector::relate(json::Array &related, FileLineColLoc position, StringRef message) {
  const Layout *source = analysis.layoutOf(position.getFilename());
  std::string uri =
      analysis.environment.workspace.uriOf(analysis.sourcePath(position.getFilename()));
  related.push_back(
      json::Object{{"location", json::Object{{"uri", uri}, {"range", rangeIn(*source, position)}}},
                   {"message", validText(message)}});
}

void Collector::add(mlir::Diagnostic &diagnostic) {
  ++count;
  bool isError = diagnostic.getSeverity() == mlir::DiagnosticSeverity::Error;
  FileLineColLoc position = sourcePosition(diagnostic.getLocation());
  bool isLocal = isHere(position);
  std::string message = diagnostic.str();
  if (!isLocal && !isError)
    return;
  if (!isError)
    warnings.insert(validText(message));
  Range range = isLocal ? rangeIn(layout, position) : anchorOf(diagnostic);
  if (diagnostics.size() == maxDiagnostics ||
      !seen.insert(llvm::formatv("{0} {1}", range, message).str()).second)
    return;

  json::Array related;
  auto isAtHand = [&](FileLineColLoc each) {
    return each && analysis.layoutOf(each.getFilename());
  };
  if (!isLocal && isAtHand(position))
    relate(related, position, message);
  if (!isLocal && position)
    message = llvm::formatv("in {0}:{1}: {2}", llvm::sys::path::filename(position.getFilename()),
                            position.getLine(), message);
  for (mlir::Diagnostic &note : diagnostic.getNotes()) {
    if (FileLineColLoc place = sourcePosition(note.getLocation()); isAtHand(place))
      relate(related, place, note.str());
    else
      message += "\n" + note.str();
  }
  json::Object shown{{"range", range},
                     {"severity", isError ? 1 : 2},
                     {"source", "fervor"},
                     {"message", validText(message)}};
  if (!related.empty())
    shown["relatedInformation"] = std::move(related);
  if (isLocal) {
    addFixIts(diagnostic, shown);
    addImportFix(diagnostic.str(), shown);
  }
  diagnostics.push_back(std::move(shown));
}

void Collector::addFix(const json::Object &diagnostic, const Twine &title, json::Array edits) {
  std::string uri = analysis.environment.workspace.uriOf(analysis.path);
  actions.push_back(
      json::Object{{"title", validText(title.str())},
                   {"kind", "quickfix"},
                   {"isPreferred", true},
                   {"diagnostics", json::Array{json::Object(diagnostic)}},
                   {"edit", json::Object{{"changes", json::Object{{uri, std::move(edits)}}}}}});
}

void Collector::addFixIts(mlir::Diagnostic &diagnostic, const json::Object &shown) {
  json::Array edits;
  std::string title;
  for (const mlir::DiagnosticArgument &argument : diagnostic.getMetadata()) {
    auto parts = cast<mlir::ArrayAttr>(argument.getAsAttribute());
    FileLineColLoc position = sourcePosition(cast<mlir::LocationAttr>(parts[0]));
    if (!isHere(position))
      return;
    size_t begin = layout.text.offsetOf(position.getLine(), position.getColumn());
    StringRef older =
        layout.text.content().substr(begin, cast<mlir::IntegerAttr>(parts[1]).getInt());
    StringRef newer = cast<StringAttr>(parts[2]);
    edits.push_back(llvm::lsp::TextEdit{layout.text.rangeOf(older), validText(newer)});
    title = older.empty()   ? ("Insert '" + newer.trim() + "'").str()
            : newer.empty() ? ("Remove '" + older.trim() + "'").str()
                            : ("Change '" + older.trim() + "' to '" + newer.trim() + "'").str();
  }
  if (edits.size() > 1 || StringRef(title).contains('\n'))
    title = "Fix: " + diagnostic.str();
  if (!edits.empty())
    addFix(shown, title, std::move(edits));
}

void Collector::addImportFix(StringRef message, const json::Object &shown) {
  StringRef statement = message.rsplit("; add '").second;
  if (!statement.consume_back("'") ||
      !(statement.starts_with("from ") || statement.starts_with("import ")))
    return;
  // It goes after the docstring and the imports at the top.
  auto isPreamble = [&](const Line &line) {
    return llvm::is_contained({Tok::String, Tok::From, Tok::Import},
                              layout.tokens[line.first].kind);
  };
  ArrayRef<Line> preamble = ArrayRef(layout.lines).take_while(isPreamble);
  size_t offset = 0;
  if (!preamble.empty())
    offset = layout.text.offsetOf(
        Position(layout.text.positionOf(layout.tokens[preamble.back().end - 1].end).line + 1, 0));
  StringRef lineEnd = layout.text.content().contains("\r\n") ? "\r\n" : "\n";
  addFix(shown, "Add '" + statement + "'",
         json::Array{llvm::lsp::TextEdit{layout.text.rangeOf(offset, offset),
                                         validText((statement + lineEnd).str())}});
}

class Check final : public Analysis {
public:
  Check(Environment &environment, StringRef path, const CheckRecord &earlier)
      : Analysis(environment, path, environment.workspace.documents.find(path)->second.text,
                 Mode::AsWritten),
        earlier(earlier), collector(*this) {}

  json::Value run();

private:
  /// Nothing if an imported file has changed.
  std::optional<std::vector<std::string>> readImports() const;
  bool wantsBody(FunctionDecl &function) override;
  void checkBody(FunctionDecl &function, const Declaration &declaration);

  const CheckRecord &earlier;
  Collector collector;
  std::optional<CleanBodies> clean;
  SmallVector<std::pair<FunctionDecl *, const Declaration *>> skipped;
  /// The last function that passed every stage.
  StringAttr lastPassed;
};

std::optional<std::vector<std::string>> Check::readImports() const {
  std::vector<std::string> sources;
  for (const auto &[file, hash] : earlier.imports) {
    std::optional<std::string> source = llvm::expectedToOptional(environment.workspace.read(file));
    if (!source || llvm::xxh3_64bits(*source) != hash)
      return std::nullopt;
    sources.push_back(std::move(*source));
  }
  return sources;
}

bool Check::wantsBody(FunctionDecl &function) {
  const Declaration *declaration = declarationOf(function);
  if (!declaration || function.body != Step::Pending)
    return true;
  if (clean->isStillClean(*declaration))
    skipped.emplace_back(&function, declaration);
  else
    checkBody(function, *declaration);
  return false;
}

/// A body may also fail in silence, on a fault that another was the first to meet.
void Check::checkBody(FunctionDecl &function, const Declaration &declaration) {
  size_t before = collector.count;
  (void)sema.resolveBody(&function);
  if (collector.count == before && lastPassed == function.symbol)
    clean->markClean(declaration);
}

json::Value Check::run() {
  mlir::ScopedDiagnosticHandler handler(
      &environment.context, [&](mlir::Diagnostic &diagnostic) { collector.add(diagnostic); });
  sema.options.lower = [&](lit::FnOp function, kgen::Params &params) {
    if (succeeded(ownership::resolveOwnership(function, params)))
      lastPassed = function.getSymbolAttr();
    return kgen::GeneratorOp();
  };
  std::optional<std::vector<std::string>> imports = readImports();
  if (imports)
    clean.emplace(layout, earlier, *imports);
  else
    clean.emplace(layout, CheckRecord(), ArrayRef<std::string>());
  bool isLoaded = load();
  if (isLoaded)
    sema.checkWhole(module);

  // An older spelling is reported once in a file, so mending one may uncover the next.
  bool hasLostWarning = llvm::any_of(earlier.warnings, [&](const std::string &warning) {
    return !collector.warnings.contains(warning);
  });
  for (auto [function, declaration] : skipped)
    hasLostWarning ? checkBody(*function, *declaration) : clean->markClean(*declaration);

  CheckRecord &record = clean->record;
  if (!skipped.empty())
    record.imports = earlier.imports;
  for (const auto &entry : texts)
    if (entry.first() != path)
      record.imports[entry.first().str()] = llvm::xxh3_64bits(entry.second.whole());
  for (StringRef warning : collector.warnings.keys())
    record.warnings.push_back(warning.str());
  json::Object result{{"diagnostics", std::move(collector.diagnostics)},
                      {"actions", std::move(collector.actions)}};
  if (isLoaded && module->names == Step::Done)
    result["record"] = record;
  return result;
}

} // namespace

json::Value diagnose(Environment &environment, StringRef path, const CheckRecord &earlier) {
  return Check(environment, path, earlier).run();
}

} // namespace fervor::lsp
