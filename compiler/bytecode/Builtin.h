// The attributes and types of MLIR's builtin dialect that a package can hold.
#pragma once

#include "compiler/bytecode/Tables.h"

namespace fervor::bytecode {

/// Null for any other kind, and for one that is malformed.
mlir::Attribute readBuiltinAttribute(Tables &tables, Cursor &cursor);
mlir::Type readBuiltinType(Tables &tables, Cursor &cursor);

} // namespace fervor::bytecode
