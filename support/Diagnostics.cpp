#include "support/Diagnostics.h"

#include "llvm/Support/JSON.h"

namespace fervor {

using mlir::DiagnosticSeverity;
using Colors = llvm::raw_ostream::Colors;

struct DiagnosticPrinter::FixIt {
  mlir::FileLineColLoc position;
  unsigned length;
  StringRef replacement;
};

struct DiagnosticPrinter::Message {
  DiagnosticSeverity severity;
  std::string text;
  mlir::FileLineColLoc position;
  std::vector<FixIt> fixIts;
  std::vector<Message> notes;
};

void attachFixIt(mlir::InFlightDiagnostic &diagnostic, Location location, unsigned length,
                 StringRef replacement) {
  mlir::Diagnostic *underlying = diagnostic.getUnderlyingDiagnostic();
  if (!underlying)
    return;
  mlir::Builder builder(location.getContext());
  underlying->getMetadata().emplace_back(
      builder.getArrayAttr({mlir::LocationAttr(location), builder.getI64IntegerAttr(length),
                            builder.getStringAttr(replacement)}));
}

mlir::FileLineColLoc sourcePosition(Location location) {
  return location->findInstanceOf<mlir::FileLineColLoc>();
}

static StringRef spelling(DiagnosticSeverity severity) {
  if (severity == DiagnosticSeverity::Error)
    return "error";
  return severity == DiagnosticSeverity::Warning ? "warning" : "note";
}

static Colors colorOf(DiagnosticSeverity severity) {
  if (severity == DiagnosticSeverity::Error)
    return Colors::RED;
  return severity == DiagnosticSeverity::Warning ? Colors::MAGENTA : Colors::CYAN;
}

static void printPosition(llvm::raw_ostream &out, mlir::FileLineColLoc position) {
  if (!position) {
    out << "fervor";
    return;
  }
  out << position.getFilename().getValue();
  if (position.getLine() > 0)
    out << ':' << position.getLine() << ':' << position.getColumn();
}

DiagnosticPrinter::DiagnosticPrinter(MLIRContext *context, llvm::raw_ostream &out,
                                     DiagnosticOptions options)
    : out(out), options(std::move(options)),
      handler(context, [this](mlir::Diagnostic &diagnostic) { handle(diagnostic); }) {}

DiagnosticPrinter::Message DiagnosticPrinter::read(mlir::Diagnostic &diagnostic) {
  Message message{diagnostic.getSeverity(), diagnostic.str(),
                  sourcePosition(diagnostic.getLocation())};
  for (const mlir::DiagnosticArgument &argument : diagnostic.getMetadata()) {
    auto parts = cast<mlir::ArrayAttr>(argument.getAsAttribute());
    if (mlir::FileLineColLoc position = sourcePosition(cast<mlir::LocationAttr>(parts[0])))
      message.fixIts.push_back({position,
                                static_cast<unsigned>(cast<mlir::IntegerAttr>(parts[1]).getInt()),
                                cast<StringAttr>(parts[2])});
  }
  for (mlir::Diagnostic &note : diagnostic.getNotes())
    message.notes.push_back(read(note));
  return message;
}

/// An error in a precompiled package is shown at the innermost caller whose source is at hand.
void DiagnosticPrinter::moveToReadableSource(Message &message) {
  auto isReadable = [&](const Message &part) {
    return part.position && sources.line(part.position.getFilename(), part.position.getLine());
  };
  if (!message.position || isReadable(message))
    return;
  auto caller = llvm::find_if(message.notes, isReadable);
  if (caller == message.notes.end())
    return;
  mlir::FileLineColLoc origin = std::exchange(message.position, caller->position);
  message.notes.insert(message.notes.begin(),
                       {DiagnosticSeverity::Note, "it arises here, in a package", origin});
}

void DiagnosticPrinter::handle(mlir::Diagnostic &diagnostic) {
  Message message = read(diagnostic);
  moveToReadableSource(message);
  if (message.severity == DiagnosticSeverity::Warning) {
    if (options.disableWarnings)
      return;
    if (options.warningsAsErrors)
      message.severity = DiagnosticSeverity::Error;
  }

  // The notes are part of the key: two calls may each break the same constraint.
  std::string key;
  llvm::raw_string_ostream keyStream(key);
  auto addToKey = [&](const Message &part) {
    printPosition(keyStream, part.position);
    keyStream << ':' << part.text << '\n';
  };
  addToKey(message);
  llvm::for_each(message.notes, addToKey);
  if (!shown.insert(key).second)
    return;

  bool isError = message.severity == DiagnosticSeverity::Error;
  errorCount += isError;
  if (options.maxErrors == 0 || errorCount <= options.maxErrors) {
    print(message);
  } else if (isError && errorCount == options.maxErrors + 1) {
    print({DiagnosticSeverity::Error, "too many errors; --max-errors raises the limit of " +
                                          std::to_string(options.maxErrors)});
    if (options.onTooManyErrors)
      options.onTooManyErrors();
  }
}

void DiagnosticPrinter::print(const Message &message) {
  if (options.format == DiagnosticFormat::Json)
    printJson(message);
  else
    printText(message);
  out.flush();
}

void DiagnosticPrinter::printText(const Message &message) {
  out.changeColor(Colors::SAVEDCOLOR, /*Bold=*/true);
  printPosition(out, message.position);
  out << ": ";
  out.changeColor(colorOf(message.severity), /*Bold=*/true) << spelling(message.severity) << ": ";
  out.resetColor();
  if (message.severity != DiagnosticSeverity::Note)
    out.changeColor(Colors::SAVEDCOLOR, /*Bold=*/true);
  out << message.text;
  out.resetColor() << '\n';
  printExcerpt(message);

  const Message *previous = &message;
  for (const Message &note : message.notes) {
    if (note.position == previous->position) {
      printPosition(out, note.position);
      out << ": ";
      out.changeColor(colorOf(note.severity), /*Bold=*/true) << "note: ";
      out.resetColor() << note.text << '\n';
    } else {
      printText(note);
    }
    previous = &note;
  }
}

void DiagnosticPrinter::printExcerpt(const Message &message) {
  mlir::FileLineColLoc position = message.position;
  if (!position)
    return;
  std::optional<StringRef> line = sources.line(position.getFilename(), position.getLine());
  if (!line)
    return;
  auto fixIt = llvm::find_if(message.fixIts, [&](const FixIt &candidate) {
    return candidate.position == position && !candidate.replacement.contains('\n');
  });
  bool showsFixIt = fixIt != message.fixIts.end();
  Excerpt excerpt =
      Excerpt::of(*line, std::max(position.getColumn(), 1U) - 1, showsFixIt ? fixIt->length : 0);
  out << excerpt.text << '\n';
  out.indent(excerpt.markStart).changeColor(Colors::GREEN, /*Bold=*/true)
      << '^' << std::string(std::max(excerpt.markWidth, 1U) - 1, '~');
  out.resetColor() << '\n';
  if (showsFixIt && !fixIt->replacement.empty()) {
    out.indent(excerpt.markStart).changeColor(Colors::GREEN) << fixIt->replacement;
    out.resetColor() << '\n';
  }
}

void DiagnosticPrinter::printJson(const Message &message) {
  llvm::json::OStream json(out);
  auto writeText = [&](StringRef key, StringRef text) {
    json.attribute(key, llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text));
  };
  auto writePosition = [&](mlir::FileLineColLoc position) {
    writeText("file", position.getFilename());
    json.attribute("line", position.getLine());
    json.attribute("column", position.getColumn());
  };
  auto writeHeading = [&](const Message &part) {
    json.attribute("kind", spelling(part.severity));
    writeText("message", part.text);
    if (part.position)
      writePosition(part.position);
  };
  json.object([&] {
    writeHeading(message);
    json.attributeArray("fixits", [&] {
      for (const FixIt &fixIt : message.fixIts)
        json.object([&] {
          writePosition(fixIt.position);
          json.attribute("length", fixIt.length);
          writeText("replacement", fixIt.replacement);
        });
    });
    json.attributeArray("notes", [&] {
      for (const Message &note : message.notes)
        json.object([&] { writeHeading(note); });
    });
  });
  out << '\n';
}

} // namespace fervor
