#include "compiler/sema/Package.h"

#include "compiler/sema/Sema.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "support/FileFacts.h"
#include "support/Timing.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

#include <cstring>

namespace fervor::sema {
namespace {

constexpr uint32_t formatVersion = 2;
constexpr llvm::StringLiteral magic = "FERVORPK";

struct Header {
  llvm::support::ulittle32_t version;
  char signature[magic.size()];
  llvm::support::ulittle32_t reserved;
  llvm::support::ulittle64_t size;
  llvm::support::ulittle64_t checksum;
};

constexpr llvm::StringLiteral kindNames[] = {"import", "alias", "fn", "module", "struct", "trait"};

/// Names each stored fact of a declaration once, for the writer and the reader alike.
template <typename Archive>
void transfer(Archive &archive, Decl *decl) {
  archive("deprecation", decl->deprecation);
  if (auto *scope = dyn_cast<ScopeDecl>(decl)) {
    archive("parameters", scope->parameters);
    archive("self", scope->selfType);
  }
  if (auto *import = dyn_cast<ImportDecl>(decl)) {
    archive("path", import->path);
    archive("member", import->member);
    archive("loads", import->alsoLoads);
  } else if (auto *alias = dyn_cast<AliasDecl>(decl)) {
    archive("parameters", alias->parameters);
    archive("constraints", alias->constraints);
    archive("value", alias->value);
    archive("type", alias->declaredType);
    archive("overloads", alias->overloads);
  } else if (auto *function = dyn_cast<FunctionDecl>(decl)) {
    archive("flags", function->flags);
    archive("export", function->exportName);
    archive("unavailable", function->unavailability);
  } else if (auto *module = dyn_cast<ModuleDecl>(decl)) {
    archive("package", module->isPackage);
  } else if (auto *structure = dyn_cast<StructDecl>(decl)) {
    archive("constraints", structure->constraints);
    archive("alignment", structure->alignment);
    archive("closure", structure->isClosure);
    archive("registered", structure->registeredName);
    archive("fields", structure->fields);
    archive("conformances", structure->conformances);
    archive("linear", structure->linearMessage);
  } else if (auto *trait = dyn_cast<TraitDecl>(decl)) {
    archive("trait", trait->trait);
    archive("lineage", trait->lineage);
  }
}

/// The bulk of a package, which is read only for the functions that a program looks at.
template <typename Archive>
void transferSignature(Archive &archive, FunctionDecl *function) {
  archive("outer", function->outerParameters);
  archive("type", function->type.node);
  archive("folded", function->folded);
}

/// Leaves out whatever is null, empty or zero.
struct RecordWriter {
  mlir::Builder builder;
  mlir::NamedAttrList record;

  template <typename T>
  void operator()(StringRef key, const T &value) {
    if (mlir::Attribute encoded = encode(value))
      record.append(key, encoded);
  }
  static mlir::Attribute encode(mlir::Attribute value) { return value; }
  mlir::Attribute encode(const std::string &value) {
    return value.empty() ? nullptr : builder.getStringAttr(value);
  }
  mlir::Attribute encode(std::integral auto value) {
    return value ? builder.getI64IntegerAttr(value) : nullptr;
  }
  mlir::Attribute encode(const kgen::Field &field) {
    return builder.getArrayAttr({field.name, field.type});
  }
  mlir::Attribute encode(const Conformance &entry) {
    return builder.getArrayAttr({entry.trait, entry.condition, entry.reason});
  }
  template <typename T>
  mlir::Attribute encode(const SmallVectorImpl<T> &values) {
    SmallVector<mlir::Attribute> items;
    for (const T &value : values)
      items.push_back(encode(value));
    return items.empty() ? nullptr : builder.getArrayAttr(items);
  }
};

struct RecordReader {
  mlir::DictionaryAttr record;
  bool isMalformed = false;

  template <typename T>
  void operator()(StringRef key, T &value) {
    if (mlir::Attribute encoded = record.get(key))
      decode(encoded, value);
  }
  template <typename T>
  T expect(mlir::Attribute from) {
    auto found = dyn_cast<T>(from);
    isMalformed |= !found;
    return found;
  }
  void decode(mlir::Attribute from, Param &to) { to = expect<Param>(from); }
  void decode(mlir::Attribute from, StringAttr &to) { to = expect<StringAttr>(from); }
  void decode(mlir::Attribute from, std::string &to) {
    if (auto text = expect<StringAttr>(from))
      to = text.str();
  }
  void decode(mlir::Attribute from, std::integral auto &to) {
    auto integer = dyn_cast<mlir::IntegerAttr>(from);
    if (integer && integer.getType().isSignlessInteger(64))
      to = integer.getInt();
    else
      isMalformed = true;
  }
  void decodeParts(mlir::Attribute from, auto &...parts) {
    auto items = dyn_cast<mlir::ArrayAttr>(from);
    size_t index = 0;
    if (items && items.size() == sizeof...(parts))
      (decode(items[index++], parts), ...);
    else
      isMalformed = true;
  }
  void decode(mlir::Attribute from, kgen::Field &to) { decodeParts(from, to.name, to.type); }
  void decode(mlir::Attribute from, Conformance &to) {
    decodeParts(from, to.trait, to.condition, to.reason);
  }
  template <typename T>
  void decode(mlir::Attribute from, SmallVectorImpl<T> &to) {
    if (auto items = expect<mlir::ArrayAttr>(from))
      for (mlir::Attribute item : items)
        decode(item, to.emplace_back());
  }
};

/// Bytecode is read without its verifiers, so this checks what the accessors assume.
bool isDeclaration(mlir::Operation &op) {
  auto decl = dyn_cast<lit::DeclOp>(op);
  return decl && op.getNumRegions() == 1 && decl.getKindAttr() && decl.getNameAttr() &&
         decl.getRecordAttr();
}

/// The checker would take that for an error which has been reported already.
bool lacksItsType(Decl *decl) {
  auto *structure = dyn_cast<StructDecl>(decl);
  auto *trait = dyn_cast<TraitDecl>(decl);
  return structure ? !structure->selfType && !structure->isClosure : trait && !trait->selfType;
}

/// Only a module holds modules and wildcard imports.
bool fitsIn(const ScopeDecl *scope, Decl *decl) {
  auto *import = dyn_cast<ImportDecl>(decl);
  return isa<ModuleDecl>(scope) || !(isa<ModuleDecl>(decl) || (import && import->member == "*"));
}

void reportDamage(Sema &sema, lit::DeclOp op) {
  sema.error(op.getLoc()) << "cannot read " << op.getNameAttr()
                          << " from its package, which is damaged; precompile it again";
}

lit::DeclOp writeSignature(Sema &sema, FunctionDecl *function) {
  mlir::OpBuilder builder(sema.context);
  RecordWriter writer{builder, {}};
  transferSignature(writer, function);
  auto op = lit::DeclOp::create(builder, builder.getUnknownLoc(), "signature", "",
                                writer.record.getDictionary(sema.context));
  if (function->generator)
    op.getMembers().emplaceBlock().push_back(function->generator->clone());
  return op;
}

lit::DeclOp writeDecl(Sema &sema, Decl *decl) {
  mlir::OpBuilder builder(sema.context);
  RecordWriter writer{builder, {}};
  transfer(writer, decl);
  if (!isa<ImportDecl>(decl))
    writer("symbol", decl->symbol);
  auto op = lit::DeclOp::create(builder, decl->location, kindNames[static_cast<int>(decl->kind)],
                                decl->name, writer.record.getDictionary(sema.context));
  SmallVector<mlir::Operation *> children;
  if (auto *function = dyn_cast<FunctionDecl>(decl))
    children.push_back(writeSignature(sema, function));
  if (auto *scope = dyn_cast<ScopeDecl>(decl))
    for (Decl *member : scope->ordered)
      children.push_back(writeDecl(sema, member));
  if (auto *module = dyn_cast<ModuleDecl>(decl))
    for (const std::string &name : sema.submoduleNames(module))
      if (ModuleDecl *submodule = sema.findSubmodule(module, name))
        children.push_back(writeDecl(sema, submodule));
  if (!children.empty())
    op.getMembers().emplaceBlock();
  for (mlir::Operation *child : children)
    op.getMembers().front().push_back(child);
  return op;
}

/// Why the file is not a package that can be read, or an empty string.
std::string checkHeader(StringRef bytes) {
  Header header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof header));
  if (StringRef(header.signature, magic.size()) != magic)
    return "it is not a package that Fervor wrote; precompile it again from its source";
  if (header.version > formatVersion)
    return llvm::formatv("it has format version {0}, and this Fervor reads up to version {1}; "
                         "upgrade Fervor or precompile the package again",
                         static_cast<uint32_t>(header.version), formatVersion);
  StringRef payload = bytes.substr(sizeof header);
  if (header.version == 0 || header.size != payload.size() ||
      header.checksum != llvm::xxh3_64bits(payload))
    return "it is damaged or incomplete; precompile it again";
  return {};
}

} // namespace

LogicalResult writePackage(Sema &sema, ModuleDecl *package, llvm::raw_ostream &out) {
  mlir::OwningOpRef<lit::DeclOp> root = writeDecl(sema, package);
  std::string payload;
  llvm::raw_string_ostream stream(payload);
  mlir::BytecodeWriterConfig config("fervor");
  config.setDesiredBytecodeVersion(bytecode::version);
  if (failed(mlir::writeBytecodeToFile(*root, stream, config)))
    return failure();
  // The reader knows only a part of what MLIR can write.
  mlir::Block readBack;
  if (failed(bytecode::Reader(sema.context).open(payload, readBack))) {
    sema.error(package->location) << "this package holds IR that its format cannot store";
    return failure();
  }
  Header header{};
  header.version = formatVersion;
  std::memcpy(header.signature, magic.data(), magic.size());
  header.size = payload.size();
  header.checksum = llvm::xxh3_64bits(payload);
  out << StringRef(reinterpret_cast<const char *>(&header), sizeof header) << payload;
  return success();
}

PackageReader::PackageReader(Sema &sema, std::unique_ptr<llvm::MemoryBuffer> file)
    : sema(sema), file(std::move(file)), bytecode(sema.context, lit::DeclOp::getOperationName()) {}

std::unique_ptr<PackageReader> PackageReader::open(Sema &sema, StringRef path) {
  TimeScope time("reading packages");
  auto refuse = [&](const Twine &reason) {
    sema.error(mlir::UnknownLoc::get(sema.context)) << "cannot read '" << path << "': " << reason;
    return nullptr;
  };
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file)
    return refuse(file.getError().message());
  StringRef bytes = (*file)->getBuffer();
  if (std::string fault = checkHeader(bytes); !fault.empty())
    return refuse(fault);
  FileFacts::noteContent(path, bytes);
  auto reader = std::make_unique<PackageReader>(sema, std::move(*file));
  if (failed(reader->bytecode.open(bytes.substr(sizeof(Header)), reader->contents)) ||
      reader->contents.empty() || !isDeclaration(reader->contents.front()))
    return refuse("it is damaged; precompile it again");
  return reader;
}

mlir::Block *PackageReader::materialize(lit::DeclOp op) {
  if (failed(bytecode.materialize(op))) {
    reportDamage(sema, op);
    return nullptr;
  }
  mlir::Region &members = op.getMembers();
  return members.empty() || members.front().empty() ? nullptr : &members.front();
}

Decl *PackageReader::readDecl(lit::DeclOp op) {
  Location location = op.getLoc();
  Decl *decl = nullptr;
  switch (static_cast<Decl::Kind>(llvm::find(kindNames, op.getKind()) - std::begin(kindNames))) {
  case Decl::Kind::Import:
    decl = sema.create<ImportDecl>(location);
    break;
  case Decl::Kind::Alias:
    decl = sema.create<AliasDecl>(location);
    break;
  case Decl::Kind::Function:
    decl = sema.create<FunctionDecl>(location);
    cast<FunctionDecl>(decl)->folding = Step::Done;
    break;
  case Decl::Kind::Module:
    decl = sema.create<ModuleDecl>(location);
    cast<ModuleDecl>(decl)->reader = this;
    break;
  case Decl::Kind::Struct: {
    auto *structure = sema.create<StructDecl>(location);
    structure->layout = structure->listing = Step::Done;
    decl = structure;
    break;
  }
  case Decl::Kind::Trait:
    decl = sema.create<TraitDecl>(location);
    break;
  default:
    return nullptr;
  }
  RecordReader reader{op.getRecord()};
  transfer(reader, decl);
  decl->stored = op;
  if (!isa<ImportDecl, FunctionDecl>(decl))
    decl->signature = Step::Done;
  return reader.isMalformed || lacksItsType(decl) ? nullptr : decl;
}

void PackageReader::readMembers(ScopeDecl *scope) {
  TimeScope time("reading packages");
  mlir::Block *members = materialize(scope->stored);
  if (!members)
    return;
  for (mlir::Operation &member : *members) {
    Decl *decl = isDeclaration(member) ? readDecl(cast<lit::DeclOp>(member)) : nullptr;
    auto symbol = decl ? decl->stored.getRecord().getAs<StringAttr>("symbol") : nullptr;
    if (!decl || !fitsIn(scope, decl) || (!symbol && !isa<ImportDecl>(decl))) {
      scope->names = Step::Failed;
      return reportDamage(sema, scope->stored);
    }
    lit::DeclOp op = decl->stored;
    if (auto *submodule = dyn_cast<ModuleDecl>(decl)) {
      submodule->name = op.getNameAttr();
      submodule->symbol = symbol;
      submodule->parent = scope;
      submodule->module = submodule;
      cast<ModuleDecl>(scope)->submodules[op.getName()] = submodule;
      continue;
    }
    decl->module = scope->module;
    sema.adopt(scope, decl, op.getName(), symbol);
  }
}

LogicalResult PackageReader::readSignature(FunctionDecl *function) {
  TimeScope time("reading packages");
  lit::DeclOp declaration = function->stored;
  // In format version 1, the function's own record holds its signature.
  if (!function->stored.getRecord().contains("type"))
    if (mlir::Block *body = materialize(function->stored); body && isDeclaration(body->front()))
      function->stored = cast<lit::DeclOp>(body->front());
  RecordReader reader{function->stored.getRecord()};
  transferSignature(reader, function);
  Param type = function->type.node;
  if (!reader.isMalformed && type && type.kind() == ParamKind::FunctionType)
    return success();
  reportDamage(sema, declaration);
  return failure();
}

kgen::GeneratorOp PackageReader::readGenerator(FunctionDecl *function) {
  TimeScope time("reading packages");
  mlir::Block *body = materialize(function->stored);
  return body ? dyn_cast<kgen::GeneratorOp>(body->front()) : nullptr;
}

} // namespace fervor::sema
