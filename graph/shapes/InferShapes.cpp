#include "graph/shapes/InferShapes.h"

#include "graph/dialects/mo/GraphBuilder.h"
#include "graph/dialects/mo/KernelStructure.h"

namespace fervor::graph {
namespace {

/// JAX's lattice, with 64-bit types.
Type promote(Type left, Type right) {
  MLIRContext *context = left.getContext();
  if (left == right || mo::isBool(right))
    return left;
  if (mo::isBool(left))
    return right;
  if (left.isFloat() != right.isFloat())
    return left.isFloat() ? left : right;
  if (mo::isHalf(left) && mo::isHalf(right))
    return mlir::Float32Type::get(context);
  if (left.isSignedInteger() == right.isSignedInteger())
    return mo::byteSize(left) > mo::byteSize(right) ? left : right;
  auto signedWidth = [](Type type) {
    return type.getIntOrFloatBitWidth() * (type.isSignedInteger() ? 1 : 2);
  };
  unsigned width = std::max(signedWidth(left), signedWidth(right));
  if (width > 64)
    return mlir::Float64Type::get(context);
  return mlir::IntegerType::get(context, width, mlir::IntegerType::Signed);
}

Type commonElement(ValueRange tensors) {
  Type element = typeOf(tensors.front()).getElement();
  for (Value tensor : tensors)
    element = promote(element, typeOf(tensor).getElement());
  return element;
}

StringRef labelOf(Operation *op) {
  if (auto apply = dyn_cast<rmo::ApplyOp>(op))
    return mo::infoOf(apply.getFunction()).name;
  if (auto custom = dyn_cast<rmo::CustomOp>(op))
    return custom.getName();
  if (auto library = dyn_cast<rmo::LibraryOp>(op))
    return library.getName().take_until([](char c) { return c == '.' || c == ':'; });
  if (auto reduce = dyn_cast<rmo::ReduceOp>(op))
    return reduce.getFunction() == Function::Add   ? "sum"
           : reduce.getFunction() == Function::Mul ? "prod"
           : reduce.getFunction() == Function::Max ? "reduce_max"
                                                   : "reduce_min";
  return op->getName().stripDialect();
}

class Inference {
public:
  explicit Inference(mo::GraphOp graph)
      : builder(OpBuilder::atBlockEnd(graph.getBody())), make(builder, graph.getLoc()) {}

  LogicalResult lower(Operation *op);

private:
  Value lowerValue(Operation *op, ArrayRef<Value> inputs);
  /// For an operation that states its results' types.
  Operation *lowerTyped(Operation *op, ArrayRef<Type> types, ArrayRef<Value> inputs);
  Operation *lowerLibrary(rmo::LibraryOp op, ArrayRef<Type> types, ArrayRef<Value> inputs);
  Value lowerApply(Function function, SmallVector<Value> inputs);
  Value lowerMatmul(Value lhs, Value rhs);
  Value lowerReshape(Value input, ArrayRef<Expr> shape);
  std::optional<Exprs> broadcastShapes(ArrayRef<Expr> left, ArrayRef<Expr> right);
  LogicalResult checkShape(ArrayRef<Expr> shape);
  void require(const Expr &value, const Twine &message);
  void requireWindow(TensorType whole, ArrayRef<Expr> starts, ArrayRef<int64_t> steps,
                     ArrayRef<Expr> shape);

  OpBuilder builder;
  mo::GraphBuilder make;
  DenseMap<Value, Value> values;
  DenseSet<mlir::Attribute> required;
};

void Inference::require(const Expr &value, const Twine &message) {
  auto attribute = mo::ExprAttr::get(builder.getContext(), value);
  if (!Domain().isNonNegative(value) && required.insert(attribute).second)
    mo::RequireOp::create(builder, make.location, attribute, builder.getStringAttr(message));
}

LogicalResult Inference::checkShape(ArrayRef<Expr> shape) {
  if (std::optional<std::string> fault = mo::shapeFault(shape))
    return mlir::emitError(make.location, *fault);
  for (const Expr &size : shape)
    if (!size.constant())
      require(size, "the size " + size.str() + " is negative");
  return success();
}

void Inference::requireWindow(TensorType whole, ArrayRef<Expr> starts, ArrayRef<int64_t> steps,
                              ArrayRef<Expr> shape) {
  std::string message = "a slice of shape " + describe(shape) + " from " + describe(starts) +
                        " does not fit in " + describe(whole.getShape());
  for (auto [size, start, step, count] : llvm::zip(whole.getShape(), starts, steps, shape)) {
    // An empty slice may start anywhere.
    Expr weight = count.constant() ? Expr(count != 0) : count;
    Expr last = start + (count - 1) * step;
    require(weight * (step > 0 ? start : last), message);
    require(weight * (size - 1 - (step > 0 ? last : start)), message);
  }
}

std::optional<Exprs> Inference::broadcastShapes(ArrayRef<Expr> left, ArrayRef<Expr> right) {
  Exprs shape(left.size() > right.size() ? left : right);
  for (auto [size, a, b] :
       llvm::zip(llvm::reverse(shape), llvm::reverse(left), llvm::reverse(right))) {
    if (a != b && a != 1 && b != 1) {
      mlir::emitError(make.location)
          << "the shapes " << describe(left) << " and " << describe(right) << " do not broadcast";
      return std::nullopt;
    }
    size = a == 1 ? b : a;
  }
  return shape;
}

Value Inference::lowerApply(Function function, SmallVector<Value> inputs) {
  const mo::FunctionInfo &info = mo::infoOf(function);
  if (inputs.size() != info.operands) {
    mlir::emitError(make.location)
        << "'" << info.name << "' takes " << info.operands << " operands";
    return {};
  }
  bool hasCondition = function == Function::Select;
  Type element = commonElement(ValueRange(inputs).drop_front(hasCondition));
  if (info.domain == mo::FunctionInfo::Floats && !element.isFloat())
    element = mo::byteSize(element) == 8 ? builder.getF64Type() : builder.getF32Type();
  std::optional<Exprs> shape = Exprs();
  for (Value input : inputs)
    if (!(shape = broadcastShapes(*shape, typeOf(input).getShape())))
      return {};
  for (auto [position, input] : llvm::enumerate(inputs))
    input = make.broadcast(
        make.cast(input, hasCondition && position == 0 ? builder.getI1Type() : element), *shape);
  return make.apply(function, inputs);
}

Value Inference::lowerMatmul(Value lhs, Value rhs) {
  ArrayRef<Expr> left = typeOf(lhs).getShape(), right = typeOf(rhs).getShape();
  if (left.size() < 2 || right.size() < 2 || left.back() != right[right.size() - 2]) {
    mlir::emitError(make.location) << "cannot multiply matrices of the shapes " << describe(left)
                                   << " and " << describe(right);
    return {};
  }
  std::optional<Exprs> batch = broadcastShapes(left.drop_back(2), right.drop_back(2));
  if (!batch)
    return {};
  Type element = commonElement({lhs, rhs});
  auto stretch = [&](Value operand) {
    Exprs shape = *batch;
    llvm::append_range(shape, typeOf(operand).getShape().take_back(2));
    return make.broadcast(make.cast(operand, element), shape);
  };
  lhs = stretch(lhs);
  return make.matmul(lhs, stretch(rhs));
}

Value Inference::lowerReshape(Value input, ArrayRef<Expr> shape) {
  Value result = make.reshape(input, shape);
  if (Expr excess = typeOf(input).count() - product(shape); result && excess != 0)
    for (const Expr &value : {excess, excess * -1})
      require(value,
              "cannot reshape " + describe(typeOf(input).getShape()) + " to " + describe(shape));
  return result;
}

Value Inference::lowerValue(Operation *op, ArrayRef<Value> inputs) {
  TensorType scalar = TensorType::get({}, mo::indexElement(builder.getContext()));
  TensorType first = inputs.empty() ? scalar : typeOf(inputs.front());
  auto castToFirst = [&](Value value) { return make.cast(value, first.getElement()); };
  auto checkElement = [&](Type element) {
    if (!mo::isElement(element))
      mlir::emitError(make.location) << "a tensor cannot hold " << element;
    return mo::isElement(element);
  };
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](rmo::InputOp input) {
        return mo::InputOp::create(builder, make.location, input.getTensor(),
                                   input.getDeviceAttr());
      })
      .Case([&](rmo::ConstantOp op) { return make.make<mo::ConstantOp>(scalar, op.getValue()); })
      .Case([&](rmo::SizeOp op) { return make.make<mo::SizeOp>(scalar, op.getValue()); })
      .Case([&](rmo::IotaOp op) { return make.make<mo::IotaOp>(scalar.withShape(op.getCount())); })
      .Case([&](rmo::ApplyOp op) { return lowerApply(op.getFunction(), llvm::to_vector(inputs)); })
      .Case([&](rmo::CastOp op) {
        return checkElement(op.getElement()) ? make.cast(inputs[0], op.getElement()) : nullptr;
      })
      .Case([&](rmo::BitcastOp op) {
        return checkElement(op.getElement())
                   ? make.make<mo::BitcastOp>(first.withElement(op.getElement()), inputs[0])
                   : nullptr;
      })
      .Case([&](rmo::BroadcastOp op) { return make.broadcast(inputs[0], op.getShape()); })
      .Case([&](rmo::ReshapeOp op) { return lowerReshape(inputs[0], op.getShape()); })
      .Case([&](rmo::TransposeOp op) {
        return make.make<mo::TransposeOp>(first, inputs[0], op.getOrder());
      })
      .Case([&](rmo::SliceOp op) {
        requireWindow(first, op.getStarts(), op.getSteps(), op.getShape());
        return make.make<mo::SliceOp>(first.withShape(op.getShape()), inputs[0], op.getStarts(),
                                      op.getSteps());
      })
      .Case([&](rmo::UpdateOp op) {
        requireWindow(first, op.getStarts(), op.getSteps(), typeOf(inputs[1]).getShape());
        return make.make<mo::UpdateOp>(first, inputs[0], castToFirst(inputs[1]), op.getStarts(),
                                       op.getSteps());
      })
      .Case([&](rmo::ConcatOp op) {
        Type element = inputs.empty() ? Type() : commonElement(inputs);
        auto parts =
            llvm::map_to_vector(inputs, [&](Value input) { return make.cast(input, element); });
        return make.make<mo::ConcatOp>(first, parts, op.getAxis());
      })
      .Case([&](rmo::ReduceOp op) {
        auto axes = llvm::to_vector(op.getAxes());
        llvm::sort(axes);
        return make.make<mo::ReduceOp>(first, op.getFunction(), inputs[0], axes);
      })
      .Case([&](rmo::CumulateOp op) {
        return make.make<mo::CumulateOp>(first, op.getFunction(), inputs[0], op.getAxis());
      })
      .Case([&](rmo::MatmulOp) { return lowerMatmul(inputs[0], inputs[1]); })
      .Case([&](rmo::IndexOp op) { return make.make<mo::IndexOp>(first, inputs[0], op.getSize()); })
      .Case([&](rmo::GatherOp op) {
        return make.make<mo::GatherOp>(first, inputs[0], inputs[1], op.getAxis(), op.getBatch());
      })
      .Case([&](rmo::ScatterOp op) {
        return make.make<mo::ScatterOp>(first, inputs[0], inputs[1], castToFirst(inputs[2]),
                                        op.getAxis(), op.getBatch(), op.getFunctionAttr());
      });
}

Operation *Inference::lowerLibrary(rmo::LibraryOp op, ArrayRef<Type> types,
                                   ArrayRef<Value> inputs) {
  auto structure = mo::KernelStructure::read(
      builder.getDictionaryAttr(builder.getNamedAttr("inputs", op.getReads())));
  structure.symbol = builder.getStringAttr("tensor_kernels." + op.getName());
  structure.structParameters = op.getParameters();
  structure.takesEpilogue = op.getEpilogue() && types.size() == 1;
  auto isWellFormed = [](mlir::NamedAttribute entry) {
    return mo::isParameterValue(entry.getValue()) &&
           llvm::all_of(entry.getName().getValue(),
                        [](char letter) { return llvm::isAlnum(letter) || letter == '_'; });
  };
  if (structure.inputs.size() != inputs.size() || !llvm::all_of(op.getParameters(), isWellFormed)) {
    mlir::emitError(make.location, "a library kernel needs an entry of 'reads' for each input, "
                                   "and parameters with plain names and values");
    return nullptr;
  }
  return mo::CustomOp::create(builder, make.location, types, op.getName(), inputs,
                              builder.getArrayAttr({}), 0, op.getParameters(), structure.write());
}

Operation *Inference::lowerTyped(Operation *op, ArrayRef<Type> types, ArrayRef<Value> inputs) {
  return llvm::TypeSwitch<Operation *, Operation *>(op)
      .Case([&](rmo::CustomOp op) {
        return mo::CustomOp::create(builder, make.location, types, op.getName(), inputs,
                                    op.getPaths(), op.getBatch(), op.getParameters(), nullptr);
      })
      .Case([&](rmo::LibraryOp op) { return lowerLibrary(op, types, inputs); })
      .Case([&](rmo::BranchOp op) {
        return mo::BranchOp::create(builder, make.location, types, inputs.front(), op.getBodies(),
                                    inputs.drop_front());
      })
      .Case([&](rmo::LoopOp op) {
        if (op.getTimes())
          require(*op.getTimes(), "a loop cannot run " + op.getTimes()->str() + " times");
        return mo::LoopOp::create(builder, make.location, types, op.getStepAttr(), inputs,
                                  op.getSharedAttr(), op.getCarriedAttr(), op.getTimesAttr(),
                                  op.getReversedAttr());
      });
}

LogicalResult Inference::lower(Operation *op) {
  make.location = mlir::NameLoc::get(builder.getStringAttr(labelOf(op)), op->getLoc());
  auto inputs =
      llvm::map_to_vector(op->getOperands(), [&](Value value) { return values.lookup(value); });
  SmallVector<Value> results;
  if (isa<rmo::OutputOp>(op)) {
    mo::OutputOp::create(builder, op->getLoc(), inputs);
  } else if (auto rule = dyn_cast<rmo::RequireOp>(op)) {
    require(rule.getValue(), rule.getMessage());
  } else if (isa<rmo::CustomOp, rmo::LibraryOp, rmo::BranchOp, rmo::LoopOp>(op)) {
    auto types = op->getAttrOfType<mlir::ArrayAttr>("tensors").getAsValueRange<mlir::TypeAttr>();
    Operation *lowered = lowerTyped(op, llvm::to_vector(types), inputs);
    if (!lowered || failed(lowered->getName().verifyInvariants(lowered)))
      return failure();
    llvm::append_range(results, lowered->getResults());
  } else {
    results.push_back(lowerValue(op, inputs));
  }
  for (auto [loose, strict] : llvm::zip_equal(op->getResults(), results)) {
    if (!strict || failed(checkShape(typeOf(strict).getShape())))
      return failure();
    values[loose] = strict;
  }
  return success();
}

} // namespace

mo::GraphOp inferShapes(rmo::GraphOp graph) {
  OpBuilder builder(graph);
  auto strict =
      mo::GraphOp::create(builder, graph.getLoc(), graph.getDeviceAttr(), graph.getSymNameAttr());
  strict.getRegion().emplaceBlock();
  Inference inference(strict);
  for (Operation &op : *graph.getBody()) {
    if (failed(inference.lower(&op))) {
      strict.erase();
      return {};
    }
  }
  graph.erase();
  return strict;
}

} // namespace fervor::graph
