#include "compiler/codegen/Kernels.h"

#include "compiler/codegen/AddressSpaces.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

namespace fervor::codegen {

/// The runtime calls the body once for each thread of the grid.
static void addCpuEntry(llvm::Function &body, StringRef name) {
  llvm::Module &module = *body.getParent();
  auto *entry =
      llvm::Function::Create(body.getFunctionType(), llvm::Function::ExternalLinkage, name, module);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", entry));
  builder.CreateCall(module.getOrInsertFunction("fervor_block_run_grid", builder.getVoidTy(),
                                                builder.getPtrTy(), builder.getPtrTy()),
                     {entry->getArg(0), &body});
  builder.CreateRetVoid();
}

static void addGpuEntry(llvm::Function &body, StringRef name, uint64_t words) {
  llvm::Module &module = *body.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  auto *type = llvm::FunctionType::get(
      builder.getVoidTy(), SmallVector<llvm::Type *>(words, builder.getInt64Ty()), false);
  auto *entry = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  const llvm::Triple &triple = module.getTargetTriple();
  entry->setCallingConv(triple.isNVPTX()    ? llvm::CallingConv::PTX_Kernel
                        : triple.isAMDGPU() ? llvm::CallingConv::AMDGPU_KERNEL
                                            : llvm::CallingConv::SPIR_KERNEL);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", entry));
  llvm::AllocaInst *packed =
      builder.CreateAlloca(llvm::ArrayType::get(builder.getInt64Ty(), words));
  constexpr llvm::Align widestVector = llvm::Align::Constant<64>();
  packed->setAlignment(widestVector);
  for (llvm::Argument &word : entry->args())
    builder.CreateStore(&word,
                        builder.CreateConstGEP1_64(builder.getInt64Ty(), packed, word.getArgNo()));
  builder.CreateCall(&body, builder.CreateAddrSpaceCast(packed, body.getArg(0)->getType()));
  builder.CreateRetVoid();
}

/// Unlike the others, AMD's barriers do not order memory by themselves.
static void fenceBarriers(llvm::Module &module, StringRef intrinsic, StringRef scopeName) {
  llvm::Function *barrier = module.getFunction(intrinsic);
  if (!barrier)
    return;
  llvm::SyncScope::ID scope = module.getContext().getOrInsertSyncScopeID(scopeName);
  for (llvm::User *user : barrier->users()) {
    llvm::IRBuilder<> builder(cast<llvm::Instruction>(user));
    builder.CreateFence(llvm::AtomicOrdering::Release, scope);
    builder.SetInsertPoint(cast<llvm::Instruction>(user)->getNextNode());
    builder.CreateFence(llvm::AtomicOrdering::Acquire, scope);
  }
}

void addKernelEntries(llvm::Module &module, const Options &options) {
  const llvm::Triple &triple = module.getTargetTriple();
  bool isGpu = triple.isGPU();
  for (const auto &[name, words] : options.kernelWords) {
    llvm::Function &body = *module.getFunction(name);
    body.setName(name + ".body");
    body.setLinkage(llvm::Function::InternalLinkage);
    if (isGpu)
      addGpuEntry(body, name, words);
    else
      addCpuEntry(body, name);
  }
  // Each thread of a block has a stack of its own, on which this never changes.
  if (llvm::Function *thread = module.getFunction("fervor_block_thread")) {
    thread->setDoesNotAccessMemory();
    thread->setWillReturn();
  }
  if (!isGpu)
    return;

  for (StringRef position :
       {"_Z12get_local_idj", "_Z12get_group_idj", "_Z14get_local_sizej", "_Z14get_num_groupsj"}) {
    if (llvm::Function *builtin = module.getFunction(position)) {
      builtin->setDoesNotAccessMemory();
      builtin->setWillReturn();
    }
  }
  fenceBarriers(module, "llvm.amdgcn.s.barrier", "workgroup");
  fenceBarriers(module, "llvm.amdgcn.wave.barrier", "wavefront");
  for (llvm::Function &function : module) {
    if (function.isIntrinsic())
      continue;
    function.setConvergent();
    if (function.hasLocalLinkage()) {
      function.removeFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::AlwaysInline);
    }
    if (!triple.isSPIRV() || function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
      continue;
    function.setCallingConv(llvm::CallingConv::SPIR_FUNC);
    for (llvm::User *user : function.users())
      if (auto *call = dyn_cast<llvm::CallInst>(user))
        call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  }
}

/// A kernel's arguments arrive as integers, and those that are pointers can only be global ones.
static void markGlobalPointers(llvm::Function &kernel) {
  for (llvm::Argument &word : kernel.args()) {
    for (llvm::User *user : llvm::to_vector(word.users())) {
      auto *conversion = dyn_cast<llvm::IntToPtrInst>(user);
      if (!conversion || conversion->getAddressSpace() == globalSpace)
        continue;
      llvm::IRBuilder<> builder(conversion);
      conversion->replaceAllUsesWith(builder.CreateAddrSpaceCast(
          builder.CreateIntToPtr(&word, builder.getPtrTy(globalSpace)), conversion->getType()));
      conversion->eraseFromParent();
    }
  }
}

void finishKernelEntries(llvm::Module &module) {
  for (llvm::Function &function : module)
    if (!function.isDeclaration() && !function.hasLocalLinkage())
      markGlobalPointers(function);
}

} // namespace fervor::codegen
