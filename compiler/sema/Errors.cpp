// `raise`, `try` and `with`. An error goes to a slot, and control to the block that owns it.
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

constexpr unsigned maxCleanups = 10000;

/// Local origins are numbered in the order of their variables. Any other has the number 0.
static unsigned localNumber(Param origin) {
  StringRef id = origin.text().getValue();
  unsigned number = 0;
  return id.consume_front("%") && !id.consumeInteger(10, number) ? number : 0;
}

Checker::Frame *Checker::innermostCatch() {
  for (Frame &frame : llvm::reverse(frames))
    if (frame.kind == Frame::Kind::Catch)
      return &frame;
  return nullptr;
}

/// Where an error raised here must be put. `type` becomes that of a `try` that has none yet.
Value Checker::errorSlotFor(Param type, Location location, StringRef what) {
  Frame *frame = innermostCatch();
  if (!frame && !errorSlot)
    return (error(location) << what << ", and the function is not declared 'raises'")
               .note(function->location)
           << "add 'raises' to this function, or handle the error with 'try'";
  if (!frame)
    return errorSlot;
  if (!frame->errorType) {
    kgen::walk(type, Param::HasOrigin, [&](Param node) {
      if (node.is(ParamKind::Reference) &&
          localNumber(node) > localNumber(typeOfIr(frame->errorSlot).operand(1)))
        error(location) << "the error refers to " << node
                        << ", which does not outlive the 'try' block";
      return true;
    });
    frame->errorType = type;
    frame->errorSlot.getResult().setType(
        irType(params.pointerType(type, typeOfIr(frame->errorSlot).operand(1))));
  }
  return place(frame->errorSlot, location);
}

void Checker::raiseFromSlot(Location location) {
  if (Frame *frame = innermostCatch())
    return emitBreak(location, frame->breakLabel);
  lit::RaiseOp::create(builder, location);
  terminate();
}

Value Checker::convertError(const Value &raised, Param type, Location location) {
  if (conversionCost(raised, type, true))
    return convert(raised, type);
  Param own = defaultType(raised);
  if (own && sema.isKnown(type, Known::Error) && provesTrait(own, Known::Writable))
    return callHook(Known::ErrorFrom, {raised}, location);
  return error(location) << "this raises " << describe(raised) << ", and only " << type
                         << " can be raised here";
}

void Checker::emitRaise(const Value &raised, Location location, StringRef what) {
  Param type = raised ? defaultType(raised) : Param();
  if (!type || sema.isKnown(type, Known::String) || sema.isKnown(type, Known::StringSpan))
    type = sema.knownType(Known::Error);
  Value slot = raised ? errorSlotFor(type, location, what) : Value();
  if (!slot) {
    failedCheck = true;
    return emitUnreachable(location);
  }
  initialize(slot, convertError(raised, slot.type, location));
  raiseFromSlot(location);
}

void Checker::emitRaiseStatement(const Expr *expr, Location location) {
  Value raised = caughtError;
  if (expr)
    raised = emitExpr(expr);
  else if (raised)
    raised.form = Form::Owned;
  else
    error(location) << "a bare 'raise' is allowed only inside 'except'";
  raised.location = location;
  emitRaise(raised, location, "this raises");
}

void Checker::emitCatch(Location location, Param errorType, function_ref<void()> body,
                        function_ref<void()> onSuccess, function_ref<void(const Value &)> handler) {
  Frame frame{Frame::Kind::Catch};
  frame.errorType = errorType;
  frame.errorSlot = newStorage(errorType ? errorType : sema.knownType(Known::Error), location)
                        .ir.getDefiningOp<lit::VarOp>();
  emitBlock(location, [&](int64_t done) {
    emitBlock(location, [&](int64_t raised) {
      frame.breakLabel = raised;
      frames.push_back(frame);
      {
        ScopeGuard guard(*this);
        body();
      }
      frames.pop_back();
      if (onSuccess)
        onSuccess();
      emitBreak(location, done);
    });
    handler(place(frame.errorSlot, location));
  });
}

/// Runs `cleanup` on every way out of `body`; or `onError`, if given, on the way of an error.
void Checker::emitGuarded(Location location, function_ref<void()> body,
                          const std::function<void()> &cleanup, Param errorType,
                          function_ref<void(const Value &)> onError) {
  Frame *enclosing = innermostCatch();
  bool catches = onError || enclosing || errorSlot;
  if (!onError)
    errorType = enclosing ? enclosing->errorType : errorSlot.type;
  auto guarded = [&] {
    Frame frame{Frame::Kind::Cleanup};
    frame.cleanup = cleanup;
    frame.scope = scope;
    // Below this statement's own Catch, so that an error of the cleanup is not caught by it.
    frames.insert(frames.end() - catches, frame);
    {
      ScopeGuard guard(*this);
      body();
    }
    frames.erase(frames.end() - catches - 1);
  };
  auto finish = [&] {
    ScopeGuard guard(*this);
    cleanup();
  };
  if (!catches) {
    guarded();
    return finish();
  }
  emitCatch(location, errorType, guarded, finish, [&](const Value &caught) {
    if (onError)
      return onError(caught);
    if (unreachable)
      return;
    finish();
    Value raised = caught;
    raised.form = Form::Owned;
    emitRaise(raised, location, "this raises");
  });
}

void Checker::emitTry(const Stmt &statement) {
  Location location = locate(statement.position);
  auto block = [&](size_t index) {
    return [&, index] { emitStatements(statement.blocks[index]); };
  };
  auto attempt = [&] {
    if (statement.blocks[1].empty()) {
      emitStatements(statement.blocks[0]);
      return emitStatements(statement.blocks[2]);
    }
    emitCatch(location, {}, block(0), block(2), [&](const Value &caught) {
      llvm::SaveAndRestore current(caughtError, caught);
      caught.ir.getDefiningOp<lit::VarOp>().setName(statement.name);
      define(statement.name, caught, location);
      ScopeGuard guard(*this);
      emitStatements(statement.blocks[1]);
    });
  };
  if (statement.blocks[3].empty())
    return attempt();
  emitGuarded(location, attempt, [&] {
    // The block is emitted on each way out, so nesting multiplies the code.
    if (++cleanupCount == maxCleanups)
      error(location) << "this function needs more than " << maxCleanups
                      << " copies of its 'finally' blocks; move some of them to another function";
    if (cleanupCount < maxCleanups)
      emitStatements(statement.blocks[3]);
  });
}

void Checker::emitWith(const Stmt &statement) {
  Location location = locate(statement.exprs[0]);
  ScopeGuard guard(*this);
  Value manager = decay(emitExpr(statement.exprs[0]));
  if (manager && methodsOf(manager.type, "__enter__").empty())
    manager = error(location) << manager.type
                              << " is not a context manager: it has no '__enter__' method";
  if (!manager) {
    if (statement.exprs[1])
      poisonNames(statement.exprs[1], Bind::Var);
    return emitStatements(statement.blocks[0]);
  }
  manager = toMemory(manager);
  auto overloads = [&](StringRef name, size_t arity) {
    SmallVector<Signature> found;
    for (const Callee &callee : methodsOf(manager.type, name))
      if (succeeded(sema.resolveSignature(callee.decl)) &&
          callee.type().arguments().size() == arity)
        found.push_back(callee.type());
    return found;
  };
  // The manager is handed over only to a method that asks to own it.
  auto receiverFor = [&](ArrayRef<Signature> methods) {
    Value receiver = manager;
    if (llvm::none_of(methods, [](Signature method) {
          return takesOwnership(Input::from(method.arguments()[0]).convention);
        }))
      receiver.form = Form::Place;
    return receiver;
  };
  SmallVector<Signature> exits = overloads("__exit__", 1);
  SmallVector<Signature> handlers = overloads("__exit__", 2);
  Value kept = receiverFor(overloads("__enter__", 1));
  Value entered = callMethod(kept, "__enter__", {}, location);
  if (statement.exprs[1]) {
    bindPattern(statement.exprs[1], entered, entered.is(Form::Place) ? Bind::Ref : Bind::Var);
    if (statement.exprs[1]->kind == ExprKind::Name && !statement.exprs[1]->isName("_"))
      entered = emitExpr(statement.exprs[1]);
  }
  if (kept.is(Form::Owned))
    kept = entered;
  auto leave = [&] {
    if (!exits.empty())
      callMethod(receiverFor(exits), "__exit__", {}, location);
    else if (kept.inMemory())
      lit::UseOp::create(builder, location, kept.ir);
  };
  auto body = [&] { emitStatements(statement.blocks[0]); };
  if (handlers.empty())
    return emitGuarded(location, body, leave);
  Param handled = handlers[0].arguments()[1].operand(0);
  bool isFixed = handlers.size() == 1 && !handled.has(Param::HasReference);
  emitGuarded(location, body, leave, isFixed ? handled : Param(), [&](const Value &caught) {
    if (unreachable)
      return;
    Value raised = caught;
    raised.form = Form::Owned;
    emitIf(toCondition(callMethod(receiverFor(handlers), "__exit__", {caught}, location)), false,
           nullptr, [&] { emitRaise(raised, location, "'__exit__' may pass the error on"); });
  });
}

} // namespace fervor::sema
