// Parameter lists, argument lists and function types.
#include "compiler/sema/Checker.h"

#include "compiler/sema/Spell.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

static Binding bindingOf(const syntax::Input &input) {
  static_assert(static_cast<int>(syntax::Binding::Keyword) == static_cast<int>(Binding::Keyword));
  return static_cast<Binding>(input.binding);
}

/// A function type's References are named by position alone, so that its spellings are equal.
Param Checker::newReference(const Twine &position, const Twine &name, Param type) {
  return sema.reference(idPrefix + "." + position + "'" + (idPrefix[0] == '#' ? Twine() : name),
                        type);
}

Param Checker::hiddenParameter(const Twine &name, Param type) {
  Param reference = newReference(Twine(hiddenParameters->size()), name, type);
  Input input{sema.text("." + name), type, reference};
  input.binding = Binding::InferOnly;
  hiddenParameters->push_back(input.toParam());
  return reference;
}

Param Checker::hiddenOrigin(StringRef name, Param rawMutable) {
  if (!rawMutable)
    rawMutable = sema.unwrap(hiddenParameter("mut", sema.knownType(Known::Bool)));
  return hiddenParameter(name, sema.originType(rawMutable));
}

/// A literal stays one, so that it is converted where it is used, and not by the interpreter.
Param Checker::declareDefault(const Expr *expr, Param type) {
  llvm::SaveAndRestore<SmallVectorImpl<Param> *> hidden(hiddenParameters, nullptr);
  Value value = emitExpr(expr, type);
  if (!value || value.isRunTime())
    return value ? toConstant(value) : Param();
  if (value.is(Form::Constant) && !type.isBound() &&
      (type.has(Param::HasReference) || conversionCost(value, type, true)))
    return value.constant;
  value = convert(value, type);
  return value ? toConstant(value) : Param();
}

void Checker::declareParameters(ArrayRef<syntax::Input> inputs, SmallVectorImpl<Param> &declared) {
  llvm::SaveAndRestore hidden(hiddenParameters, &declared);
  for (const syntax::Input &written : inputs) {
    Location location = locate(written.position);
    Value bound = written.type
                      ? emitExpr(written.type)
                      : error(location) << "the parameter '" << written.name << "' needs a type";
    Input input{sema.text(written.name)};
    input.type = bound.is(Form::Constant) && bound.constant.isBound()
                     ? params.make(ParamKind::TraitSet, {}, bound.constant)
                     : toType(bound);
    if (!input.type) {
      define(written.name, {}, location);
      continue;
    }
    input.binding = bindingOf(written);
    if (written.variadic != syntax::Variadic::No) {
      input.variadic = Variadic::List;
      input.type = params.listType(input.type);
    }
    if (written.defaultValue)
      input.defaultValue = declareDefault(written.defaultValue, input.type);
    input.reference = newReference(Twine(declared.size()), written.name, input.type);
    declared.push_back(input.toParam());
    define(written.name, constant(input.reference, location), location);
  }
}

SmallVector<Param, 0> Checker::declareConstraints(ArrayRef<syntax::Constraint> constraints) {
  SmallVector<Param, 0> declared;
  for (const syntax::Constraint &constraint : constraints)
    if (Param condition = emitConstantCondition(constraint.condition)) {
      std::string text = "'" + spell(constraint.condition) + "'";
      if (!constraint.message.empty())
        text += ": " + constraint.message.str();
      declared.push_back(params.make(ParamKind::Constraint, {}, condition, sema.text(text)));
      facts.push_back(condition);
    }
  return declared;
}

/// The library's container for a variadic argument.
Param Checker::variadicType(const syntax::Input &written, Input &input) {
  bool isPack = written.type->kind == ExprKind::Star;
  Param element;
  if (!isPack) {
    element = emitType(written.type);
  } else if (Value list = emitExpr((*written.type)[0])) {
    element = asList(list);
    if (!element || !sema.typeOf(element).operand(0).isBound()) {
      error(list.location) << "a pack needs a variadic parameter of types, as in '*Ts: Writable'";
      return {};
    }
  }
  if (!element)
    return {};
  bool owns = written.convention == syntax::Convention::Var;
  input.convention = owns ? Convention::Var : Convention::Imm;
  if (written.variadic == syntax::Variadic::Keyword) {
    input.variadic = Variadic::Keywords;
    input.convention = Convention::Var;
    return applyParameters(valueOf(sema.knownDecls(Known::StringDict), {}, locate(written.type)),
                           Operand(constant(element, locate(written.type))), false,
                           locate(written.type))
        .constant;
  }
  input.variadic = isPack ? Variadic::Pack : Variadic::List;
  Param writes = params.boolean(owns || written.convention == syntax::Convention::Mut);
  Param isMutable = sema.wrap(Known::Bool, writes);
  Param isOwned = sema.wrap(Known::Bool, params.boolean(owns));

  Param origin = hiddenOrigin(written.name, writes);
  return isPack ? sema.knownType(Known::VariadicPack, {isMutable, origin, isOwned, element})
                : sema.knownType(Known::VariadicList, {isMutable, element, origin, isOwned});
}

/// A stand-in for an argument, through which the rest of the signature can name it.
void Checker::defineStandIn(StringRef name, Param type, Param origin, Location location) {
  define(name,
         place(kgen::UndefOp::create(builder, location, irType(params.pointerType(type, origin))),
               location),
         location);
}

Param Checker::declareArgument(const syntax::Input &written, Param selfType, size_t position) {
  Location location = locate(written.position);
  Input input{sema.text(written.name), selfType};
  input.binding = written.name.empty() ? Binding::Positional : bindingOf(written);
  switch (written.convention) {
  case syntax::Convention::Mut:
    input.convention = Convention::Mut;
    break;
  case syntax::Convention::Var:
    input.convention = Convention::Var;
    break;
  case syntax::Convention::Ref:
    input.convention = Convention::Ref;
    break;
  case syntax::Convention::Deinit:
    input.convention = Convention::Deinit;
    break;
  default:
    break;
  }
  if (written.type)
    input.type = written.variadic == syntax::Variadic::No ? emitType(written.type)
                                                          : variadicType(written, input);
  else if (!selfType || written.variadic != syntax::Variadic::No)
    error(location) << "the argument '" << written.name << "' needs a type";
  if (!input.type) {
    define(written.name, {}, location);
    return {};
  }
  if (input.convention == Convention::Deinit && container->selfType &&
      input.type.text() != container->selfType.text())
    error(location) << "only an argument of type 'Self' can be 'deinit'";
  if (input.convention == Convention::Deinit && !container->selfType && idPrefix[0] != '#')
    error(location) << "only a method can have a 'deinit' argument";
  if (input.convention != Convention::Ref)
    input.reference = newReference("a" + Twine(position), written.name,
                                   sema.originType(input.convention != Convention::Imm));
  else if (!(input.reference = emitOrigins(written.origins, location)))
    input.reference = hiddenOrigin(written.name);
  if (written.defaultValue)
    input.defaultValue = declareDefault(written.defaultValue, input.type);
  defineStandIn(written.name, input.type, input.reference, location);
  return input.toParam();
}

Signature Checker::declareSignature(const syntax::Function &written, FunctionDecl *decl,
                                    Location location) {
  ConstantMode mode(*this);
  ScopeGuard guard(*this);
  llvm::SaveAndRestore depth(functionTypeDepth, functionTypeDepth + !decl);
  llvm::SaveAndRestore prefix(idPrefix,
                              decl ? decl->symbol.str() : "#" + std::to_string(functionTypeDepth));
  llvm::SaveAndRestore waiting(obligations, std::optional(std::vector<Obligation>()));
  llvm::SaveAndRestore nothingRuns(unevaluated, false);
  bool failedBefore = std::exchange(failedCheck, false);
  SmallVector<Param> parameters;
  declareParameters(written.parameters, parameters);
  {
    // The arguments' types may lean on the clauses that do not mention the arguments.
    Probe probe(*this);
    declareConstraints(written.constraints);
  }
  llvm::SaveAndRestore hidden(hiddenParameters, static_cast<SmallVectorImpl<Param> *>(&parameters));
  bool isMethod = decl && decl->parent == container && container->selfType;
  bool takesSelf =
      isMethod && (!decl->is(FunctionDecl::Static) || decl->is(FunctionDecl::Initializer));
  SmallVector<Param> arguments;
  Param result = params.noneType;
  for (const syntax::Input &argument : written.arguments) {
    bool isSelf = takesSelf && (&argument == written.arguments.begin() || argument.name == "self");
    if (argument.convention != syntax::Convention::Out) {
      arguments.push_back(
          declareArgument(argument, isSelf ? container->selfType : Param(), arguments.size()));
    } else if (!argument.type && !isSelf) {
      error(locate(argument.position)) << "the argument '" << argument.name << "' needs a type";
    }
  }
  hiddenParameters = nullptr;
  SmallVector<Param, 0> constraints = declareConstraints(written.constraints);
  for (const syntax::Input &argument : written.arguments)
    if (argument.convention == syntax::Convention::Out)
      result = argument.type ? emitType(argument.type) : container->selfType;
  if (written.resultType)
    result = emitType(written.resultType);
  if (result && written.returnsRef) {
    Param origin = emitOrigins(written.resultOrigins, location);
    if (!origin)
      error(location) << "a 'ref' result must name its origin, as in 'ref[self]'";
    result = params.pointerType(result, origin);
  }
  Param errorType = params.neverType;
  if (written.raises)
    errorType = written.errorType ? emitType(written.errorType) : sema.knownType(Known::Error);
  if (written.raises && written.cAbi)
    error(location) << "a function with the C ABI cannot raise";
  checkObligations();
  bool isValid = !failedCheck;
  failedCheck |= failedBefore;
  if (!isValid)
    return Signature();
  unsigned flags =
      (written.returnsRef ? Signature::ReturnsRef : 0) | (written.cAbi ? Signature::CAbi : 0);
  if (decl || written.thin)
    flags |= Signature::Thin;
  else if (written.capturing)
    flags |= Signature::Capturing;
  return Signature::get(parameters, arguments, result, errorType, constraints, flags);
}

Value Checker::emitFunctionType(const Expr *expr) {
  return constant(declareSignature(*expr->function, nullptr, locate(expr)).node, locate(expr));
}

void declareFieldwiseInitializer(Sema &sema, StructDecl *decl) {
  size_t fieldCount = llvm::count_if(
      decl->syntax->blocks[0], [](const Stmt *member) { return member->kind == StmtKind::Assign; });
  unsigned flags = FunctionDecl::Static | FunctionDecl::Initializer | FunctionDecl::Builtin;
  for (const Expr *decorator : decl->syntax->decorators) {
    if (decorator->kind != ExprKind::Call || !(*decorator)[0]->isName("fieldwise_init") ||
        decorator->children.size() != 2)
      continue;
    StringRef option = (*decorator)[1]->text;
    if (option == "implicit")
      flags |= FunctionDecl::Implicit;
    auto takesEachField = [&](Decl *member) {
      return isa<FunctionDecl>(member) &&
             member->syntax->function->arguments.size() == fieldCount + 1 &&
             (fieldCount == 0 ||
              member->syntax->function->arguments.back().binding != syntax::Binding::Keyword);
    };
    if (option == "unless_written" &&
        llvm::any_of(decl->members.lookup("__init__"), takesEachField))
      return;
  }
  auto *initializer = sema.create<FunctionDecl>(decl->location);
  initializer->flags = flags;
  initializer->module = decl->module;
  sema.adopt(decl, initializer, "__init__");
}

void Checker::declareFieldwise(FunctionDecl &decl) {
  auto *owner = cast<StructDecl>(decl.parent);
  idPrefix = decl.symbol.str();
  failedCheck |= failed(sema.resolveFields(owner));
  if (decl.is(FunctionDecl::Implicit) && owner->fields.size() != 1)
    error(decl.location) << "'@fieldwise_init(\"implicit\")' needs exactly one field";
  SmallVector<Param> arguments;
  for (const kgen::Field &field : owner->fields)
    arguments.push_back(Input{
        field.name,
        field.type,
        newReference("a" + Twine(arguments.size()), field.name.getValue(), sema.originType(true)),
        {},
        Convention::Var}
                            .toParam());
  decl.inlineLevel = params.index(static_cast<int64_t>(kgen::InlineLevel::Always));
  decl.type = Signature::get({}, arguments, owner->selfType, params.neverType, {}, Signature::Thin);
}

void Checker::checkMethodShape(FunctionDecl &decl) {
  ArrayRef<syntax::Input> written = decl.syntax->function->arguments;
  ArrayRef<Param> arguments = decl.type.arguments();
  if (decl.name == "__deinit__" && arguments.size() != 1)
    error(decl.location) << "'__deinit__' takes only 'deinit self'";
  auto isRequired = [](Param node) {
    return !Input::from(node).defaultValue && Input::from(node).variadic == Variadic::No;
  };
  if (decl.is(FunctionDecl::Implicit) &&
      (arguments.empty() || llvm::any_of(arguments.drop_front(), isRequired)))
    error(decl.location) << "an '@implicit' initializer must be callable with one argument";
  if (decl.is(FunctionDecl::Initializer)) {
    if (decl.type.result().text() != container->selfType.text())
      error(decl.location) << "an initializer takes 'out self' first";
  } else if (!decl.is(FunctionDecl::Static)) {
    Param self = decl.type.arguments().empty() ? Param() : decl.type.arguments()[0].operand(0);
    if (!self || self.text() != container->selfType.text())
      error(decl.location) << "a method takes 'self' first; or else mark it '@staticmethod'";
    else if (self != container->selfType && !module->isStandard() &&
             llvm::none_of(decl.syntax->decorators, [](const Expr *decorator) {
               return decorator->isName("__allow_legacy_custom_self_type");
             }))
      module->legacy.report(locate(written[0].position), "typed self",
                            "a type on 'self' is now spelt as a 'where' clause", 0, {});
  }
}

void Checker::declare(FunctionDecl &decl) {
  decl.outerParameters.assign(container->parameters.begin(), container->parameters.end());
  if (!decl.syntax)
    return declareFieldwise(decl);
  const syntax::Function &written = *decl.syntax->function;
  if (!container->selfType)
    decl.flags |= FunctionDecl::Static;
  else if (decl.name == "__init__")
    decl.flags |= FunctionDecl::Static | FunctionDecl::Initializer;
  applyDecorators(decl, decl.syntax->decorators);
  if (!written.captures.empty())
    error(decl.location) << "only a nested function can have a capture list";
  decl.type = declareSignature(written, &decl, decl.location);
  if (!decl.type)
    return;
  if (container->selfType)
    checkMethodShape(decl);
  if (isa<TraitDecl>(container) && !written.constraints.empty())
    error(decl.location) << "a trait's method cannot have a 'where' clause";
  if (decl.is(FunctionDecl::Builtin) && llvm::any_of(written.body, [](const Stmt *each) {
        return !each->blocks.empty() && !each->comptime;
      }))
    error(decl.location) << "an '@always_inline(\"builtin\")' function cannot have control flow";
  if (decl.exportName && !decl.type.parameters().empty())
    error(decl.location) << "an exported function cannot have parameters, even hidden ones";
  if (isa<TraitDecl>(container) && written.body.size() == 1) {
    const Stmt &only = *written.body[0];
    if ((only.kind == StmtKind::Expression && only.exprs[0]->kind == ExprKind::Ellipsis) ||
        (only.kind == StmtKind::Pass && !decl.type.result().isNone() &&
         !decl.syntax->docstring.empty()))
      decl.flags |= FunctionDecl::Requirement;
  }
}

} // namespace fervor::sema
