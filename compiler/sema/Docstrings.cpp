// Warns where the sections of a function's docstring disagree with its signature.
#include "compiler/sema/Checker.h"

namespace fervor::sema {

void Checker::checkDocstring(const FunctionDecl &decl) {
  const syntax::Function &written = *decl.syntax->function;
  SmallVector<StringRef> lines;
  decl.syntax->docstring.split(lines, '\n');
  StringRef section;
  size_t sectionIndent = 0;
  size_t entryIndent = 0;
  for (StringRef line : lines) {
    StringRef text = line.trim();
    size_t indent = line.find_first_not_of(" \t");
    if (text.empty())
      continue;
    if (section.empty() || indent <= sectionIndent) {
      section = llvm::is_contained({"Args:", "Parameters:"}, text) ? text : "";
      sectionIndent = indent;
      entryIndent = 0;
      if (text == "Returns:" && decl.type.result().isNone())
        warning(decl.location) << "the docstring has 'Returns:', and the function has no result";
      if (text == "Raises:" && !written.raises)
        warning(decl.location) << "the docstring has 'Raises:', and the function does not raise";
      continue;
    }
    entryIndent = entryIndent ? entryIndent : indent;
    if (indent != entryIndent || !text.contains(':'))
      continue;
    StringRef name = text.split(':').first.trim("*` ");
    bool isArgument = section == "Args:";
    if (llvm::none_of(isArgument ? written.arguments : written.parameters,
                      [&](const syntax::Input &input) { return input.name == name; }))
      warning(decl.location) << "the docstring describes '" << name << "', which is not "
                             << (isArgument ? "an argument" : "a parameter") << " of the function";
  }
}

} // namespace fervor::sema
