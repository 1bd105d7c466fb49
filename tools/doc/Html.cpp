#include "tools/doc/Html.h"

#include "tools/doc/Declarations.h"
#include "tools/doc/Markdown.h"

namespace fervor::doc {
namespace {

using llvm::json::Object;

constexpr StringRef styleSheet = R"(:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
code, pre { font: 0.92em ui-monospace, monospace; }
pre { background: #8882; padding: 0.6rem 0.8rem; border-radius: 4px; white-space: pre-wrap; }
h2 { border-bottom: 1px solid #8886; }
h5 { font-size: 1em; margin: 0.8rem 0 0.2rem; }
section section { margin-left: 1.5rem; }
td { padding: 0.1rem 1.5rem 0.1rem 0; vertical-align: top; }
.deprecated { border-left: 4px solid #d80; padding-left: 0.6rem; }
)";

StringRef textOf(const Object &item, StringRef key) { return item.getString(key).value_or(""); }

SmallVector<const Object *> itemsOf(const Object &owner, StringRef key) {
  SmallVector<const Object *> items;
  if (const llvm::json::Array *list = owner.getArray(key))
    for (const llvm::json::Value &item : *list)
      items.push_back(item.getAsObject());
  return items;
}

std::string escapeAddress(StringRef text) {
  std::string escaped;
  for (char c : text)
    escaped +=
        llvm::isAlnum(c) || c == '_' || c == '.' ? std::string(1, c) : "%" + llvm::toHex({&c, 1});
  return escaped;
}

std::string labelled(StringRef label, const std::string &html) {
  return html.empty() ? "" : ("<h5>" + label + "</h5>\n" + html).str();
}

std::string renderInputs(const Object &item, StringRef key) {
  std::string rows;
  for (const Object *input : itemsOf(item, key))
    if (!textOf(*input, "description").empty())
      rows += "<li><code>" + escapeHtml(textOf(*input, "name")) +
              "</code>: " + renderInline(textOf(*input, "description")) + "</li>\n";
  return rows.empty() ? "" : "<ul>\n" + rows + "</ul>\n";
}

std::string renderDocstring(const Object &item) {
  const Object *returns = item.getObject("returns");
  return renderBlocks(textOf(item, "summary")) + renderBlocks(textOf(item, "description")) +
         labelled("Parameters", renderInputs(item, "parameters")) +
         labelled("Args", renderInputs(item, "args")) +
         labelled("Returns", returns ? renderBlocks(textOf(*returns, "doc")) : "") +
         labelled("Raises", renderBlocks(textOf(item, "raisesDoc"))) +
         labelled("Constraints", renderBlocks(textOf(item, "constraints")));
}

std::string renderInherited(const Object &item) {
  llvm::MapVector<StringRef, std::string> byTrait;
  for (const Object *method : itemsOf(item, "inheritedMethods")) {
    std::string &names = byTrait[textOf(*method, "trait")];
    names +=
        (names.empty() ? "<code>" : ", <code>") + escapeHtml(textOf(*method, "name")) + "</code>";
  }
  std::string html;
  for (const auto &[trait, names] : byTrait)
    html += "<p>From <code>" + escapeHtml(trait) + "</code>: " + names + "</p>\n";
  return labelled("Inherited methods", html);
}

std::string renderDeclaration(const Object &item) {
  StringRef value = textOf(item, "value"), deprecation = textOf(item, "deprecated");
  std::string html = "<pre><code>" + escapeHtml(textOf(item, "signature")) +
                     (value.empty() ? "" : " = " + escapeHtml(value)) + "</code></pre>\n";
  if (!deprecation.empty())
    html += "<p class=\"deprecated\">Deprecated: " + escapeHtml(deprecation) + "</p>\n";
  return html + renderDocstring(item) + renderInherited(item);
}

/// A line of links, and then the members themselves. `scope` is empty, or ends with a dot.
std::string renderMembers(const Object &owner, const std::string &scope) {
  std::string links, html, heading = scope.empty() ? "h3>" : "h4>";
  for (StringRef list : memberLists) {
    if (scope.empty() && !itemsOf(owner, list).empty())
      html += "<h2>" + list.take_front().upper() + list.drop_front().str() + "</h2>\n";
    for (const Object *member : itemsOf(owner, list)) {
      std::string name = escapeHtml(textOf(*member, "name"));
      std::string path = scope + textOf(*member, "name").str();
      links += "<a href=\"#" + escapeAddress(path) + "\">" + name + "</a>\n";
      html +=
          "<section id=\"" + escapeHtml(path) + "\">\n<" + heading + name + "</" + heading + "\n";
      for (const Object *overload : itemsOf(*member, "overloads"))
        html += renderDeclaration(*overload);
      if (list != "functions")
        html += renderDeclaration(*member) + renderMembers(*member, path + ".");
      html += "</section>\n";
    }
  }
  return links.empty() ? "" : "<nav>\n" + links + "</nav>\n" + html;
}

std::string fileName(ArrayRef<StringRef> path) {
  return path.size() == 1 ? "index.html" : llvm::join(path, ".") + ".html";
}

std::string linkTo(ArrayRef<StringRef> path) {
  return "<a href=\"" + escapeAddress(fileName(path)) + "\">" + escapeHtml(path.back()) + "</a>";
}

void addPages(const Object &unit, SmallVector<StringRef> path, std::vector<HtmlFile> &files) {
  std::string title;
  for (size_t length = 1; length < path.size(); ++length)
    title += linkTo(ArrayRef(path).take_front(length)) + ".";
  std::string body = renderDocstring(unit), members = renderMembers(unit, "");
  for (auto [list, heading] :
       {std::pair("packages", "Packages"), std::pair("modules", "Modules")}) {
    std::string rows;
    for (const Object *inner : itemsOf(unit, list)) {
      if (textOf(*inner, "name") == "__init__") {
        members = renderMembers(*inner, "");
        continue;
      }
      path.push_back(textOf(*inner, "name"));
      rows += "<tr><td>" + linkTo(path) + "</td><td>" + renderInline(textOf(*inner, "summary")) +
              "</td></tr>\n";
      addPages(*inner, path, files);
      path.pop_back();
    }
    if (!rows.empty())
      body += "<h2>" + std::string(heading) + "</h2>\n<table>\n" + rows + "</table>\n";
  }
  files.push_back({fileName(path), "<!doctype html>\n<meta charset=\"utf-8\">\n"
                                   "<meta name=\"viewport\" content=\"width=device-width\">\n"
                                   "<link rel=\"stylesheet\" href=\"style.css\">\n<title>" +
                                       escapeHtml(llvm::join(path, ".")) + "</title>\n<h1>" +
                                       title + escapeHtml(path.back()) + "</h1>\n" + body +
                                       members});
}

} // namespace

std::vector<HtmlFile> renderSite(const Object &root) {
  std::vector<HtmlFile> files{{"style.css", styleSheet.str()}};
  addPages(root, {textOf(root, "name")}, files);
  return files;
}

} // namespace fervor::doc
