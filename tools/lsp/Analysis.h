// Runs the front end over one file of the workspace.
#pragma once

#include "compiler/sema/Sema.h"
#include "tools/lsp/Layout.h"
#include "tools/lsp/Workspace.h"

namespace fervor::lsp {

/// The server makes this once. Each job gets a copy of it in a process of its own, and uses that
/// copy for one `Analysis`.
struct Environment {
  /// Reads and checks what nearly every file needs of `std`.
  void warmUp();
  /// A front end that has seen no code of the user's.
  sema::Sema &frontEnd(std::vector<std::string> searchPaths);

  Workspace workspace;
  MLIRContext context{MLIRContext::Threading::DISABLED};

private:
  std::unique_ptr<sema::Sema> warm, cold;
};

class Analysis : public sema::Observer {
public:
  enum class Mode : uint8_t {
    AsWritten,
    /// Each file is made to parse first, and no diagnostic is shown.
    Repaired,
  };

  /// `source` takes the place of the file's own text.
  Analysis(Environment &environment, StringRef path, std::string source, Mode mode);

  /// False if `std` cannot be found.
  bool load();
  bool hasErrors() const { return sawError; }
  /// The layout of a module's or a declaration's file, if that is at hand.
  const Layout *layoutOf(StringRef file);
  /// The path that `layoutOf` read for the file.
  std::string sourcePath(StringRef file) const;
  /// The file that `part` points into, or nothing.
  StringRef fileHolding(StringRef part) const;
  /// The declaration of a function of this file.
  const Declaration *declarationOf(const sema::FunctionDecl &function) const;

  Environment &environment;
  const std::string path;
  /// By path, each file that has been parsed.
  llvm::StringMap<Text> texts;
  const Layout layout;
  sema::Sema &sema;
  sema::ModuleDecl *module = nullptr;

protected:
  std::optional<syntax::Block> parse(sema::ModuleDecl &parsed) override;

private:
  const Text &addText(StringRef file, std::string source, Mode mode);

  Mode mode;
  bool sawError = false;
  mlir::ScopedDiagnosticHandler silence;
  llvm::BumpPtrAllocator arena;
  llvm::StringMap<Text> readOnlyTexts;
  llvm::StringMap<std::unique_ptr<Layout>> layouts;
};

} // namespace fervor::lsp
