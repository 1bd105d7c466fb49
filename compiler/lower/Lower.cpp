#include "compiler/lower/Lower.h"

#include "llvm/ADT/TypeSwitch.h"

namespace fervor::lower {
namespace {

using kgen::Param;
using kgen::Passing;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

bool hasErrorSlot(ArrayRef<int8_t> passing) {
  return llvm::is_contained(passing, static_cast<int8_t>(Passing::ErrorSlot));
}

class FunctionLowering {
public:
  FunctionLowering(lit::FnOp function, kgen::Params &params)
      : function(function), params(params), builder(function.getContext()),
        flagType(kgen::ParamType::get(params.context, params.boolType)),
        raises(hasErrorSlot(function.getPassing())) {}

  kgen::GeneratorOp run() {
    lowerBlock(function.getBody().front());

    SmallVector<Type, 1> results = erased(function.getFunctionType().getResults());
    if (raises)
      results = {flagType};
    // A parameter keeps its Reference even if it is an origin, since bindings go by position.
    if (function->getBlock())
      builder.setInsertionPoint(function);
    else
      builder.clearInsertionPoint();
    auto generator = kgen::GeneratorOp::create(
        builder, function.getLoc(), function.getSymbol(),
        builder.getFunctionType(function.getBody().getArgumentTypes(), results),
        function.getParameters(), function.getPassing(),
        params.eraseOrigins(function.getInlineLevel()), function.getCAbi(), function.getNoReturn());
    generator.getBody().takeBody(function.getBody());
    function.erase();
    return generator;
  }

private:
  Type erased(Type type) {
    auto symbolic = dyn_cast<kgen::ParamType>(type);
    if (!symbolic || !symbolic.getValue().has(Param::HasOrigin))
      return type;
    return kgen::ParamType::get(params.context, params.eraseOrigins(symbolic.getValue()));
  }

  SmallVector<Type, 1> erased(mlir::TypeRange types) {
    return llvm::map_to_vector<1>(types, [&](Type type) { return erased(type); });
  }

  void eraseOriginsInAttributes(Operation *op) {
    if (!op->getPropertiesStorageSize())
      return;
    for (StringAttr name : op->getName().getAttributeNames())
      if (auto value = dyn_cast_or_null<Param>(op->getInherentAttr(name).value_or(nullptr)))
        if (value.has(Param::HasOrigin))
          op->setInherentAttr(name, params.eraseOrigins(value));
  }

  void lowerBlock(mlir::Block &block) {
    for (Value argument : block.getArguments())
      argument.setType(erased(argument.getType()));
    for (Operation &op : llvm::make_early_inc_range(block)) {
      for (Value result : op.getResults())
        result.setType(erased(result.getType()));
      eraseOriginsInAttributes(&op);
      for (mlir::Region &region : op.getRegions())
        if (!region.empty())
          lowerBlock(region.front());
      builder.setInsertionPoint(&op);
      if (replace(&op))
        op.erase();
    }
  }

  /// Emits what `op` lowers to, and returns false if it stays as it is.
  bool replace(Operation *op) {
    if (auto rebind = dyn_cast<kgen::RebindOp>(op)) {
      if (rebind.getType() != rebind.getInput().getType())
        return false;
      rebind.replaceAllUsesWith(rebind.getInput());
      return true;
    }
    if (op->getDialect() != function->getDialect())
      return false;
    // Uses and ownership marks lower to nothing.
    llvm::TypeSwitch<Operation *>(op)
        .Case<lit::VarOp, lit::FieldOp, lit::LoadOp, lit::StoreOp, lit::DestroyOp, lit::CallOp,
              lit::ReturnOp>([&](auto typed) { lower(typed); })
        .Case([&](lit::CopyOp copy) { lowerTransfer<kgen::CopyOp>(copy); })
        .Case([&](lit::MoveOp move) { lowerTransfer<kgen::MoveOp>(move); })
        .Case([&](lit::RaiseOp raise) { returnFlag(raise.getLoc(), true); });
    return true;
  }

  /// The type behind `address`, if that is a register type.
  Type registerPointee(Value address) {
    auto type = dyn_cast<kgen::ParamType>(address.getType());
    if (!type || !type.getValue().is(kgen::ParamKind::PointerType))
      return {};
    Param pointee = type.getValue().operand(0);
    return params.isRegisterType(pointee) ? kgen::ParamType::get(params.context, pointee) : Type();
  }

  Value load(Location location, Type type, Value address) {
    return pop::LoadOp::create(builder, location, type, address, /*alignment=*/nullptr);
  }

  void store(Location location, Value value, Value address) {
    pop::StoreOp::create(builder, location, value, address, /*alignment=*/nullptr);
  }

  void lower(lit::VarOp variable) {
    auto storage = pop::StackAllocationOp::create(builder, variable.getLoc(), variable.getType(),
                                                  mlir::ValueRange());
    if (!variable.getName().empty())
      storage.setNameAttr(variable.getNameAttr());
    variable.replaceAllUsesWith(storage.getResult());
  }

  void lower(lit::FieldOp field) {
    field.replaceAllUsesWith(kgen::StructAddressOp::create(builder, field.getLoc(), field.getType(),
                                                           field.getBase(), field.getIndexAttr(),
                                                           /*container=*/nullptr)
                                 .getResult());
  }

  void lower(lit::LoadOp op) {
    op.replaceAllUsesWith(load(op.getLoc(), op.getType(), op.getAddress()));
  }

  void lower(lit::StoreOp op) { store(op.getLoc(), op.getValue(), op.getAddress()); }

  template <typename Lowered, typename Transfer>
  void lowerTransfer(Transfer op) {
    if (Type type = registerPointee(op.getSource()))
      store(op.getLoc(), load(op.getLoc(), type, op.getSource()), op.getDestination());
    else
      Lowered::create(builder, op.getLoc(), op.getSource(), op.getDestination());
  }

  void lower(lit::DestroyOp op) {
    if (!registerPointee(op.getAddress()))
      kgen::DestroyOp::create(builder, op.getLoc(), op.getAddress(), op.getFieldwise());
  }

  void lower(lit::CallOp call) {
    Location location = call.getLoc();
    bool mayRaise = hasErrorSlot(call.getPassing());
    Type result = mayRaise ? flagType : call.getResult() ? call.getResult().getType() : Type();
    Operation *lowered =
        call.getPointer()
            ? kgen::CallIndirectOp::create(builder, location, result, call.getPointer(),
                                           call.getPassingAttr(), call.getCAbiAttr(),
                                           call.getArguments())
                  .getOperation()
            : kgen::ParamCallOp::create(builder, location, result, call.getCalleeAttr(),
                                        call.getPassingAttr(), call.getArguments());
    if (!mayRaise)
      return call->replaceAllUsesWith(lowered);
    auto check = hlcf::IfOp::create(builder, location, mlir::TypeRange(), lowered->getResult(0));
    check.getThenRegion().takeBody(call.getOnError());
    builder.createBlock(&check.getElseRegion());
    hlcf::YieldOp::create(builder, location, mlir::ValueRange());
  }

  void lower(lit::ReturnOp op) {
    if (raises)
      return returnFlag(op.getLoc(), false);
    // The ownership pass has shown that control cannot get here without the value.
    if (op->getNumOperands() < function.getFunctionType().getNumResults())
      hlcf::UnreachableOp::create(builder, op.getLoc());
    else
      hlcf::ReturnOp::create(builder, op.getLoc(), op->getOperands());
  }

  void returnFlag(Location location, bool raised) {
    Value flag = kgen::ParamConstantOp::create(builder, location, flagType, params.boolean(raised));
    hlcf::ReturnOp::create(builder, location, flag);
  }

  lit::FnOp function;
  kgen::Params &params;
  mlir::OpBuilder builder;
  Type flagType;
  bool raises;
};

} // namespace

kgen::GeneratorOp lowerToGenerator(lit::FnOp function, kgen::Params &params) {
  return FunctionLowering(function, params).run();
}

} // namespace fervor::lower
