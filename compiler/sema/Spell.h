// Spells a type or a `where` clause as it was written. Its normal form may read quite differently.
#pragma once

#include "compiler/syntax/Ast.h"

namespace fervor::sema {

std::string spell(const syntax::Expr *expr);

} // namespace fervor::sema
