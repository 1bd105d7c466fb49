#include "compiler/opt/Fold.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/dialects/pop/Evaluate.h"
#include "compiler/opt/Rewrite.h"

namespace fervor::opt {

using kgen::Param;
using kgen::ParamKind;

Folder::Folder(Block &body, kgen::Params *params)
    : body(body), params(params), builder(body.getParentOp()->getContext()) {}

Value Folder::constant(Type type, mlir::Attribute value) {
  Value &known = constants[{type, value}];
  if (known)
    return known;
  builder.setInsertionPointToStart(&body);
  Location location = body.getParentOp()->getLoc();
  if (!value)
    return known = kgen::UndefOp::create(builder, location, type);
  if (auto bytes = dyn_cast<StringAttr>(value))
    return known = pop::ConstantOp::create(builder, location, type, bytes);
  return known = kgen::ParamConstantOp::create(builder, location, type, cast<Param>(value));
}

Value Folder::undefined(Type type) {
  // A parametric type may mean something only where it stands.
  return params ? Value() : constant(type, {});
}

Value Folder::boolean(Type type, bool value) {
  if (params)
    return constant(type, params->boolean(value));
  char byte = static_cast<char>(value);
  return constant(type, builder.getStringAttr(StringRef(&byte, 1)));
}

Value Folder::parametricConstant(Operation *user, Param value) {
  Type type = user->getResult(0).getType();
  if (value.is(ParamKind::Simd) && type == asType(params->boolType))
    return constant(type, value);
  builder.setInsertionPoint(user);
  return kgen::ParamConstantOp::create(builder, user->getLoc(), type, value);
}

Value Folder::evaluate(Operation *op) {
  Type type = op->getResult(0).getType();
  auto isLiteral = [](Value operand) {
    auto parametric = operand.getDefiningOp<kgen::ParamConstantOp>();
    return parametric ? parametric.getValue().is(ParamKind::Simd)
                      : static_cast<bool>(operand.getDefiningOp<pop::ConstantOp>());
  };
  if (!llvm::all_of(op->getOperands(), isLiteral))
    return {};
  StringRef name = op->getName().getStringRef();

  if (params) {
    auto operands = llvm::map_to_vector(op->getOperands(), [](Value operand) {
      return operand.getDefiningOp<kgen::ParamConstantOp>().getValue();
    });
    Param result = params->op(name, cast<kgen::ParamType>(type).getValue(), operands);
    return result.is(ParamKind::Simd) ? parametricConstant(op, result) : Value();
  }
  auto operands = llvm::map_to_vector<3>(op->getOperands(), [](Value operand) {
    return pop::SimdOperand{cast<kgen::SimdType>(operand.getType()).getShape(),
                            operand.getDefiningOp<pop::ConstantOp>().getBytes().data()};
  });
  kgen::SimdShape shape = cast<kgen::SimdType>(type).getShape();
  llvm::SmallString<64> bytes;
  bytes.resize(shape.byteSize());
  if (failed(pop::evaluate(*pop::opcodeOf(name), operands, shape, bytes.data())))
    return {};
  return constant(type, builder.getStringAttr(bytes.str()));
}

/// The identities that wrappers and constant arguments leave behind.
Value Folder::simplifySimd(Operation *op) {
  auto type = cast<kgen::SimdType>(op->getResult(0).getType());
  Value first = op->getOperand(0), last = op->getOperands().back();
  if (isa<pop::CastOp, pop::BitcastOp, pop::SplatOp, pop::ExtractElementOp, pop::SliceOp>(op))
    return first.getType() == type ? first : Value();
  if (isa<pop::NotOp>(op)) {
    auto inner = first.getDefiningOp<pop::NotOp>();
    return inner ? inner.getInput() : Value();
  }

  std::optional<int64_t> left = constantInteger(first), right = constantInteger(last);
  bool isBool = type.getDtype() == kgen::DType::Bool;
  auto other = [&](int64_t neutral) {
    return right == neutral ? first : left == neutral ? last : Value();
  };
  auto itself = [&](int64_t absorbing) {
    return right == absorbing ? last : left == absorbing ? first : Value();
  };
  if (isa<pop::OrOp>(op) && isBool && itself(1))
    return itself(1);
  if (isa<pop::AddOp, pop::OrOp, pop::XorOp>(op))
    return other(0);
  if (isa<pop::MulOp, pop::AndOp>(op))
    return itself(0) ? itself(0) : other(isa<pop::MulOp>(op) || isBool ? 1 : -1);
  if (isa<pop::SubOp, pop::ShlOp, pop::ShrOp>(op))
    return right == 0 ? first : Value();
  if (isa<pop::DivOp, pop::FloorDivOp>(op))
    return right == 1 ? first : Value();
  return {};
}

Value Folder::simplifyExtract(kgen::StructExtractOp op) {
  Value container = op.getContainer();
  if (auto create = container.getDefiningOp<kgen::StructCreateOp>())
    return create.getFields()[op.getIndex()];
  if (container.getDefiningOp<kgen::UndefOp>())
    return undefined(op.getType());
  // Heap memory in a constant is allocated where it is materialised, so only scalars are split.
  auto constant = container.getDefiningOp<kgen::ParamConstantOp>();
  if (!constant || !constant.getValue().is(ParamKind::Aggregate))
    return {};
  Param field = constant.getValue().operand(op.getIndex());
  return field.type().is(ParamKind::SimdType) ? parametricConstant(op, field) : Value();
}

/// The aggregate that `op` puts together again, if it has only been taken apart.
static Value reassembled(kgen::StructCreateOp op) {
  Value whole;
  for (auto [index, field] : llvm::enumerate(op.getFields())) {
    auto extract = field.getDefiningOp<kgen::StructExtractOp>();
    if (!extract || extract.getIndex() != index || (whole && extract.getContainer() != whole))
      return {};
    whole = extract.getContainer();
  }
  return whole;
}

static bool isEmpty(Type type) { return !isa<kgen::ParamType>(type) && kgen::sizeOf(type) == 0; }

Value Folder::simplerValue(Operation *op) {
  Type type = op->getResult(0).getType();
  if (auto literal = dyn_cast<pop::ConstantOp>(op))
    return constant(type, literal.getBytesAttr());
  if (isa<pop::SelectOp, pop::SimdSelectOp>(op)) {
    if (std::optional<int64_t> choice = constantInteger(op->getOperand(0)))
      return op->getOperand(*choice ? 1 : 2);
    if (op->getOperand(1) == op->getOperand(2))
      return op->getOperand(1);
  }
  if (op->hasTrait<pop::SimdOperation>()) {
    Value value = evaluate(op);
    return value || params ? value : simplifySimd(op);
  }
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](kgen::StructExtractOp extract) { return simplifyExtract(extract); })
      .Case([&](kgen::StructCreateOp create) {
        return isEmpty(type) ? undefined(type) : reassembled(create);
      })
      .Case([&](kgen::ParamConstantOp literal) {
        bool isFlag = literal.getValue().is(ParamKind::Simd) && type == asType(params->boolType);
        return isFlag ? constant(type, literal.getValue()) : Value();
      })
      .Case([&](kgen::UndefOp) { return undefined(type); })
      .Case([&](pop::LoadOp) { return isEmpty(type) ? undefined(type) : Value(); })
      .Case<kgen::RebindOp, pop::PointerCastOp>(
          [&](auto conversion) { return conversion.getInput(); })
      .Case([&](pop::IsComptimeOp) { return params ? Value() : boolean(type, false); })
      .Case([&](pop::OffsetOp offset) {
        return constantInteger(offset.getIndex()) == 0 ? offset.getBase() : Value();
      })
      .Default(Value());
}

bool Folder::isWithoutEffect(Operation *op) const {
  if (auto store = dyn_cast<pop::StoreOp>(op))
    return isEmpty(store.getValue().getType()) || store.getValue().getDefiningOp<kgen::UndefOp>();
  if (isa<pop::MemcpyOp, pop::MemmoveOp, pop::MemsetOp>(op))
    return constantInteger(op->getOperand(2)) == 0;
  auto assertion = dyn_cast<kgen::ParamAssertOp>(op);
  return assertion && assertion.getCondition() == params->boolean(true);
}

/// Spells the initialisation of a register value as a plain store, which promotion understands.
bool Folder::expandParamStore(Operation *op) {
  auto store = dyn_cast<kgen::ParamStoreOp>(op);
  Param pointee = store ? registerPointee(store.getAddress(), *params) : Param();
  if (!pointee)
    return false;
  builder.setInsertionPoint(op);
  Value value =
      kgen::ParamConstantOp::create(builder, op->getLoc(), asType(pointee), store.getValue());
  pop::StoreOp::create(builder, op->getLoc(), value, store.getAddress(), /*alignment=*/nullptr);
  return true;
}

bool Folder::fold(Operation *op) {
  if (op->getNumResults() == 0) {
    if (!isWithoutEffect(op) && !expandParamStore(op))
      return false;
  } else {
    Value simpler = simplerValue(op);
    if (!simpler || simpler.getType() != op->getResult(0).getType())
      return false;
    op->getResult(0).replaceAllUsesWith(simpler);
  }
  op->erase();
  return true;
}

} // namespace fervor::opt
