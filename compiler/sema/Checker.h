// Checks one declaration's syntax and emits its `lit`. The same walk evaluates types and other
// compile-time expressions: there, operations go to a block that is thrown away.
#pragma once

#include "compiler/sema/Overloads.h"
#include "compiler/sema/Sema.h"
#include "llvm/Support/SaveAndRestore.h"

namespace fervor::sema {

void declareFieldwiseInitializer(Sema &sema, StructDecl *decl);
/// Whether `name` is one of the forms, like `Some`, that are subscripted like library aliases.
bool isCompilerAlias(StringRef name);

/// The method behind `op=`.
StringRef inPlaceMethod(StringRef spelling);

class Checker {
public:
  /// `container` is the module, struct or trait that holds what is being checked.
  Checker(Sema &sema, ModuleDecl *module, ScopeDecl *container);
  ~Checker();
  Checker(const Checker &) = delete;
  Checker &operator=(const Checker &) = delete;

  Sema &sema;
  kgen::Params &params;

  bool hadError() const { return failedCheck; }
  /// Fails this check silently, because of a fault that has been reported elsewhere.
  void noteEarlierError() { failedCheck = true; }
  Report error(Location location);
  bool proves(Param condition) { return params.proves(facts, condition); }
  bool provesTrait(Param type, Known trait) {
    return proves(params.conformsTo(type, sema.knownTrait(trait)));
  }
  /// Reports `message` unless `condition` can be proved: now, or at the end of a header.
  void require(Param condition, Location location, std::string message);
  bool defersObligations() const { return obligations.has_value(); }

  // Declarations.cpp
  void declare(AliasDecl &decl);
  void declare(StructDecl &decl);
  void declare(TraitDecl &decl);
  void declareFields(StructDecl &decl);
  void addConformances(StructDecl &decl, ArrayRef<syntax::Conformance> entries);
  void checkLifecycle(StructDecl &decl);
  void checkContainment(StructDecl &decl);

  // Signatures.cpp
  void declare(FunctionDecl &decl);

  // Functions.cpp
  void emitBody(FunctionDecl &decl);
  Param foldBody(FunctionDecl &decl);
  /// The Function that serves as the C `main`.
  Param entryPoint();

  // Witnesses.cpp
  Param findWitness(StructDecl &decl, FunctionDecl &requirement);
  Param findAssociated(StructDecl &decl, StringAttr name);
  void checkAssociated(StructDecl &decl, AliasDecl &requirement, Param condition);
  Param findCallWitness(Param type, Param closureTrait);
  bool isCallableAs(Param type, Param closureTrait);
  bool isCompatible(Signature actual, Signature wanted);
  /// The signature by which a value of `type` is called, without any `self`.
  Signature callSignature(Param type);
  /// One of a function value's overloads as a compile-time value of the type `wanted`.
  Param adaptFunction(const Value &function, Signature wanted);

  // Conversions.cpp
  std::optional<unsigned> conversionCost(const Operand &operand, Param type, bool allowImplicit);
  Value convert(const Operand &operand, Param type);
  /// Null, silently, if the value is not known at compile time or does not convert.
  Param tryConvertConstant(const Value &value, Param type, unsigned *cost = nullptr);
  /// The type that a value has when nothing is expected of it, or null.
  Param defaultType(const Value &value);
  /// Whether `from` is `to` but for origins that `to` covers.
  bool weakens(Param from, Param to, bool mayLoseMutability = true);
  bool covers(Param wanted, Param actual);
  SmallVector<Callee, 1> initializersOf(Param structType, ArrayRef<Param> bindings);
  std::optional<Match> matchInitializer(Param structType, ArrayRef<Param> bindings,
                                        const Operand &operand, bool allowImplicit,
                                        Operands &storage);
  std::string describe(const Value &value);

  // Values.cpp
  Value constant(Param value, Location location);
  Param originOf(const Operand &operand, bool needsTemporary);
  bool isMutable(const Value &value);
  std::string whyImmutable(const Value &value);
  /// The List inside a variadic parameter or its library wrapper, or null.
  Param asList(const Value &value);

  // Calls.cpp
  /// A function value with one candidate, as a compile-time value. Null if it has several.
  Param functionConstant(const Value &function);

private:
  friend class Observer;

  struct Scope {
    Scope *parent;
    Checker *owner;
    llvm::StringMap<Value> names;
    /// Those of `names` that an `import *` brought in. A local declaration may replace them.
    llvm::StringMap<Decl *> wildcardImports;
  };
  class ScopeGuard;
  class ConstantMode;
  class Probe;

  /// Something that a `break`, `continue`, `return` or raise must know about on its way out.
  struct Frame {
    enum class Kind : uint8_t { Loop, Catch, Cleanup } kind;
    int64_t breakLabel = 0;
    int64_t continueLabel = 0;
    /// In a `comptime for`, `continue` leaves a block.
    bool continueBreaks = false;
    /// Of a Catch. It is typed by the first operation that raises.
    lit::VarOp errorSlot;
    Param errorType;
    std::function<void()> cleanup;
    Scope *scope = nullptr;
  };

  struct Closure;
  struct Target;
  /// What a bare name in a pattern does.
  enum class Bind : uint8_t { Assign, Var, Ref, ImmRef, Constant };

  enum class Fit : uint8_t { Checked, Trusted };

  // Declarations.cpp
  void declareAlias(AliasDecl &decl, const Stmt &statement, bool isInTrait);

  // Checker.cpp
  Location locate(syntax::Position position) const { return sema.locate(module, position); }
  Location locate(const Expr *expr) const { return locate(expr->position); }
  Report warning(Location location);
  void warnIfDeprecated(Decl *decl, StringRef spelling, Location location);
  void define(StringRef name, const Value &value, Location location);
  void markVariable(StringRef name, const Value &value, Location location, int64_t role = 0);
  /// Gives a name a value in `holder`, whether or not it has one there.
  Value &bindLocal(Scope &holder, StringRef name, const Value &value);
  Observer *observer() const { return sema.observer && !quiet ? sema.observer : nullptr; }
  void defineParameters(ArrayRef<Param> inputs);
  void enterScratch();
  void discardScratch();
  void terminate();
  bool emitRegion(mlir::Region &region, function_ref<void()> body);
  void emitBlock(Location location, function_ref<void(int64_t)> body);
  void emitIf(const Value &condition, bool atCompileTime, function_ref<void()> thenBody,
              function_ref<void()> elseBody);
  void emitBreak(Location location, int64_t label);
  void emitUnreachable(Location location);
  void checkObligations();

  // Values.cpp
  mlir::Type irType(Param type) const { return kgen::ParamType::get(sema.context, type); }
  static Param typeOfIr(mlir::Value value);
  Value registerValue(mlir::Value ir, Location location);
  Value place(mlir::Value reference, Location location);
  Value none(Location location) { return constant(params.aggregate(params.noneType), location); }
  Value boolConstant(Param raw, Location location);
  Value intConstant(size_t number, Location location);
  /// The same value, which its user may not consume.
  static Value borrowed(Value value);
  Param freshOrigin(StringRef name);
  Value newStorage(Param type, Location location, Param origin = {}, StringRef name = {});
  mlir::Operation *build(StringRef name, Location location, mlir::ValueRange operands,
                         Param resultType = {}, ArrayRef<mlir::NamedAttribute> attributes = {});
  Value popOp(StringRef name, Param type, ArrayRef<Value> operands, Location location);
  Value wrapRaw(Param type, const Value &raw);
  Value fieldOf(const Value &base, unsigned index, Location location);
  Value tupleElement(const Value &tuple, unsigned index, Location location);
  Param toConstant(const Value &value);
  Value decay(const Value &value);
  mlir::Value toRegister(const Value &value);
  Value toMemory(const Value &value, Param origin = {});
  Value toOwned(const Value &value, Param origin = {});
  Value toCondition(const Value &value);
  bool isTracked(mlir::Value reference);
  bool buildInPlace(const Value &destination, const Value &value, bool isFresh);
  void initialize(const Value &destination, const Value &value, bool isFresh = true);
  void assign(const Value &destination, const Value &value);
  Value makeWritable(const Value &value, Param origin = {});
  void writeBack(const Value &value);

  // Conversions.cpp
  bool isLiteralConversion(Param from, Param to);
  bool isLengthConversion(Param from, Param to);
  Value convertLiteral(const Value &value, Param type);
  Value retype(const Value &value, Param type);
  /// The concrete type that a fact such as `T == Int` gives a symbolic one; else the type itself.
  Param refined(Param type);
  std::optional<unsigned> parameterCost(const Value &value, Param type);
  Value convertFunction(const Value &value, Param type);
  Value reportMismatch(const Value &value, Param type);

  // Collections.cpp
  Value emitCollection(const Expr *expr);
  Param commonType(ArrayRef<Operand> elements, size_t first = 0, size_t step = 1);
  Param deferredType(const Value &value);
  static bool isImplicitMember(const Value &value) { return !value.pending->name.empty(); }
  std::optional<Operands> literalOperands(const Value &value, Param type, bool asInitializerList);
  std::optional<unsigned> deferredCost(const Value &value, Param type);
  Value convertDeferred(const Value &value, Param type);
  Value buildSequence(Param type, ArrayRef<Operand> elements, Location location);
  Value convertElement(const Operand &element, Param type, size_t count);
  void fillArray(mlir::Value address, Param element, ArrayRef<Value> values, Location location);
  Value emitComprehension(const Expr *expr, Param expected);
  void emitClauses(ArrayRef<const Expr *> clauses, function_ref<void()> body);
  Value emitTString(const Expr *expr);

  // Expressions.cpp
  Value emitExpr(const Expr *expr, Param expected = {});
  Value emitExprUnlocated(const Expr *expr, Param expected);
  Value emitAs(const Expr *expr, Param type) { return convert(emitExpr(expr, type), type); }
  Value emitConstant(const Expr *expr, Param expected = {});
  Value emitUnevaluated(const Expr *expr);
  Param emitType(const Expr *expr, bool mayBeOpen = false);
  Param toType(const Value &value, bool mayBeOpen = false);
  Param closeType(Param generic, Location location);
  Param emitBound(const Expr *expr);
  Param emitConstantCondition(const Expr *expr);
  Param emitOrigins(ArrayRef<const Expr *> items, Location location);
  bool emitOperands(ArrayRef<const Expr *> exprs, Operands &operands, bool areParameters = false);
  Value transfer(Value value, Location location);
  Value emitWalrus(const Expr *expr);

  // Names.cpp
  Value emitName(const Expr *expr);
  Scope *findScope(StringRef name);
  Value valueOf(ArrayRef<Decl *> decls, StringRef name, Location location);
  Value valueOfAlias(AliasDecl *alias, kgen::Substitution &substitute, Location location);
  Value reportUnknownName(const Expr *expr);

  // Members.cpp
  Value emitAttribute(const Expr *expr);
  std::optional<Value> findTypeMember(Param type, StringRef name, Location location);
  /// Null, silently, if there is no such member.
  std::optional<Value> findMember(const Value &base, StringRef name, Location location);
  Value extendImplicitMember(const Value &base, const Expr *expr);
  Value emitMember(const Value &base, StringRef name, Location location);
  Value emitMissingMember(const Value &base, StringRef name, Location location);
  std::optional<Value> findStructMember(Param type, StringRef name, Location location);
  std::optional<Value> findTraitMember(Param type, StringRef name, Location location);
  SmallVector<Param> traitsOf(Param type);
  SmallVector<Callee, 1> methodsOf(Param type, StringRef name);
  SmallVector<Callee, 1> structMethods(StructDecl *decl, ArrayRef<Param> bindings, StringRef name);
  SmallVector<Param> knownBindings(Param generic);
  static Value withParameters(Value function, const Operands &parameters);
  Value functionValue(StringRef name, SmallVector<Callee, 1> callees, Location location);
  Value wrapList(const Value &list);

  // Subscripts.cpp
  Value emitSubscript(const Expr *expr, bool isCallee = false);
  Value subscriptValue(const Value &base, const Expr *expr, bool isCallee);
  Value applyParameters(const Value &generic, ArrayRef<Operand> written, bool keepDefaults,
                        Location location);
  bool takesParameterIndex(Param type, StringRef &getter);
  Value withSetter(Value value, const Value &base, StringRef setter, Operands indices);
  Value getItem(const Value &base, Operands indices, Location location);
  Operands setterOperands(const Value &base, StringRef setter, const Operands &indices,
                          const Value &value);

  // Operators.cpp
  Value emitNot(const Value &value, Location location);
  Value emitUnary(const Expr *expr);
  Value emitBinary(StringRef op, Value left, Value right, Location location);
  std::optional<Value> foldOperator(StringRef op, const Value &left, const Value &right,
                                    Location location);
  Value emitCompare(const Value &left, ArrayRef<const Expr *> links);
  Value emitLogical(bool isAnd, const Value &left, function_ref<Value()> right, Location location);
  Value emitConditional(const Expr *expr, Param expected);
  Value emitChoice(const Value &condition, bool atCompileTime, function_ref<Value()> thenArm,
                   function_ref<Value()> elseArm, function_ref<Param(Value &, Value &)> meet);
  Param meetTypes(const Value &a, const Value &b);
  std::optional<Match> matchMerge(const Value &value, Param other, Operands &storage);

  // Calls.cpp
  /// `tag` is a keyword to pass `None` for, if some overload takes it.
  Value emitCall(const Expr *expr, Param expected, StringRef tag = {});
  Value call(const Value &callee, Operands operands, Location location);
  Value construct(Param type, Operands operands, Location location);
  Value callMethod(const Value &receiver, StringRef name, Operands operands, Location location);
  std::optional<Value> tryMethod(const Value &receiver, StringRef name, Operands operands,
                                 Location location);
  Value callHook(Known hook, Operands operands, Location location);
  Value callRequest(const CallRequest &request, StringRef name, Location location);
  SmallVector<Callee, 1> calleesOf(const Value &value, bool &takesReceiver);

  // EmitCall.cpp
  Value emitMatch(Match &match, Location location);
  Value prepareArgument(Match &match, size_t index, kgen::Passing passing,
                        SmallVectorImpl<Value> &written, Location location);
  Value packArguments(const Input &argument, Param type, ArrayRef<const Operand *> operands,
                      Location location);
  Value packConstants(const Input &argument, Param type, ArrayRef<Value> elements,
                      Location location);
  Value callAtCompileTime(Match &match, ArrayRef<Value> arguments, Location location);
  Value callAtRunTime(Match &match, const kgen::CallingConvention &convention,
                      ArrayRef<Value> arguments, Location location);

  // Exclusivity.cpp
  void checkExclusivity(Match &match);

  // Intrinsics.cpp
  std::optional<Value> emitCompilerCall(const Expr *expr);
  std::optional<Value> emitCompilerSubscript(const Expr *expr);
  Value emitFunctionsInModule(Location location);

  // RawText.cpp
  Value emitRawText(bool isType, ArrayRef<const Expr *> parts, Location location);

  // RawOperations.cpp
  Value emitRawOperation(const Expr *name, ArrayRef<const Expr *> attributes,
                         ArrayRef<const Expr *> operands);
  Value buildRawOperation(StringRef name, Param type,
                          SmallVectorImpl<mlir::NamedAttribute> &attributes,
                          ArrayRef<Value> operands, Location location);
  Value emitRawTemplate(const Expr *expr);
  Value emitQuery(StringRef name, Param type, ArrayRef<const Expr *> operands, Location location);
  Param rawOperand(const Expr *expr);

  // Signatures.cpp
  void declareParameters(ArrayRef<syntax::Input> inputs, SmallVectorImpl<Param> &declared);
  Param hiddenParameter(const Twine &name, Param type);
  Param hiddenOrigin(StringRef name, Param rawMutable = {});
  Param newReference(const Twine &position, const Twine &name, Param type);
  SmallVector<Param, 0> declareConstraints(ArrayRef<syntax::Constraint> constraints);
  Signature declareSignature(const syntax::Function &function, FunctionDecl *decl,
                             Location location);
  Param declareArgument(const syntax::Input &syntax, Param selfType, size_t position);
  Param variadicType(const syntax::Input &written, Input &input);
  void defineStandIn(StringRef name, Param type, Param origin, Location location);
  void declareFieldwise(FunctionDecl &decl);
  Param declareDefault(const Expr *expr, Param type);
  Value emitFunctionType(const Expr *expr);
  void checkMethodShape(FunctionDecl &decl);

  // Docstrings.cpp
  void checkDocstring(const FunctionDecl &decl);

  // Decorators.cpp
  void applyDecorators(Decl &decl, ArrayRef<const Expr *> decorators);
  bool applyFunctionDecorator(FunctionDecl &decl, StringRef name, ArrayRef<const Expr *> operands,
                              Location location);
  StringAttr decoratorText(ArrayRef<const Expr *> operands, Location location);
  Param inlineLevelOf(ArrayRef<const Expr *> decorators);

  // Functions.cpp
  void createFunctionOp(FunctionDecl &decl, const kgen::CallingConvention &convention,
                        StringRef namedResult);
  void enterFunction(FunctionDecl &decl);
  void assumeWellFormed(Param type);
  void emitReturnStatement(const Expr *expr, Location location);
  void emitFunction(FunctionDecl &decl, const syntax::Function *written,
                    ArrayRef<const Expr *> decorators, function_ref<void(ArrayRef<Value>)> body);
  void emitReturn(const Value &value, Location location, bool isImplicit = false);
  Param argumentReference(const FunctionDecl &decl, size_t index);

  // Witnesses.cpp
  std::optional<Match> matchSignature(ArrayRef<Callee> callees, Signature wanted, Operands &storage,
                                      Fit fit = Fit::Checked);
  static Operand forwarded(const Input &input, const Value &value);
  Signature withReceiver(Signature signature, Param type, Convention convention);
  bool fitsExactly(Match &match, Signature wanted, const Operands &operands);
  Param abstractOver(Signature wanted, Param function);
  Param makeThunk(StructDecl &decl, FunctionDecl &requirement, Signature wanted,
                  ArrayRef<Callee> callees, Location location);
  void emitThunk(FunctionDecl &thunk, ArrayRef<Callee> callees, StringRef name);
  void checkCompetingDefaults(StructDecl &decl, FunctionDecl &chosen, ArrayRef<Callee> callees);
  SmallVector<Callee, 1> functionCallees(const Value &function);

  // Closures.cpp
  Value emitNestedFunction(const syntax::Function &function, const Stmt *statement,
                           Location location);
  FunctionDecl *declareNested(ScopeDecl *parent, StringRef name, Location location);
  std::string synthesizedName(StringRef name);
  /// A checker for a function nested in this one.
  std::unique_ptr<Checker> nestedChecker(ArrayRef<Param> inherited);
  /// A compile-time call of a new function, for an expression that needs statements to run.
  Value outline(const Expr *expr, Param expected);
  bool usesOuterValues(const Expr *expr, const syntax::Function &lambda);
  void captureListed(ArrayRef<syntax::Capture> captures);
  StructDecl *declareClosureType(StringRef name, Location location);
  Value capture(StringRef name, const Value &held, Checker *holder, Location location);
  Value addCapture(StringRef name, const Value &source, syntax::CaptureMode mode,
                   Location location);
  Value buildClosure(Closure &built, StringRef name, Location location);

  // Statements.cpp
  void emitStatements(syntax::Block block);
  void emitStatement(const Stmt &statement);
  void emitExpressionStatement(const Expr *expr);
  void emitLocalFunction(const Stmt &statement);
  Value convertToOpen(const Value &value, Param type);
  void emitAnnotated(const Expr *annotation, const Expr *initial, const Expr *target);
  void emitAssignment(const Stmt &statement);
  void emitAugmented(const Stmt &statement);
  Target emitTarget(const Expr *expr);
  void prepareTargets(const Expr *pattern, DenseMap<const Expr *, Target> &prepared);
  void store(const Target &target, const Value &value);
  Value declareImplicitly(StringRef name, Param type, Location location);
  void emitLocalAlias(const Stmt &statement);
  void emitLocalImport(const Stmt &statement);
  void bindImported(StringRef name, const Value &value, ArrayRef<Decl *> decls);
  void importPublicNames(ModuleDecl *source, Location location);
  void emitAssert(const Stmt &statement);
  void emitComptimeAssert(const Stmt &statement);

  // ControlFlow.cpp
  void emitBranch(const Expr *condition, bool atCompileTime, function_ref<void()> thenBody,
                  function_ref<void()> elseBody);
  void emitLoop(Location location, syntax::Block elseBlock, function_ref<void(int64_t)> body);
  void emitWhile(const Stmt &statement);
  void emitFor(const Expr *target, const Expr *iterable, syntax::Block elseBlock,
               function_ref<void()> body);
  Value iteratorOf(const Value &written);
  Param emitComptimeElements(const Expr *expr);
  void emitComptimeFor(const Stmt &statement);
  void emitLoopExit(const Stmt &statement);
  void runCleanups(size_t downTo);

  // Errors.cpp
  Frame *innermostCatch();
  Value errorSlotFor(Param type, Location location, StringRef what);
  void raiseFromSlot(Location location);
  Value convertError(const Value &raised, Param type, Location location);
  void emitRaiseStatement(const Expr *expr, Location location);
  void emitRaise(const Value &raised, Location location, StringRef what);
  void emitCatch(Location location, Param errorType, function_ref<void()> body,
                 function_ref<void()> onSuccess, function_ref<void(const Value &)> handler);
  void emitGuarded(Location location, function_ref<void()> body,
                   const std::function<void()> &cleanup, Param errorType = {},
                   function_ref<void(const Value &)> onError = nullptr);
  void emitTry(const Stmt &statement);
  void emitWith(const Stmt &statement);

  // Patterns.cpp
  /// `mismatch` leaves if the pattern does not hold. Without it, this is an assignment.
  void bindPattern(const Expr *pattern, const Value &subject, Bind mode,
                   function_ref<void()> mismatch = nullptr);
  Value declareVariable(StringRef name, const Value &value, Location location);
  void bindConstantAlternatives(ArrayRef<const Expr *> alternatives, const Value &subject,
                                function_ref<void()> mismatch);
  void bindName(StringRef name, const Value &value, Bind mode, Location location);
  void bindTuple(const Expr *pattern, const Value &subject, Bind mode,
                 function_ref<void()> mismatch);
  void bindList(const Expr *pattern, const Value &subject, Bind mode,
                function_ref<void()> mismatch);
  void bindFields(ArrayRef<const Expr *> fields, const Value &subject, Bind mode,
                  function_ref<void()> mismatch);
  void bindCase(const Expr *pattern, const Value &subject, Bind mode,
                function_ref<void()> mismatch);
  void bindAlternatives(const Expr *pattern, const Value &subject, Bind mode,
                        function_ref<void()> mismatch);
  void requireMatch(const Value &holds, function_ref<void()> mismatch);
  void poisonNames(const Expr *pattern, Bind mode);

  // Match.cpp
  Value emitSubject(const Expr *expr, const Expr *pattern);
  void emitGuard(const Stmt &statement);
  SmallVector<StringRef> caseNames(Param type);
  SmallVector<std::pair<StringRef, Param>> casesOf(Param type, Location location);
  void emitMatchStatement(const Stmt &statement);
  void emitComptimeCases(const Value &subject, syntax::Block cases, bool isComplete);

  ModuleDecl *module;
  ScopeDecl *container;
  /// The checker of the enclosing function, for a nested one.
  Checker *outer = nullptr;
  mlir::OpBuilder builder;
  std::vector<std::unique_ptr<mlir::Block>> scratch;
  Scope rootScope;
  Scope *scope;
  /// The raw bools known to hold here.
  SmallVector<Param> facts;
  /// The Inputs of every parameter in scope.
  SmallVector<Param> parametersInScope;
  bool failedCheck = false;
  bool quiet = false;
  bool constantMode = false;
  /// Inside `type_of` and `origin_of`, where nothing runs and so nothing raises or is captured.
  bool unevaluated = false;
  bool unreachable = false;
  /// Whether a conditional expression should give a reference even to a register type.
  bool wantsPlace = false;
  /// The type that `.name` is looked up on.
  Param implicitBase;
  /// The tests of a `comptime match` pattern, while one is being read.
  Param *patternCondition = nullptr;

  /// While a header is read: the prefix of its References, and where hidden parameters go.
  std::string idPrefix;
  unsigned functionTypeDepth = 0;
  SmallVectorImpl<Param> *hiddenParameters = nullptr;
  struct Obligation {
    Param condition;
    Location location;
    std::string message;
  };
  /// A header's own `where` clauses may discharge what its earlier parts require.
  std::optional<std::vector<Obligation>> obligations;

  FunctionDecl *function = nullptr;
  lit::FnOp functionOp;
  Scope *functionScope = nullptr;
  Closure *closure = nullptr;
  Value resultSlot;
  Value errorSlot;
  bool hasNamedResult = false;
  /// The error of the innermost `except`, for a bare `raise`.
  Value caughtError;
  std::vector<Frame> frames;
  DenseSet<int64_t> usedLabels;
  int64_t labelCount = 0;
  /// The places inside the tuple that is being assigned to, evaluated before the right side.
  DenseMap<const Expr *, Target> *preparedTargets = nullptr;
  unsigned originCount = 0;
  unsigned cleanupCount = 0;
};

/// Opens a scope, and forgets its names and facts at its end.
class Checker::ScopeGuard {
public:
  explicit ScopeGuard(Checker &checker)
      : checker(checker), scope{checker.scope, &checker, {}}, factCount(checker.facts.size()),
        parameterCount(checker.parametersInScope.size()) {
    checker.scope = &scope;
  }
  ~ScopeGuard() {
    checker.scope = scope.parent;
    checker.facts.truncate(factCount);
    checker.parametersInScope.truncate(parameterCount);
  }
  ScopeGuard(const ScopeGuard &) = delete;
  ScopeGuard &operator=(const ScopeGuard &) = delete;

private:
  Checker &checker;
  Scope scope;
  size_t factCount;
  size_t parameterCount;
};

/// While it lives, calls make compile-time expressions, and no operation reaches the function.
class Checker::ConstantMode {
public:
  explicit ConstantMode(Checker &checker)
      : checker(checker), insertion(checker.builder), wasConstant(checker.constantMode),
        wasUnreachable(checker.unreachable) {
    if (!wasConstant)
      checker.enterScratch();
    checker.constantMode = true;
  }
  ~ConstantMode() {
    checker.constantMode = wasConstant;
    checker.unreachable = wasUnreachable;
  }
  ConstantMode(const ConstantMode &) = delete;
  ConstantMode &operator=(const ConstantMode &) = delete;

private:
  Checker &checker;
  mlir::OpBuilder::InsertionGuard insertion;
  bool wasConstant;
  bool wasUnreachable;
};

/// While it lives, a fault is neither reported nor held against the check.
class Checker::Probe {
public:
  explicit Probe(Checker &checker) : quiet(checker.quiet, true), failedCheck(checker.failedCheck) {}

private:
  llvm::SaveAndRestore<bool> quiet, failedCheck;
};

/// The left side of an assignment, with its subexpressions evaluated.
struct Checker::Target {
  /// A place; or, with `setter`, the value to call that on.
  Value base;
  StringRef getter;
  StringRef setter;
  Operands indices;
  /// A tuple, a list, a binding or a name that does not exist yet.
  const Expr *pattern = nullptr;
};

/// What a nested function has captured so far.
struct Checker::Closure {
  struct Entry {
    StringRef name;
    Param type;
    Value source;
    syntax::CaptureMode mode;
    /// Whether the closure holds the value, not a reference to it.
    bool holdsValue;
  };

  StructDecl *type = nullptr;
  std::optional<syntax::CaptureMode> defaultMode;
  /// A `@__parameter` closure, which is passed in `[]`.
  bool isParameter = false;
  Value self;
  SmallVector<Entry> entries;
  llvm::StringMap<Value> captured;
  /// The environments of the `@__parameter` closures that it calls.
  SmallVector<Param> environments;
};

} // namespace fervor::sema
