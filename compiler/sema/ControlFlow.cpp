// Branches and loops.
#include "compiler/sema/Checker.h"

#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

void Checker::emitBranch(const Expr *condition, bool atCompileTime, function_ref<void()> thenBody,
                         function_ref<void()> elseBody) {
  Location location = locate(condition);
  if (condition->kind != ExprKind::CaseTest) {
    Value test = atCompileTime ? constant(emitConstantCondition(condition), location)
                               : toCondition(emitExpr(condition));
    return emitIf(test, atCompileTime, thenBody, elseBody);
  }
  if (atCompileTime)
    error(location) << "'comptime if case' is not allowed; use 'comptime match'";
  Value subject = emitSubject((*condition)[1], (*condition)[0]);
  emitBlock(location, [&](int64_t done) {
    emitBlock(location, [&](int64_t mismatch) {
      bindPattern((*condition)[0], subject, Bind::ImmRef, [&] { emitBreak(location, mismatch); });
      ScopeGuard guard(*this);
      if (thenBody)
        thenBody();
      emitBreak(location, done);
    });
    if (elseBody)
      elseBody();
  });
}

/// `body` gets the label that ends the loop normally, so that its `else` runs.
void Checker::emitLoop(Location location, syntax::Block elseBlock,
                       function_ref<void(int64_t)> body) {
  auto loop = [&](int64_t breakLabel) {
    int64_t label = ++labelCount;
    auto op = hlcf::LoopOp::create(builder, location, mlir::TypeRange(), label, mlir::ValueRange());
    frames.push_back({Frame::Kind::Loop, breakLabel ? breakLabel : label, label});
    emitRegion(op.getBody(), [&] {
      body(label);
      hlcf::ContinueOp::create(builder, location, label, mlir::ValueRange());
      terminate();
    });
    frames.pop_back();
    if (!usedLabels.contains(label))
      emitUnreachable(location);
  };
  if (elseBlock.empty())
    return loop(0);
  emitBlock(location, [&](int64_t label) {
    loop(label);
    emitStatements(elseBlock);
  });
}

void Checker::emitWhile(const Stmt &statement) {
  Location location = locate(statement.position);
  const Expr *condition = statement.exprs[0];
  auto body = [&] { emitStatements(statement.blocks[0]); };
  emitLoop(location, statement.blocks[1], [&](int64_t label) {
    auto leave = [&] { emitBreak(location, label); };
    if (condition->kind == ExprKind::CaseTest)
      return emitBranch(condition, false, body, leave);
    if (condition->kind != ExprKind::True)
      emitBranch(condition, false, nullptr, leave);
    body();
  });
}

Value Checker::iteratorOf(const Value &written) {
  Value iterable = decay(written);
  if (!iterable)
    return {};
  if (!methodsOf(iterable.type, "__iter__").empty())
    iterable = callMethod(iterable, "__iter__", {}, iterable.location);
  if (iterable && methodsOf(iterable.type, "__next__").empty())
    return error(written.location) << "cannot iterate over " << iterable.type
                                   << ": it has no '__iter__' or '__next__' method";
  return iterable;
}

void Checker::emitFor(const Expr *target, const Expr *iterable, syntax::Block elseBlock,
                      function_ref<void()> body) {
  Location location = locate(iterable);
  Value iterator = borrowed(toOwned(iteratorOf(emitExpr(iterable))));
  emitLoop(location, elseBlock, [&](int64_t label) {
    Value element;
    if (!iterator) {
      usedLabels.insert(label);
    } else if (!methodsOf(iterator.type, "__has_next__").empty()) {
      module->legacy.report(location, "__has_next__",
                            "an iterator now ends by raising 'StopIteration'", 0, {});
      emitIf(toCondition(callMethod(iterator, "__has_next__", {}, location)), false, nullptr,
             [&] { emitBreak(location, label); });
    }
    // `__next__` can raise only `StopIteration`, so any other failure comes from this hook.
    if (iterator && !methodsOf(iterator.type, "__advance__").empty())
      callMethod(iterator, "__advance__", {}, location);
    if (iterator) {
      Param stop = sema.knownType(Known::StopIteration);
      Frame frame{Frame::Kind::Catch, label};
      frame.errorSlot = newStorage(stop, location).ir.getDefiningOp<lit::VarOp>();
      frame.errorType = stop;
      frames.push_back(frame);
      element = callMethod(iterator, "__next__", {}, location);
      frames.pop_back();
    }
    bindPattern(target, element, Bind::ImmRef);
    ScopeGuard guard(*this);
    body();
  });
}

/// The List that a compile-time iterable yields, typed by its elements.
Param Checker::emitComptimeElements(const Expr *expr) {
  ConstantMode mode(*this);
  Value iterable = emitExpr(expr);
  if (Param list = asList(iterable))
    return list;
  Value iterator =
      iteratorOf(iterable.isRunTime() ? constant(toConstant(iterable), locate(expr)) : iterable);
  if (!iterator)
    return {};
  Operand receiver(iterator);
  receiver.value.form = Form::Place;
  receiver.value.origin = sema.fixedOrigin(kgen::OriginClass::Untracked, true);
  SmallVector<Callee, 1> methods = methodsOf(iterator.type, "__next__");
  CallRequest request{methods, receiver, true};
  std::optional<Match> match = selectOverload(*this, request);
  if (!match || !match->callee.type().raises()) {
    error(locate(expr)) << "'comptime for' needs a '__next__' that raises 'StopIteration'";
    return {};
  }
  bool readsReference = match->callee.type().has(Signature::ReturnsRef);
  Param element = readsReference ? match->result().operand(0) : match->result();
  return params.make(ParamKind::Iterate, params.listType(element),
                     {iterator.constant, boundFunction(sema, match->callee, match->bindings)}, {},
                     readsReference);
}

void Checker::emitComptimeFor(const Stmt &statement) {
  Location location = locate(statement.position);
  const Expr *target = statement.exprs[0];
  Param elements = emitComptimeElements(statement.exprs[1]);
  if (!elements) {
    failedCheck = true;
    return;
  }
  Param type = sema.typeOf(elements).operand(0);
  Param variable = sema.reference(freshOrigin(target->text).text().getValue(), type);
  emitBlock(location, [&](int64_t breakLabel) {
    auto op = kgen::ParamForOp::create(builder, location, mlir::TypeRange(), variable, elements,
                                       mlir::ValueRange());
    emitRegion(op.getBody(), [&] {
      parametersInScope.push_back(Input{sema.text(".element"), type, variable}.toParam());
      {
        ConstantMode mode(*this);
        bindPattern(target, constant(variable, location), Bind::Constant);
      }
      emitBlock(location, [&](int64_t continueLabel) {
        frames.push_back({Frame::Kind::Loop, breakLabel, continueLabel, true});
        emitStatements(statement.blocks[0]);
        frames.pop_back();
      });
    });
    emitStatements(statement.blocks[1]);
  });
}

/// Emits, innermost first, the `finally` blocks and `__exit__` calls that an exit passes.
void Checker::runCleanups(size_t downTo) {
  std::vector<Frame> all = frames;
  llvm::SaveAndRestore names(scope);
  while (frames.size() > downTo) {
    Frame frame = std::move(frames.back());
    frames.pop_back();
    if (frame.kind != Frame::Kind::Cleanup)
      continue;
    scope = frame.scope;
    ScopeGuard guard(*this);
    frame.cleanup();
  }
  // A cleanup may have given an enclosing `try` its error type.
  for (size_t i = 0; i < all.size(); ++i)
    if (all[i].errorSlot && usedLabels.contains(all[i].breakLabel))
      all[i].errorType = typeOfIr(all[i].errorSlot).operand(0);
  frames = std::move(all);
}

void Checker::emitLoopExit(const Stmt &statement) {
  Location location = locate(statement.position);
  bool breaks = statement.kind == StmtKind::Break;
  size_t depth = frames.size();
  while (depth > 0 && frames[depth - 1].kind != Frame::Kind::Loop)
    --depth;
  if (depth == 0) {
    error(location) << "'" << (breaks ? "break" : "continue") << "' is outside any loop";
    return;
  }
  runCleanups(depth);
  const Frame &loop = frames[depth - 1];
  if (breaks || loop.continueBreaks)
    return emitBreak(location, breaks ? loop.breakLabel : loop.continueLabel);
  hlcf::ContinueOp::create(builder, location, loop.continueLabel, mlir::ValueRange());
  terminate();
}

} // namespace fervor::sema
