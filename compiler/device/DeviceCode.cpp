#include "compiler/device/DeviceCode.h"

#include "compiler/codegen/BackEnd.h"
#include "compiler/dialects/kgen/Marks.h"
#include "compiler/dialects/pop/POP.h"
#include "compiler/opt/Simplify.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/Path.h"

namespace fervor::device {

constexpr StringRef imagesSymbol = "fervor_device_images";
constexpr size_t nameBytes = 16;

std::vector<std::string> runtimeLinkerArguments(StringRef libraryDirectory) {
  // Ours comes first: under `fervor run`, `$ORIGIN` is the temporary folder, which others can
  // write.
  return {(libraryDirectory + "/libfervor_runtime.so").str(), ("-rpath=" + libraryDirectory).str(),
          "-rpath=$ORIGIN"};
}

void DeviceCode::watch(elaborate::Options &host) {
  host.defines["FERVOR_WARP_SIZE"] = std::to_string(accelerators.front().warpSize());
  host.defines["FERVOR_ACCELERATOR"] = accelerators.front().architecture;
  host.onDeviceKernel = [this](kgen::Param function, uint64_t words) {
    auto name = StringAttr::get(function.getContext(), "kernel_" + Twine(kernels.size()));
    return kernels.try_emplace(function, name, words).first->second.first;
  };
}

elaborate::Options forDevice(elaborate::Options host, const Accelerator &accelerator) {
  host.target = accelerator.target;
  host.defines["FERVOR_DEVICE_CODE"] = accelerator.api;
  host.defines["FERVOR_ACCELERATOR"] = accelerator.architecture;
  host.onDeviceKernel = nullptr;
  return host;
}

bool DeviceCode::isUsedBy(mlir::ModuleOp host) { return host.lookupSymbol(imagesSymbol); }

/// Gives each `stack_allocation` in shared memory a global, before any pass can copy the call.
static LogicalResult placeSharedMemory(mlir::ModuleOp module) {
  SmallVector<pop::ExternalCallOp> calls;
  module.walk([&](pop::ExternalCallOp call) {
    auto name = dyn_cast<StringAttr>(call.getName());
    if (name && name.getValue().starts_with("fervor_shared_memory."))
      calls.push_back(call);
  });
  for (auto [number, call] : llvm::enumerate(calls)) {
    auto [size, alignment] =
        cast<StringAttr>(call.getName()).getValue().split('.').second.split('.');
    uint64_t bytes = 0, alignedTo = 0;
    if (size.getAsInteger(10, bytes) || alignment.getAsInteger(10, alignedTo) ||
        !llvm::isPowerOf2_64(alignedTo) || !call.getResult())
      return mlir::emitError(call.getLoc(), "this is not a valid request for shared memory");
    mlir::OpBuilder builder = mlir::OpBuilder::atBlockEnd(module.getBody());
    kgen::GlobalOp::Properties properties;
    properties.sym_name = builder.getStringAttr("shared." + Twine(number));
    properties.size = builder.getI64IntegerAttr(std::max<int64_t>(bytes, 1));
    properties.alignment = builder.getI64IntegerAttr(alignedTo);
    auto global = kgen::GlobalOp::create(builder, call.getLoc(), mlir::TypeRange(),
                                         mlir::ValueRange(), properties);
    global.setWritable(true);
    global->setAttr(kgen::sharedMemoryMark, builder.getUnitAttr());
    builder.setInsertionPoint(call);
    call.getResult().replaceAllUsesWith(kgen::AddressOfOp::create(
        builder, call.getLoc(), call.getResult().getType(), properties.sym_name));
    call.erase();
  }
  return success();
}

FailureOr<std::string> DeviceCode::compile(const Accelerator &accelerator, const Settings &settings,
                                           bool asText) {
  if (kernels.empty())
    return std::string();
  elaborate::Options elaboration = forDevice(settings.elaboration, accelerator);
  codegen::Options options = settings.codegen;
  options.target = accelerator.target;
  options.isScheduled = false;
  // The back ends of GPUs rely on inlining and on promoted variables.
  if (accelerator.api != "cpu")
    options.optimizationLevel = 3;
  SmallVector<elaborate::Root> roots;
  for (auto &[function, kernel] : kernels) {
    roots.push_back({function, kernel.first});
    options.kernelWords[kernel.first] = kernel.second;
  }

  mlir::ModuleOp module = elaborate::elaborate(roots, settings.params, elaboration).release();
  if (!module || failed(placeSharedMemory(module)))
    return failure();
  opt::simplifyModule(module, 3);
  bool isText = asText || accelerator.api == "cuda";
  llvm::SmallString<0> code;
  if (failed(refuseHostCode(module, accelerator)) ||
      failed(codegen::generateCode(
          module, options, isText ? codegen::CodeKind::Assembly : codegen::CodeKind::Object, code)))
    return failure();
  if (isText || accelerator.api == "opencl")
    return code.str().str();

  codegen::LinkOptions link = settings.link;
  link.triple = accelerator.target.triple;
  link.linkerArguments = {"--no-undefined"};
  if (accelerator.api == "cpu")
    link.linkerArguments.push_back(
        runtimeLinkerArguments(llvm::sys::path::parent_path(link.builtinsPath)).front());
  llvm::Expected<std::string> library = codegen::linkInMemory(code.str(), link);
  if (!library)
    return mlir::emitError(module.getLoc(), llvm::toString(library.takeError()));
  return *library;
}

FailureOr<std::string> DeviceCode::assembly(const Settings &settings) {
  return compile(accelerators.front(), settings, /*asText=*/true);
}

LogicalResult DeviceCode::embedIn(mlir::ModuleOp host, const Settings &settings) {
  std::string table, images;
  llvm::raw_string_ostream out(table);
  llvm::support::endian::Writer writer(out, llvm::endianness::little);
  writer.write<uint64_t>(accelerators.size());
  size_t tableBytes = 8 + accelerators.size() * (2 * nameBytes + 16);
  for (const Accelerator &accelerator : accelerators) {
    FailureOr<std::string> code = compile(accelerator, settings, /*asText=*/false);
    if (failed(code))
      return failure();
    for (std::string name : {accelerator.api, accelerator.architecture}) {
      name.resize(nameBytes - 1);
      out << name << '\0';
    }
    writer.write<uint64_t>({tableBytes + images.size(), code->size()});
    images += *code;
    images.resize(llvm::alignTo(images.size() + 1, 8));
  }
  auto global = host.lookupSymbol<kgen::GlobalOp>(imagesSymbol);
  global.setExternal(false);
  global.setWritable(false);
  global.setBytes(table + images);
  global.setSize(table.size() + images.size());
  global.setAlignment(8);
  return success();
}

} // namespace fervor::device
