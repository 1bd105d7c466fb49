#include "tools/doc/Declarations.h"

#include "tools/doc/Docstring.h"

namespace fervor::doc {
namespace {

using namespace syntax;
namespace json = llvm::json;

const Expr *findDecorator(const Stmt &declaration, StringRef name) {
  for (const Expr *decorator : declaration.decorators)
    if ((decorator->kind == ExprKind::Call ? (*decorator)[0] : decorator)->isName(name))
      return decorator;
  return nullptr;
}

std::string deprecationOf(const Stmt &declaration) {
  const Expr *decorator = findDecorator(declaration, "deprecated");
  if (!decorator)
    return "";
  const Expr &reason = decorator->children.size() > 1 ? *(*decorator)[1] : *decorator;
  if (reason.kind == ExprKind::Keyword && reason.text == "use")
    return ("use '" + reason[0]->text + "'").str();
  const Expr &message = reason.kind == ExprKind::Keyword ? *reason[0] : reason;
  return message.kind == ExprKind::String ? message.text.str() : "deprecated";
}

/// Types and values are quoted from the tokens, since the tree keeps no parentheses or spellings.
class Describer {
public:
  Describer(const tools::ParsedText &parsed, MissingDocstring onMissing)
      : parsed(parsed), onMissing(onMissing) {}

  void addMembers(Block block, json::Object &owner) const {
    llvm::MapVector<StringRef, json::Array> overloads;
    for (const Stmt *member : block) {
      bool isField = member->kind == StmtKind::Assign;
      StringRef name = isField ? (*member->exprs[2])[0]->text : member->name;
      if (isPrivate(name) || isHidden(*member))
        continue;
      if (isField)
        owner.getArray("fields")->push_back(describeField(*member, name));
      else if (member->kind == StmtKind::Alias)
        owner.getArray("aliases")->push_back(describeAlias(*member));
      else if (member->kind == StmtKind::Struct)
        owner.getArray("structs")->push_back(describeType(*member, "struct"));
      else if (member->kind == StmtKind::Trait)
        owner.getArray("traits")->push_back(describeType(*member, "trait"));
      else if (member->kind == StmtKind::Function)
        overloads[name].push_back(describeFunction(*member));
    }
    for (auto &[name, list] : overloads)
      owner.getArray("functions")
          ->push_back(json::Object{
              {"kind", "function"}, {"name", name.str()}, {"overloads", std::move(list)}});
  }

private:
  Tok kindAt(size_t index) const { return parsed.token(index).kind; }

  /// The first of `kinds` or `where` outside brackets, or else the end of the list or statement.
  size_t find(size_t index, std::initializer_list<Tok> kinds, bool stopsAtWhere = false) const {
    for (size_t depth = 0;; ++index) {
      const Token &token = parsed.token(index);
      if (token.kind == Tok::End || token.kind == Tok::Semicolon ||
          parsed.outline.roles[index] == Role::StartsLine)
        return index;
      if (depth == 0 && (token.closesBracket() || llvm::is_contained(kinds, token.kind) ||
                         (stopsAtWhere && token.isWord("where"))))
        return index;
      depth += token.opensBracket() - token.closesBracket();
    }
  }

  std::string quote(size_t first, size_t end) const {
    return tools::spellOnOneLine(parsed.text, parsed.outline.tokens, first, end);
  }

  /// Adds what may follow a name: `: type`, and then `= value` under `valueKey`.
  void addTypeAndValue(json::Object &item, size_t index, StringRef valueKey) const {
    size_t equals = find(index, {Tok::Equal, Tok::Comma});
    item["type"] = kindAt(index) == Tok::Colon
                       ? quote(index + 1, find(index, {Tok::Equal, Tok::Comma}, true))
                       : "";
    if (kindAt(equals) == Tok::Equal)
      item[valueKey] = quote(equals + 1, valueKey == "value" ? find(equals, {})
                                                             : find(equals, {Tok::Comma}, true));
  }

  json::Array describeInputs(ArrayRef<Input> inputs, StringRef kind,
                             const llvm::StringMap<std::string> &descriptions) const {
    static constexpr StringRef conventions[] = {"imm", "mut", "var", "ref", "out", "deinit"};
    static constexpr StringRef bindings[] = {"inferred", "pos", "pos_or_kw", "kw"};
    static constexpr StringRef stars[] = {"", "*", "**"};
    json::Array list;
    for (const Input &input : inputs) {
      json::Object item{{"kind", kind},
                        {"name", (stars[size_t(input.variadic)] + input.name).str()},
                        {"passingKind", bindings[size_t(input.binding)]},
                        {"description", descriptions.lookup(input.name)}};
      if (kind == "argument")
        item["convention"] = conventions[size_t(input.convention)];
      addTypeAndValue(item, parsed.tokenAt(input.position) + 1, "default");
      if (input.name == "self" && !input.type)
        item["type"] = "Self";
      list.push_back(std::move(item));
    }
    return list;
  }

  json::Object start(const Stmt &declaration, StringRef kind, StringRef name,
                     const Docstring &docstring) const {
    if (declaration.docstring.trim().empty())
      onMissing(declaration.position, kind, name);
    return json::Object{{"kind", kind},
                        {"name", name.str()},
                        {"summary", docstring.summary},
                        {"description", docstring.description},
                        {"constraints", docstring.constraints},
                        {"deprecated", deprecationOf(declaration)}};
  }

  json::Object describeField(const Stmt &field, StringRef name) const {
    json::Object item = start(field, "field", name, Docstring(field.docstring));
    size_t keyword = parsed.tokenAt(field.position);
    addTypeAndValue(item, keyword + 2, "value");
    item["signature"] = quote(keyword, find(keyword + 1, {}));
    return item;
  }

  size_t afterParameters(size_t name) const {
    return kindAt(name + 1) == Tok::LeftBracket ? find(name + 2, {}) + 1 : name + 1;
  }

  json::Object describeAlias(const Stmt &alias) const {
    Docstring docstring(alias.docstring);
    json::Object item = start(alias, "alias", alias.name, docstring);
    size_t name = parsed.tokenAt(alias.position);
    item["parameters"] = describeInputs(alias.parameters, "parameter", docstring.parameters);
    addTypeAndValue(item, afterParameters(name), "value");
    item["signature"] = "comptime " + quote(name, find(name, {Tok::Equal, Tok::Comma}));
    return item;
  }

  json::Object describeFunction(const Stmt &declaration) const {
    const Function &function = *declaration.function;
    Docstring docstring(declaration.docstring);
    json::Object item = start(declaration, "function", declaration.name, docstring);
    size_t name = parsed.tokenAt(declaration.position), end = find(name, {Tok::Colon});
    item["signature"] = "def " + quote(name, end);
    item["parameters"] = describeInputs(function.parameters, "parameter", docstring.parameters);
    item["args"] = describeInputs(function.arguments, "argument", docstring.arguments);
    item["isStatic"] = findDecorator(declaration, "staticmethod") != nullptr;
    item["isImplicitConversion"] = findDecorator(declaration, "implicit") != nullptr;
    item["raises"] = function.raises;
    item["raisesDoc"] = docstring.raises;
    size_t arrow = find(name, {Tok::Arrow, Tok::Colon});
    if (arrow < end || !docstring.returns.empty())
      item["returns"] = json::Object{
          {"type", arrow < end ? quote(arrow + 1, find(arrow, {Tok::Colon}, true)) : ""},
          {"doc", docstring.returns}};
    return item;
  }

  json::Object describeType(const Stmt &type, StringRef kind) const {
    Docstring docstring(type.docstring);
    json::Object item = start(type, kind, type.name, docstring);
    size_t name = parsed.tokenAt(type.position);
    item["signature"] = (kind + " " + quote(name, find(name, {Tok::Colon}))).str();
    item["parameters"] = describeInputs(type.parameters, "parameter", docstring.parameters);
    json::Array traits;
    for (size_t index = afterParameters(name);
         (kindAt(index) == Tok::LeftParen || kindAt(index) == Tok::Comma) &&
         !parsed.token(index + 1).closesBracket();
         index = find(index + 1, {Tok::Comma})) {
      size_t end = find(index + 1, {Tok::Comma, Tok::Else}, true);
      json::Object trait{{"name", quote(index + 1, end)}};
      if (parsed.token(end).isWord("where"))
        trait["condition"] = quote(end + 1, find(end, {Tok::Comma}));
      if (kindAt(index + 1) != Tok::Not)
        traits.push_back(std::move(trait));
    }
    item["parentTraits"] = std::move(traits);
    for (StringRef list : {"aliases", "fields", "functions"})
      item[list] = json::Array();
    addMembers(type.blocks.front(), item);
    return item;
  }

  const tools::ParsedText &parsed;
  MissingDocstring onMissing;
};

} // namespace

bool isPrivate(StringRef name) {
  return name.starts_with("_") && !(name.starts_with("__") && name.ends_with("__"));
}

bool isHidden(const Stmt &declaration) { return findDecorator(declaration, "doc_hidden"); }

json::Object describeModule(const tools::ParsedText &parsed, StringRef name,
                            MissingDocstring onMissing) {
  if (parsed.outline.moduleDocstring.trim().empty())
    onMissing({1, 1}, "module", name);
  Docstring docstring(parsed.outline.moduleDocstring);
  json::Object module{{"kind", "module"},
                      {"name", name.str()},
                      {"summary", docstring.summary},
                      {"description", docstring.description}};
  for (StringRef list : {"aliases", "structs", "traits", "functions"})
    module[list] = json::Array();
  Describer(parsed, onMissing).addMembers(parsed.module, module);
  return module;
}

} // namespace fervor::doc
