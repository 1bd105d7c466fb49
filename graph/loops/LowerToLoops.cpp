#include "graph/loops/LowerToLoops.h"

#include "graph/dialects/mo/KernelStructure.h"
#include "graph/loops/Elements.h"

namespace fervor::graph {

Exprs portSizes(TensorType type, size_t batchRank) {
  ArrayRef<Expr> own = type.getShape().drop_front(batchRank);
  return {product(type.getShape().take_front(batchRank)), product(own.drop_back(!own.empty())),
          product(own.take_back())};
}

size_t batchRankOf(Operation *kernel) {
  auto custom = dyn_cast<map::KernelOp>(kernel);
  return custom ? custom.getBatch() : typeOf(kernel->getResult(0)).rank() - 2;
}

namespace {

using mo::KernelStructure;
using Body = function_ref<Value(ElementBuilder &, const Exprs &at)>;

class Lowering {
public:
  explicit Lowering(Operation *op)
      : builder(op), location(op->getLoc()), type(typeOf(op->getResult(0))) {}

  SmallVector<Value> lower(Operation *op);

private:
  map::NestOp nest(TensorType result, ArrayRef<Expr> sizes, size_t inner, Body body);
  Value nest(Body body) { return nest(type, type.getShape(), 0, body); }
  map::NestOp reshaped(Value input, TensorType result, ArrayRef<Expr> sizes);
  Value reshaped(Value input) { return reshaped(input, type, type.getShape()); }
  Value port(Value input, TensorType seenAs, size_t batchRank = 0);

  Value lowerValue(Operation *op);
  Value lowerUpdate(mo::UpdateOp op);
  Value lowerConcat(mo::ConcatOp op);
  Value lowerGather(mo::GatherOp op);
  Value lowerReduce(mo::ReduceOp op);
  Value lowerMatmul(mo::MatmulOp op);
  Value lowerCumulate(mo::CumulateOp op);
  Value lowerScatter(mo::ScatterOp op);
  Value libraryKernel(StringRef symbol, StringRef function, bool updatesInput, ValueRange ports,
                      TensorType result);
  SmallVector<Value> lowerCustom(mo::CustomOp op);

  OpBuilder builder;
  Location location;
  TensorType type;
};

map::NestOp Lowering::nest(TensorType result, ArrayRef<Expr> sizes, size_t inner, Body body) {
  auto op = map::NestOp::create(builder, location, result, sizes, inner);
  ElementBuilder make(OpBuilder::atBlockEnd(&op.getRegion().emplaceBlock()), location, sizes);
  Value element = make.cast(body(make, make.domain.counters()), result.getElement());
  map::YieldOp::create(make.builder, location, element);
  return op;
}

map::NestOp Lowering::reshaped(Value input, TensorType result, ArrayRef<Expr> sizes) {
  return nest(result, sizes, 0, [&](ElementBuilder &make, const Exprs &at) {
    return make.load(input, make.domain.indicesOf(offsetOf(at, sizes), typeOf(input).getShape()));
  });
}

Value Lowering::port(Value input, TensorType seenAs, size_t batchRank) {
  map::NestOp op = reshaped(input, seenAs, portSizes(seenAs, batchRank));
  op.setLazy(true);
  return op;
}

Value Lowering::lowerUpdate(mo::UpdateOp op) {
  return nest([&](ElementBuilder &make, const Exprs &at) {
    Exprs indices;
    Value inside = make.constant(builder.getBoolAttr(true));
    for (auto [index, start, step, size] :
         llvm::zip(at, op.getStarts(), op.getSteps(), typeOf(op.getValues()).getShape())) {
      Expr distance = step > 0 ? index - start : start - index;
      indices.push_back(make.domain.floorDivide(distance, std::abs(step)));
      for (Value test : {make.within(indices.back(), size),
                         make.within(make.domain.remainder(distance, std::abs(step)), 1)})
        inside = make.apply(Function::BitAnd, {inside, test});
    }
    Value written = make.load(op.getValues(), indices, {}, inside);
    return make.apply(Function::Select, {inside, written, make.load(op.getTarget(), at)});
  });
}

Value Lowering::lowerConcat(mo::ConcatOp op) {
  return nest([&](ElementBuilder &make, const Exprs &at) {
    Value result;
    Exprs indices = at;
    Expr &index = indices[op.getAxis()];
    for (Value input : op.getInputs()) {
      const Expr &size = typeOf(input).getShape()[op.getAxis()];
      Value inside = make.within(index, size);
      Value part = make.load(input, indices, {}, inside);
      result = result ? make.apply(Function::Select, {inside, part, result}) : part;
      index = index - size;
    }
    return result;
  });
}

Value Lowering::lowerGather(mo::GatherOp op) {
  return nest([&](ElementBuilder &make, const Exprs &at) {
    size_t axis = op.getAxis(), count = typeOf(op.getIndices()).rank() - op.getBatch();
    Exprs where(ArrayRef(at).take_front(op.getBatch()));
    llvm::append_range(where, ArrayRef(at).slice(axis, count));
    const Expr &size = typeOf(op.getInput()).getShape()[axis];
    Value position = make.position(make.load(op.getIndices(), where), size);

    Exprs indices(ArrayRef(at).take_front(axis));
    indices.push_back(Expr::value(0));
    llvm::append_range(indices, ArrayRef(at).drop_front(axis + count));
    return make.load(op.getInput(), indices, position, make.within(Expr::value(0), size, position));
  });
}

Value Lowering::lowerReduce(mo::ReduceOp op) {
  ArrayRef<Expr> shape = typeOf(op.getInput()).getShape();
  auto order = llvm::filter_to_vector(llvm::seq<int64_t>(shape.size()), [&](int64_t axis) {
    return !llvm::is_contained(op.getAxes(), axis);
  });
  llvm::append_range(order, op.getAxes());
  auto sizes = llvm::map_to_vector(order, [&](int64_t axis) { return shape[axis]; });
  return nest(type, sizes, op.getAxes().size(), [&](ElementBuilder &make, const Exprs &at) {
    Exprs indices(at.size());
    for (auto [axis, counter] : llvm::zip(order, at))
      indices[axis] = counter;
    Value element = make.load(op.getInput(), indices);
    return map::ReduceOp::create(make.builder, location, element.getType(), op.getFunction(),
                                 element);
  });
}

/// In a body, a product this small is faster as loops that fuse than as a call of the library.
bool isTinyStep(mo::MatmulOp op) {
  constexpr int64_t mostMultiplications = 2048;
  Expr work = op.getType().count() * typeOf(op.getLhs()).getShape().back();
  return cast<mo::GraphOp>(op->getParentOp()).getSymName() &&
         !mo::isHalf(op.getType().getElement()) &&
         work.constant().value_or(INT64_MAX) <= mostMultiplications;
}

Value Lowering::lowerMatmul(mo::MatmulOp op) {
  if (type.getElement().isFloat() && !isTinyStep(op)) {
    auto widened = [&](Value tensor) {
      return typeOf(tensor).withElement(mo::computedAs(type.getElement()));
    };
    Value lhs = port(op.getLhs(), widened(op.getLhs()), type.rank() - 2);
    Value rhs = port(op.getRhs(), widened(op.getRhs()), type.rank() - 2);
    Value product = map::MatmulOp::create(builder, location, widened(op), lhs, rhs);
    return product.getType() == type ? product : reshaped(product);
  }
  Exprs sizes(type.getShape());
  sizes.push_back(typeOf(op.getLhs()).getShape().back());
  return nest(type, sizes, 1, [&](ElementBuilder &make, const Exprs &at) {
    Exprs left(ArrayRef(at).drop_back()), right = left;
    left.back() = right[right.size() - 2] = at.back();
    Value term =
        make.apply(Function::Mul, {make.load(op.getLhs(), left), make.load(op.getRhs(), right)});
    return map::ReduceOp::create(make.builder, location, term.getType(), Function::Add, term);
  });
}

Value Lowering::libraryKernel(StringRef symbol, StringRef function, bool updatesInput,
                              ValueRange ports, TensorType result) {
  KernelStructure structure{
      .symbol = builder.getStringAttr(symbol),
      .structParameters =
          builder.getDictionaryAttr(builder.getNamedAttr("name", builder.getStringAttr(function))),
      .inputs = SmallVector(ports.size(), KernelStructure::Access::Load),
      .takesEpilogue = !updatesInput,
      .updatesInput = updatesInput,
  };
  return reshaped(
      map::KernelOp::create(builder, location, result, ports, structure.write(), 0).getResult(0));
}

Value Lowering::lowerCumulate(mo::CumulateOp op) {
  ArrayRef<Expr> shape = type.getShape();
  size_t axis = op.getAxis();
  auto seenAs = TensorType::get(
      {product(shape.take_front(axis)), shape[axis], product(shape.drop_front(axis + 1))},
      mo::computedAs(type.getElement()));
  return libraryKernel("tensor_kernels.cumulate::Cumulate", mo::infoOf(op.getFunction()).name,
                       /*updatesInput=*/false, port(op.getInput(), seenAs), seenAs);
}

Value Lowering::lowerScatter(mo::ScatterOp op) {
  ArrayRef<Expr> shape = type.getShape();
  size_t axis = op.getAxis(), batch = op.getBatch();
  Expr batches = product(shape.take_front(batch));
  Expr count = product(typeOf(op.getIndices()).getShape().drop_front(batch));
  auto around = [&](const Expr &size) {
    return TensorType::get({batches, product(shape.slice(batch, axis - batch)), size,
                            product(shape.drop_front(axis + 1))},
                           mo::computedAs(type.getElement()));
  };
  SmallVector<Value> ports{port(op.getTarget(), around(shape[axis]))};
  ports.push_back(port(op.getIndices(), typeOf(op.getIndices()).withShape({batches, count})));
  ports.push_back(port(op.getUpdates(), around(count)));
  return libraryKernel("tensor_kernels.scatter::Scatter",
                       op.getFunction() ? mo::infoOf(*op.getFunction()).name : "",
                       /*updatesInput=*/true, ports, around(shape[axis]));
}

SmallVector<Value> Lowering::lowerCustom(mo::CustomOp op) {
  auto structure = KernelStructure::read(op.getStructureAttr());
  if (structure.isElementwise)
    return {nest([&](ElementBuilder &make, const Exprs &at) {
      auto inputs =
          llvm::map_to_vector(op.getInputs(), [&](Value input) { return make.load(input, at); });
      return map::CallOp::create(make.builder, location, type.getElement(), inputs,
                                 op.getStructureAttr(), type.getShape().drop_front(op.getBatch()));
    })};
  SmallVector<Value> inputs;
  for (auto [input, access] : llvm::zip(op.getInputs(), structure.inputs))
    inputs.push_back(access == KernelStructure::Access::Pointer
                         ? input
                         : port(input, typeOf(input), op.getBatch()));
  return map::KernelOp::create(builder, location, op.getResultTypes(), inputs,
                               op.getStructureAttr(), op.getBatch())
      .getResults();
}

Value Lowering::lowerValue(Operation *op) {
  Value input = op->getNumOperands() > 0 ? op->getOperand(0) : nullptr;
  auto view = [&](function_ref<Expr(const Exprs &at, size_t axis)> indexOf) {
    return nest([&](ElementBuilder &make, const Exprs &at) {
      return make.load(input, llvm::map_to_vector<4>(llvm::seq(at.size()), [&](size_t axis) {
                         return indexOf(at, axis);
                       }));
    });
  };
  using Make = ElementBuilder &;
  using At = const Exprs &;
  return llvm::TypeSwitch<Operation *, Value>(op)
      .Case([&](mo::ConstantOp op) {
        return nest([&](Make make, At) { return make.constant(op.getValue()); });
      })
      .Case([&](mo::SizeOp op) {
        return nest([&](Make make, At) { return make.index(op.getValue()); });
      })
      .Case([&](mo::IotaOp) { return nest([&](Make make, At at) { return make.index(at[0]); }); })
      .Case([&](mo::ApplyOp op) {
        return nest([&](Make make, At at) {
          return make.apply(op.getFunction(), llvm::map_to_vector(op.getInputs(), [&](Value input) {
                              return make.load(input, at);
                            }));
        });
      })
      .Case([&](mo::CastOp) { return view([](At at, size_t axis) { return at[axis]; }); })
      .Case([&](mo::BitcastOp) {
        return nest([&](Make make, At at) {
          Value bits = make.load(input, at);
          return map::BitcastOp::create(make.builder, location, type.getElement(), bits);
        });
      })
      .Case([&](mo::BroadcastOp) {
        ArrayRef<Expr> shape = typeOf(input).getShape();
        return view([&](At at, size_t axis) { return shape[axis] == 1 ? Expr() : at[axis]; });
      })
      .Case([&](mo::ReshapeOp) { return reshaped(input); })
      .Case([&](mo::TransposeOp op) {
        ArrayRef<int64_t> order = op.getOrder();
        return view(
            [&](At at, int64_t axis) { return at[llvm::find(order, axis) - order.begin()]; });
      })
      .Case([&](mo::SliceOp op) {
        return view([&](At at, size_t axis) {
          return op.getStarts()[axis] + at[axis] * op.getSteps()[axis];
        });
      })
      .Case([&](mo::IndexOp op) {
        return nest(
            [&](Make make, At at) { return make.position(make.load(input, at), op.getSize()); });
      })
      .Case([&](mo::UpdateOp op) { return lowerUpdate(op); })
      .Case([&](mo::ConcatOp op) { return lowerConcat(op); })
      .Case([&](mo::GatherOp op) { return lowerGather(op); })
      .Case([&](mo::ReduceOp op) { return lowerReduce(op); })
      .Case([&](mo::MatmulOp op) { return lowerMatmul(op); })
      .Case([&](mo::CumulateOp op) { return lowerCumulate(op); })
      .Case([&](mo::ScatterOp op) { return lowerScatter(op); });
}

SmallVector<Value> Lowering::lower(Operation *op) {
  if (auto custom = dyn_cast<mo::CustomOp>(op))
    return lowerCustom(custom);
  return {lowerValue(op)};
}

} // namespace

LogicalResult lowerToLoops(mo::GraphOp graph) {
  for (Operation &op : llvm::make_early_inc_range(*graph.getBody())) {
    if (!isa<mo::MODialect>(op.getDialect()) || op.getNumResults() == 0 ||
        isa<mo::InputOp, mo::BranchOp, mo::LoopOp>(op))
      continue;
    // An empty tensor needs no kernel to fill it.
    if (isa<mo::ConstantOp>(op) && typeOf(op.getResult(0)).count() == 0)
      continue;
    if (auto custom = dyn_cast<mo::CustomOp>(op))
      if (!custom.getStructure() ||
          KernelStructure::read(*custom.getStructure()).inputs.size() != op.getNumOperands())
        return op.emitOpError("has not been examined");
    op.replaceAllUsesWith(Lowering(&op).lower(&op));
    op.erase();
  }
  return success();
}

} // namespace fervor::graph
