// Follows a symbol through the files of the workspace, with a job for each.
#pragma once

#include "tools/lsp/Queries.h"

namespace fervor::lsp {

llvm::Expected<json::Value> references(Environment &environment, const Cursor &cursor,
                                       bool withDeclarations);
llvm::Expected<json::Value> prepareRename(Environment &environment, const Cursor &cursor);
/// Fails, and says why, where the edit could change what the program means.
llvm::Expected<json::Value> rename(Environment &environment, const Cursor &cursor,
                                   StringRef newName);

} // namespace fervor::lsp
