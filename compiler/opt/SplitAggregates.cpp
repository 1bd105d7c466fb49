// Scalar replacement of aggregates. An aggregate is split only as deep as its accesses reach.
#include "compiler/dialects/kgen/Layout.h"
#include "compiler/opt/Rewrite.h"

namespace fervor::opt {
namespace {

/// An aggregate with more parts than this stays whole.
constexpr uint64_t maxParts = 32;

/// A node in the tree of an allocation's fields and elements.
struct Part {
  Type type;
  /// Empty unless some access reaches inside.
  std::vector<Part> children;
  /// The new allocation of a part without children.
  Value address;
};

class Splitter {
public:
  Splitter(pop::StackAllocationOp allocation, kgen::Params *params)
      : allocation(allocation), params(params), builder(allocation) {}

  void run();

private:
  bool expand(Part &part);
  Part *locate(uint64_t offset, Type type);
  bool addAccess(Operation *user, Value address, function_ref<Part *(Type)> find);
  bool collectConcrete(Value address, uint64_t offset);
  bool collectParametric(Value address, Part &part);
  void allocate(Part &part);
  Value load(const Part &part, Location location);
  void store(const Part &part, Value value, Location location);

  pop::StackAllocationOp allocation;
  kgen::Params *params;
  mlir::OpBuilder builder;
  Part root;
  SmallVector<std::pair<Operation *, Part *>> accesses;
  /// The operations that compute addresses in the allocation, each before its users.
  SmallVector<Operation *> derived;
};

bool Splitter::expand(Part &part) {
  if (!part.children.empty())
    return true;
  SmallVector<Type> types;
  if (auto structure = dyn_cast<kgen::StructType>(part.type)) {
    llvm::append_range(types, structure.getFields());
  } else if (auto array = dyn_cast<kgen::ArrayType>(part.type)) {
    types.assign(std::min(array.getLength(), maxParts + 1), array.getElement());
  } else if (auto parametric = dyn_cast<kgen::ParamType>(part.type);
             parametric && parametric.getValue().is(kgen::ParamKind::StructType)) {
    for (const kgen::Field &field : params->declarations.fields(parametric.getValue())) {
      if (!field.type || !params->isRegisterType(field.type))
        return false;
      types.push_back(asType(params->eraseOrigins(field.type)));
    }
  }
  if (types.empty() || types.size() > maxParts)
    return false;
  for (Type type : types)
    part.children.push_back({type});
  return true;
}

/// The part that has this type and starts at `offset`, if there is one.
Part *Splitter::locate(uint64_t offset, Type type) {
  Part *part = &root;
  while (offset != 0 || part->type != type) {
    if (!expand(*part))
      return nullptr;
    auto structure = dyn_cast<kgen::StructType>(part->type);
    Part *inner = nullptr;
    for (auto [index, child] : llvm::enumerate(part->children)) {
      uint64_t size = kgen::sizeOf(child.type);
      uint64_t start = structure ? kgen::fieldOffset(structure, index) : index * size;
      if (offset >= start && offset - start < size) {
        inner = &child;
        offset -= start;
        break;
      }
    }
    if (!inner)
      return nullptr;
    part = inner;
  }
  return part;
}

bool Splitter::addAccess(Operation *user, Value address, function_ref<Part *(Type)> find) {
  auto load = dyn_cast<pop::LoadOp>(user);
  auto store = dyn_cast<pop::StoreOp>(user);
  Value moved = load ? load.getResult() : store ? store.getValue() : Value();
  Part *part = moved && moved != address ? find(moved.getType()) : nullptr;
  accesses.emplace_back(user, part);
  return part != nullptr;
}

bool Splitter::collectConcrete(Value address, uint64_t offset) {
  return llvm::all_of(address.getUsers(), [&](Operation *user) {
    uint64_t distance = 0;
    if (auto field = dyn_cast<kgen::StructAddressOp>(user)) {
      distance = kgen::fieldOffset(cast<kgen::StructType>(*field.getContainer()),
                                   cast<mlir::IntegerAttr>(field.getIndex()).getInt());
    } else if (auto step = dyn_cast<pop::OffsetOp>(user)) {
      std::optional<int64_t> index = constantInteger(step.getIndex());
      if (!index)
        return false;
      distance = *index * kgen::sizeOf(*step.getElement());
    } else {
      return addAccess(user, address, [&](Type type) { return locate(offset, type); });
    }
    derived.push_back(user);
    return collectConcrete(user->getResult(0), offset + distance);
  });
}

bool Splitter::collectParametric(Value address, Part &part) {
  return llvm::all_of(address.getUsers(), [&](Operation *user) {
    auto field = dyn_cast<kgen::StructAddressOp>(user);
    if (!field)
      return addAccess(user, address,
                       [&](Type type) { return type == part.type ? &part : nullptr; });
    auto index = dyn_cast<mlir::IntegerAttr>(field.getIndex());
    if (!index || !expand(part) || index.getValue().uge(part.children.size()))
      return false;
    derived.push_back(user);
    return collectParametric(field, part.children[index.getInt()]);
  });
}

void Splitter::allocate(Part &part) {
  for (Part &child : part.children)
    allocate(child);
  if (!part.children.empty())
    return;
  Type pointer = params ? asType(params->pointerType(cast<kgen::ParamType>(part.type).getValue()))
                        : allocation.getType();
  part.address = pop::StackAllocationOp::create(
      builder, allocation.getLoc(), pointer, /*count=*/nullptr, /*alignment=*/nullptr,
      /*escapes=*/nullptr, params ? nullptr : mlir::TypeAttr::get(part.type),
      allocation.getNameAttr());
}

Value Splitter::load(const Part &part, Location location) {
  if (part.children.empty())
    return pop::LoadOp::create(builder, location, part.type, part.address, /*alignment=*/nullptr);
  auto fields =
      llvm::map_to_vector(part.children, [&](const Part &child) { return load(child, location); });
  return kgen::StructCreateOp::create(builder, location, part.type, fields);
}

void Splitter::store(const Part &part, Value value, Location location) {
  if (part.children.empty())
    pop::StoreOp::create(builder, location, value, part.address, /*alignment=*/nullptr);
  for (auto [index, child] : llvm::enumerate(part.children))
    store(child, kgen::StructExtractOp::create(builder, location, child.type, value, index),
          location);
}

void Splitter::run() {
  auto count = dyn_cast_or_null<mlir::IntegerAttr>(allocation.getCountAttr());
  bool isSingle = !allocation.getCountAttr() || (count && count.getInt() == 1);
  if (params) {
    kgen::Param pointee = registerPointee(allocation, *params);
    if (!pointee || !isSingle)
      return;
    root.type = asType(pointee);
  } else {
    root.type = *allocation.getElement();
    if (!isSingle)
      root.type = kgen::ArrayType::get(allocation.getContext(), count.getInt(), root.type);
  }
  bool staysLocal = params ? collectParametric(allocation, root) : collectConcrete(allocation, 0);
  if (!staysLocal || (root.children.empty() && derived.empty()))
    return;

  allocate(root);
  for (auto [access, part] : accesses) {
    builder.setInsertionPoint(access);
    if (auto write = dyn_cast<pop::StoreOp>(access))
      store(*part, write.getValue(), access->getLoc());
    else
      access->getResult(0).replaceAllUsesWith(load(*part, access->getLoc()));
    access->erase();
  }
  for (Operation *op : llvm::reverse(derived))
    op->erase();
  allocation.erase();
}

} // namespace

void splitAggregates(Block &body, kgen::Params *params) {
  SmallVector<pop::StackAllocationOp> allocations;
  body.walk([&](pop::StackAllocationOp allocation) { allocations.push_back(allocation); });
  for (pop::StackAllocationOp allocation : allocations)
    Splitter(allocation, params).run();
}

} // namespace fervor::opt
