// Describes the public declarations of one file. docs/source-tools.md gives the shape of the JSON.
#pragma once

#include "tools/common/ParsedText.h"
#include "llvm/Support/JSON.h"

namespace fervor::doc {

/// The keys under which a module, a struct or a trait lists its members.
inline constexpr StringRef memberLists[] = {"aliases", "fields", "structs", "traits", "functions"};

/// A name with one `_` first is private, and one such as `__init__` is not.
bool isPrivate(StringRef name);
/// Whether it has `@doc_hidden`.
bool isHidden(const syntax::Stmt &declaration);

/// Is told of each public declaration that has no docstring.
using MissingDocstring = function_ref<void(syntax::Position, StringRef kind, StringRef name)>;

llvm::json::Object describeModule(const tools::ParsedText &parsed, StringRef name,
                                  MissingDocstring onMissing);

} // namespace fervor::doc
