#include "compiler/dialects/kgen/Param.h"

#include "compiler/dialects/kgen/ParamStorage.h"
#include "compiler/dialects/kgen/Signature.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

MLIR_DEFINE_EXPLICIT_TYPE_ID(fervor::kgen::Param)

namespace fervor::kgen {

static uint8_t ownFlags(ParamKind kind) {
  switch (kind) {
  case ParamKind::Reference:
    return Param::HasReference;
  case ParamKind::Capture:
    return Param::HasCapture;
  case ParamKind::Call:
  case ParamKind::Iterate:
    return Param::HasCall | Param::HasComputation;
  case ParamKind::Field:
  case ParamKind::Element:
  case ParamKind::Member:
  case ParamKind::Witness:
  case ParamKind::Bind:
  case ParamKind::Op:
  case ParamKind::Cond:
  case ParamKind::ConformsTo:
  case ParamKind::Same:
  case ParamKind::Rebind:
    return Param::HasComputation;
  default:
    return 0;
  }
}

detail::ParamStorage::ParamStorage(const KeyTy &key) : key(key), flags(ownFlags(key.kind)) {
  auto mix = [&](uint64_t value) {
    stableHash = (stableHash ^ value) * 0x9E3779B97F4A7C15ULL;
    stableHash ^= stableHash >> 29;
  };
  auto absorb = [&](Param child) {
    const auto *storage = static_cast<const ParamStorage *>(child.mlir::Attribute::getImpl());
    mix(storage->stableHash);
    flags |= storage->flags;
  };
  mix(static_cast<uint64_t>(key.kind) + 1);
  mix(key.tag);
  if (key.text)
    mix(llvm::xxh3_64bits(key.text.getValue()));
  if (key.type)
    absorb(key.type);
  if (key.type.isOriginType())
    flags |= Param::HasOrigin;
  llvm::for_each(key.operands, absorb);
}

Param Param::getVerbatim(MLIRContext *context, ParamKind kind, Param type, ArrayRef<Param> operands,
                         StringAttr text, int64_t tag) {
  return Base::get(context, detail::ParamStorage::KeyTy{kind, type, operands, text, tag});
}

ParamKind Param::kind() const { return getImpl()->key.kind; }
Param Param::type() const { return getImpl()->key.type; }
ArrayRef<Param> Param::operands() const { return getImpl()->key.operands; }
StringAttr Param::text() const { return getImpl()->key.text; }
int64_t Param::tag() const { return getImpl()->key.tag; }
bool Param::has(Flag flag) const { return getImpl()->flags & flag; }
uint64_t Param::stableHash() const { return getImpl()->stableHash; }

bool Param::isBound() const {
  return is(ParamKind::TraitSet) || (is(ParamKind::FunctionType) && Signature(*this).isClosure());
}

bool Param::isType() const {
  if (isConcreteKind())
    return !isBound();
  return type().isBound();
}

std::optional<SimdShape> Param::simdShape() const {
  if (!is(ParamKind::SimdType) || !operands().empty())
    return std::nullopt;
  return SimdShape{static_cast<DType>(tag() & 0xFF), static_cast<unsigned>(tag() >> 8)};
}

std::optional<int64_t> Param::asInteger() const {
  if (is(ParamKind::Aggregate) && operands().size() == 1)
    return operand(0).asInteger();
  if (!is(ParamKind::Simd) || text() || isFloat(type().simdShape()->dtype))
    return std::nullopt;
  return tag();
}

static Param innermost(Param value) {
  while (value.is(ParamKind::Aggregate) && value.operands().size() == 1)
    value = value.operand(0);
  return value;
}

std::optional<StringRef> Param::asText() const {
  if (is(ParamKind::String))
    return text().getValue();
  Param pair = innermost(*this);
  if (!pair.is(ParamKind::Aggregate) || pair.operands().size() != 2)
    return std::nullopt;
  Param address = innermost(pair.operand(0));
  std::optional<int64_t> length = pair.operand(1).asInteger();
  if (!address.is(ParamKind::StringAddress) || !length)
    return std::nullopt;
  return address.text().getValue().substr(address.tag(), *length);
}

SmallVector<char, 16> Param::simdBytes() const {
  if (text())
    return SmallVector<char, 16>(text().begin(), text().end());
  SmallVector<char, 16> bytes(type().simdShape()->byteSize());
  int64_t bits = tag();
  std::memcpy(bytes.data(), &bits, bytes.size());
  return bytes;
}

} // namespace fervor::kgen
