#include "compiler/codegen/CAbi.h"

#include "compiler/dialects/kgen/Layout.h"

namespace fervor::codegen {
namespace {

using kgen::DType;
using kgen::sizeOf;
using mlir::Type;

/// A scalar, a vector, a pointer or a union inside an aggregate.
struct Leaf {
  Type type;
  uint64_t offset;
};

/// No aggregate above this size travels in registers.
constexpr uint64_t largestRegisterValue = 64;

void collectLeaves(Type type, uint64_t offset, SmallVectorImpl<Leaf> &leaves) {
  if (sizeOf(type) == 0)
    return;
  if (auto structure = dyn_cast<kgen::StructType>(type)) {
    for (auto [index, field] : llvm::enumerate(structure.getFields()))
      collectLeaves(field, offset + kgen::fieldOffset(structure, index), leaves);
  } else if (auto array = dyn_cast<kgen::ArrayType>(type)) {
    for (uint64_t index = 0; index < array.getLength(); ++index)
      collectLeaves(array.getElement(), offset + index * sizeOf(array.getElement()), leaves);
  } else {
    leaves.push_back({type, offset});
  }
}

SmallVector<Leaf> leavesOf(Type type) {
  SmallVector<Leaf> leaves;
  if (sizeOf(type) <= largestRegisterValue)
    collectLeaves(type, 0, leaves);
  return leaves;
}

bool usesVectorRegister(Type leaf) {
  auto simd = dyn_cast<kgen::SimdType>(leaf);
  if (!simd)
    return false;
  return simd.getLength() == 1 ? kgen::isFloat(simd.getDtype()) : sizeOf(simd) >= 8;
}

/// Whether LLVM passes this leaf as C does.
bool isNative(Type leaf) {
  auto simd = dyn_cast<kgen::SimdType>(leaf);
  if (!simd)
    return isa<kgen::PointerType>(leaf);
  if (simd.getLength() == 1)
    return sizeOf(simd) <= 16;
  return simd.getDtype() != DType::Bool && sizeOf(simd) >= 16;
}

bool isSingleNativeLeaf(Type type, ArrayRef<Leaf> leaves) {
  return leaves.size() == 1 && isNative(leaves[0].type) && sizeOf(leaves[0].type) == sizeOf(type);
}

void assign(CValue &value, CValue::Kind kind, Type carrier = {}) {
  value.kind = kind;
  value.carrier = carrier;
}

class SystemV {
public:
  void classifyResult(CValue &value) {
    classify(value);
    if (value.kind == CValue::Stack) {
      assign(value, CValue::Pointer);
      --freeIntegers;
    }
  }

  void classifyArgument(CValue &value) {
    classify(value);
    if (!value.carrier)
      return;
    int integers = 0, vectors = 0;
    for (const Leaf &leaf : leavesOf(value.carrier)) {
      if (usesVectorRegister(leaf.type))
        ++vectors;
      else
        integers += sizeOf(leaf.type) > 8 ? 2 : 1;
    }
    if (integers <= freeIntegers && vectors <= freeVectors) {
      freeIntegers -= integers;
      freeVectors -= vectors;
    } else if (value.kind == CValue::Coerced) {
      // An aggregate is never split between registers and the stack.
      assign(value, CValue::Stack);
    }
  }

private:
  static void classify(CValue &value) {
    uint64_t size = sizeOf(value.type);
    SmallVector<Leaf> leaves = leavesOf(value.type);
    if (size == 0)
      return;
    if (isSingleNativeLeaf(value.type, leaves))
      return assign(value, CValue::Direct, leaves[0].type);
    if (size > 16)
      return assign(value, CValue::Stack);

    MLIRContext *context = value.type.getContext();
    SmallVector<Type, 2> words;
    for (const Leaf &leaf : leaves) {
      for (uint64_t word = leaf.offset / 8; 8 * word < leaf.offset + sizeOf(leaf.type); ++word) {
        if (word == words.size())
          words.push_back(kgen::SimdType::get(context, 1, DType::Float64));
        if (!usesVectorRegister(leaf.type))
          words[word] = kgen::SimdType::get(context, 1, DType::UInt64);
      }
    }
    assign(value, CValue::Coerced,
           words.size() == 1 ? words[0] : kgen::StructType::get(context, words, 0));
  }

  int freeIntegers = 6;
  int freeVectors = 8;
};

void classifyForAArch64(CValue &value) {
  uint64_t size = sizeOf(value.type);
  SmallVector<Leaf> leaves = leavesOf(value.type);
  if (size == 0)
    return;
  if (size <= 16 && isSingleNativeLeaf(value.type, leaves))
    return assign(value, CValue::Direct, leaves[0].type);

  MLIRContext *context = value.type.getContext();
  Type first = leaves.empty() ? Type() : leaves[0].type;
  bool isHomogeneous = first && leaves.size() <= 4 && usesVectorRegister(first) &&
                       sizeOf(first) <= 16 && leaves.size() * sizeOf(first) == size &&
                       llvm::all_of(leaves, [&](const Leaf &leaf) { return leaf.type == first; });
  if (isHomogeneous)
    return assign(value, CValue::Coerced, kgen::ArrayType::get(context, leaves.size(), first));
  if (size > 16)
    return assign(value, CValue::Pointer);
  if (kgen::alignOf(value.type) == 16)
    return assign(value, CValue::Coerced, kgen::SimdType::get(context, 1, DType::UInt128));
  Type word = kgen::SimdType::get(context, 1, DType::UInt64);
  assign(value, CValue::Coerced, size <= 8 ? word : kgen::ArrayType::get(context, 2, word));
}

} // namespace

CSignature CSignature::of(llvm::Triple::ArchType architecture, mlir::TypeRange operands,
                          mlir::TypeRange results) {
  CSignature signature;
  if (!results.empty())
    signature.result = {results.front()};
  for (Type type : operands)
    signature.arguments.push_back({type});

  if (architecture == llvm::Triple::aarch64) {
    if (signature.result.type)
      classifyForAArch64(signature.result);
    llvm::for_each(signature.arguments, classifyForAArch64);
    return signature;
  }
  SystemV rules;
  if (signature.result.type)
    rules.classifyResult(signature.result);
  for (CValue &argument : signature.arguments)
    rules.classifyArgument(argument);
  return signature;
}

} // namespace fervor::codegen
