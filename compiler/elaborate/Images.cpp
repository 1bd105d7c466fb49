#include "compiler/elaborate/Images.h"

#include "compiler/dialects/kgen/Layout.h"
#include "compiler/elaborate/Elaborator.h"
#include "llvm/Support/Endian.h"

namespace fervor::elaborate {

using interpret::Image;
using kgen::Param;
using kgen::ParamKind;
using llvm::support::endian::read64le;
using llvm::support::endian::write64le;

Param integerPointer(kgen::Params &params, Param type, int64_t address) {
  return params.op(integerPointerOp, type, params.index(address));
}

ConcreteType *referentType(Elaborator &elaborator, Param address, ConcreteType &pointer) {
  Param own = address.operand(0).type();
  return own ? elaborator.types.get(own) : elaborator.types.pointee(pointer);
}

namespace {

/// A block's tag holds its kind, and its alignment above that.
constexpr unsigned kindBits = 8;
constexpr uint64_t bytesPerNode = 96;

class Writer {
public:
  explicit Writer(Elaborator &elaborator) : elaborator(elaborator) {}

  Image image;

  FailureOr<unsigned> addTemporary(Param value, ConcreteType &type) {
    if (type.size > elaborator.options.maxComptimeMemory)
      return elaborator.trace.charge(type.size);
    unsigned block = image.blocks.size();
    image.blocks.push_back(
        {Image::Kind::Temporary, kgen::alignOf(type.lowered), std::string(type.size, 0)});
    if (failed(write(value, type, block, 0)))
      return failure();
    return block;
  }

private:
  LogicalResult write(Param value, ConcreteType &type, unsigned block, uint64_t offset) {
    if (type.size == 0)
      return success();
    if (value.is(ParamKind::Aggregate) || value.is(ParamKind::List)) {
      if (value.operands().size() != type.fieldCount())
        return type.isFlattened ? write(value, type.field(0), block, offset)
                                : mismatch(value, type);
      for (auto [index, part] : llvm::enumerate(value.operands()))
        if (failed(write(part, type.field(index), block, offset + type.offsetOf(index))))
          return failure();
      return success();
    }
    if (value.is(ParamKind::Memory))
      return writeMemory(value, type, block, offset);
    if (value.is(ParamKind::Simd) && value.type().simdShape()->byteSize() == type.size) {
      llvm::copy(value.simdBytes(), &image.blocks[block].bytes[offset]);
      return success();
    }
    if (isa<kgen::PointerType>(type.lowered))
      return writePointer(value, type.innermost(), block, offset);
    return mismatch(value, type);
  }

  LogicalResult mismatch(Param value, ConcreteType &type) {
    Trace &trace = elaborator.trace;
    return trace.error() << trace.describe(value) << " is not a constant of type "
                         << trace.describe(type.source);
  }

  unsigned symbolBlock(StringAttr symbol) {
    auto [entry, isNew] = symbolBlocks.try_emplace(symbol, image.blocks.size());
    if (isNew)
      image.blocks.push_back({Image::Kind::Symbol, 1, {}, {}, symbol});
    return entry->second;
  }

  LogicalResult writePointer(Param value, ConcreteType &type, unsigned block, uint64_t offset) {
    auto pointTo = [&](unsigned target) {
      image.blocks[block].pointers.push_back({offset, target});
      return success();
    };
    // A run-time variable has no address yet, and the interpreter reports any use of the null.
    if (value.is(ParamKind::Capture))
      return success();
    if (value.isOp(integerPointerOp) && value.operand(0).asInteger()) {
      write64le(&image.blocks[block].bytes[offset], *value.operand(0).asInteger());
      return success();
    }
    if (value.is(ParamKind::StringAddress)) {
      write64le(&image.blocks[block].bytes[offset], value.tag());
      return pointTo(symbolBlock(elaborator.globals.string(value.text())));
    }
    if (value.is(ParamKind::AddressOf)) {
      ConcreteType *referent = referentType(elaborator, value, type);
      FailureOr<unsigned> target =
          referent ? addTemporary(value.operand(0), *referent) : FailureOr<unsigned>();
      return succeeded(target) ? pointTo(*target) : failure();
    }
    if (!value.is(ParamKind::Function) && !value.is(ParamKind::Lambda))
      return mismatch(value, type);
    Instance *instance = elaborator.instances.forPointer(value, type);
    return instance ? pointTo(symbolBlock(instance->name())) : failure();
  }

  LogicalResult writeMemory(Param value, ConcreteType &type, unsigned block, uint64_t offset) {
    if (value.operands().empty() || value.operand(0).text().size() != type.size)
      return mismatch(value, type);
    unsigned base = image.blocks.size() - 1;
    for (auto [position, node] : llvm::enumerate(value.operands())) {
      auto kind = static_cast<Image::Kind>(node.tag() & llvm::maxUIntN(kindBits));
      if (position == 0)
        llvm::copy(node.text(), &image.blocks[block].bytes[offset]);
      else if (kind == Image::Kind::Symbol)
        image.blocks.push_back({kind, 1, {}, {}, node.text()});
      else
        image.blocks.push_back(
            {kind, static_cast<uint64_t>(node.tag()) >> kindBits, node.text().str()});
      Image::Block &holder = position == 0 ? image.blocks[block] : image.blocks.back();
      for (size_t index = 0; index < node.operands().size(); index += 2)
        holder.pointers.push_back({(position == 0 ? offset : 0) + node.operand(index).tag(),
                                   static_cast<unsigned>(base + node.operand(index + 1).tag())});
    }
    return success();
  }

  Elaborator &elaborator;
  DenseMap<StringAttr, unsigned> symbolBlocks;
};

class Reader {
public:
  Reader(Elaborator &elaborator, const Image &image)
      : elaborator(elaborator), params(elaborator.params), image(image),
        root(image.blocks.front()) {}

  Param readWhole(ConcreteType &type, uint64_t offset) {
    bool isStatic = true;
    for (Image::Pointer pointer : pointersIn(offset, type.size)) {
      Image::Kind kind = image.blocks[pointer.block].kind;
      isStatic &= kind == Image::Kind::Symbol;
      if (kind == Image::Kind::Released && isPointerAt(type, pointer.offset - offset)) {
        elaborator.trace.error() << "a compile-time value of type "
                                 << elaborator.trace.describe(type.source)
                                 << " points to memory that has been freed";
        return {};
      }
    }
    return isStatic ? read(type, offset) : readMemory(type, offset);
  }

private:
  ArrayRef<Image::Pointer> pointersIn(uint64_t offset, uint64_t size) {
    auto from = [&](uint64_t start) {
      return llvm::partition_point(root.pointers,
                                   [&](Image::Pointer p) { return p.offset < start; });
    };
    return {from(offset), from(offset + size)};
  }

  static bool isPointerAt(ConcreteType &type, uint64_t offset) {
    if (type.isArray())
      return isPointerAt(type.field(0), offset % type.field(0).size);
    for (uint64_t index = 0; index < type.fieldCount(); ++index)
      if (offset - type.offsetOf(index) < type.field(index).size)
        return isPointerAt(type.field(index), offset - type.offsetOf(index));
    return isa<kgen::PointerType>(type.lowered);
  }

  Param read(ConcreteType &type, uint64_t offset) {
    ArrayRef<Image::Pointer> pointers = pointersIn(offset, type.size);
    switch (type.source.kind()) {
    case ParamKind::SimdType:
      if (!pointers.empty())
        return readMemory(type, offset);
      return params.simd(type.source, {&root.bytes[offset], type.size});
    case ParamKind::PointerType:
    case ParamKind::FunctionType:
      return readPointer(type, offset, pointers);
    case ParamKind::UnionType:
      return readMemory(type, offset);
    default:
      break;
    }
    if (failed(elaborator.trace.charge(
            llvm::SaturatingMultiply(type.fieldCount(), uint64_t{sizeof(Param)}))))
      return {};
    SmallVector<Param> fields;
    for (uint64_t index = 0; index < type.fieldCount(); ++index)
      if (!fields.emplace_back(read(type.field(index), offset + type.offsetOf(index))))
        return {};
    return params.aggregate(type.source, fields);
  }

  Param readPointer(ConcreteType &type, uint64_t offset, ArrayRef<Image::Pointer> pointers) {
    auto addend = static_cast<int64_t>(read64le(&root.bytes[offset]));
    if (pointers.empty())
      return integerPointer(params, type.source, addend);
    StringAttr symbol = image.blocks[pointers.front().block].symbol;
    if (StringAttr text = elaborator.globals.textOf(symbol))
      return params.make(ParamKind::StringAddress, type.source, {}, text, addend);
    Instance *instance = elaborator.instances.named(symbol);
    if (!instance || !type.source.is(ParamKind::FunctionType))
      return readMemory(type, offset);
    return params.make(ParamKind::Function, type.source, instance->subject.operands(),
                       instance->subject.text());
  }

  Param readMemory(ConcreteType &type, uint64_t offset) {
    SmallVector<unsigned> reached;
    DenseMap<unsigned, unsigned> positions;
    SmallVector<Param> blocks;
    uint64_t cost = 0;
    auto add = [&](const Image::Block &block, StringRef bytes, ArrayRef<Image::Pointer> pointers,
                   uint64_t start, uint64_t alignment) {
      SmallVector<Param> links;
      for (Image::Pointer pointer : pointers) {
        auto [entry, isNew] = positions.try_emplace(pointer.block, reached.size() + 1);
        if (isNew)
          reached.push_back(pointer.block);
        links.push_back(params.index(pointer.offset - start));
        links.push_back(params.index(entry->second));
      }
      cost += bytes.size() + bytesPerNode * (1 + pointers.size());
      blocks.push_back(
          Param::getVerbatim(params.context, ParamKind::Memory, {}, links,
                             block.symbol ? block.symbol : params.text(bytes),
                             alignment << kindBits | static_cast<uint64_t>(block.kind)));
    };
    add(root, StringRef(root.bytes).substr(offset, type.size), pointersIn(offset, type.size),
        offset, 1);
    for (size_t next = 0; next < reached.size(); ++next) {
      const Image::Block &block = image.blocks[reached[next]];
      add(block, block.bytes, block.pointers, 0, block.alignment);
    }
    if (failed(elaborator.trace.charge(cost)))
      return {};
    return Param::getVerbatim(params.context, ParamKind::Memory, type.source, blocks);
  }

  Elaborator &elaborator;
  kgen::Params &params;
  const Image &image;
  const Image::Block &root;
};

} // namespace

FailureOr<Image> toImage(Elaborator &elaborator, Param value, ConcreteType &type) {
  Writer writer(elaborator);
  if (failed(writer.addTemporary(value, type)))
    return failure();
  return std::move(writer.image);
}

Param fromImage(Elaborator &elaborator, const Image &image, ConcreteType &type, uint64_t offset) {
  return Reader(elaborator, image).readWhole(type, offset);
}

std::optional<StringRef> textIn(Elaborator &elaborator, const Image &image) {
  const Image::Block &value = image.blocks.front();
  if (value.bytes.size() < 2 * sizeof(uint64_t))
    return std::nullopt;
  uint64_t start = read64le(value.bytes.data()), length = read64le(&value.bytes[sizeof(uint64_t)]);
  if (length == 0)
    return "";
  if (value.pointers.empty() || value.pointers.front().offset != 0)
    return std::nullopt;
  const Image::Block &target = image.blocks[value.pointers.front().block];
  StringAttr literal = elaborator.globals.textOf(target.symbol);
  StringRef text = (literal ? literal.getValue() : StringRef(target.bytes)).substr(start, length);
  return text.size() == length ? std::optional(text) : std::nullopt;
}

} // namespace fervor::elaborate
