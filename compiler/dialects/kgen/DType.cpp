#include "compiler/dialects/kgen/DType.h"

#include "llvm/ADT/APFloat.h"

namespace fervor::kgen {
namespace {

struct Entry {
  DType dtype;
  llvm::StringLiteral spelling;
};

constexpr Entry entries[] = {
    {DType::Bool, "bool"},     {DType::UInt8, "ui8"},     {DType::Int8, "si8"},
    {DType::UInt16, "ui16"},   {DType::Int16, "si16"},    {DType::UInt32, "ui32"},
    {DType::Int32, "si32"},    {DType::UInt64, "ui64"},   {DType::Int64, "si64"},
    {DType::UInt128, "ui128"}, {DType::Int128, "si128"},  {DType::UInt256, "ui256"},
    {DType::Int256, "si256"},  {DType::UIndex, "uindex"}, {DType::Index, "index"},
    {DType::Float16, "f16"},   {DType::BFloat16, "bf16"}, {DType::Float32, "f32"},
    {DType::Float64, "f64"},
};

} // namespace

unsigned byteWidth(DType dtype) {
  switch (dtype) {
  case DType::Bool:
    return 1;
  case DType::Float16:
  case DType::BFloat16:
    return 2;
  case DType::Float32:
    return 4;
  case DType::Float64:
  case DType::Index:
  case DType::UIndex:
    return 8;
  default:
    return 1U << ((static_cast<uint8_t>(dtype) & 0x1F) >> 1);
  }
}

const llvm::fltSemantics &floatSemantics(DType dtype) {
  switch (dtype) {
  case DType::Float16:
    return APFloat::IEEEhalf();
  case DType::BFloat16:
    return APFloat::BFloat();
  case DType::Float32:
    return APFloat::IEEEsingle();
  default:
    return APFloat::IEEEdouble();
  }
}

StringRef spelling(DType dtype) {
  return llvm::find_if(entries, [&](const Entry &entry) { return entry.dtype == dtype; })->spelling;
}

std::optional<DType> parseDType(StringRef spelling) {
  for (const Entry &entry : entries)
    if (entry.spelling == spelling)
      return entry.dtype;
  return std::nullopt;
}

std::optional<DType> dtypeFromCode(int64_t code) {
  for (const Entry &entry : entries)
    if (static_cast<int64_t>(entry.dtype) == code)
      return entry.dtype;
  return std::nullopt;
}

} // namespace fervor::kgen
