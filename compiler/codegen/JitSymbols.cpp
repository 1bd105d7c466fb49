#include "compiler/codegen/JitSymbols.h"

#include "runtime/start/Crash.h"
#include "support/LLVM.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Support/FormatVariadic.h"

#include <dlfcn.h>
#include <unistd.h>

namespace fervor::codegen {
namespace {

namespace orc = llvm::orc;
namespace jitlink = llvm::jitlink;

struct Loaded {
  struct Function {
    orc::SymbolStringPtr name;
    uint64_t address, size;
  };

  std::vector<Function> functions;
  std::vector<void *> unwindTables;
};

/// It is never freed, since the program may crash as it exits.
Loaded &loaded() {
  static auto *all = new Loaded;
  return *all;
}

/// A local function is called through its section, so its own symbol would be dropped as unused.
llvm::Error keepNames(jitlink::LinkGraph &graph) {
  for (jitlink::Symbol *symbol : graph.defined_symbols())
    if (symbol->isCallable())
      symbol->getBlock().addEdge(jitlink::Edge::KeepAlive, 0, *symbol, 0);
  return llvm::Error::success();
}

llvm::Error record(jitlink::LinkGraph &graph) {
  for (jitlink::Symbol *symbol : graph.defined_symbols())
    if (symbol->hasName() && symbol->isCallable())
      loaded().functions.push_back(
          {symbol->getName(), symbol->getAddress().getValue(), symbol->getSize()});
  if (jitlink::Section *table = graph.findSectionByName(".eh_frame"); table && !table->empty())
    loaded().unwindTables.push_back(jitlink::SectionRange(*table).getStart().toPtr<void *>());
  return llvm::Error::success();
}

class Recorder : public orc::LinkGraphLinkingLayer::Plugin {
  void modifyPassConfig(orc::MaterializationResponsibility &, jitlink::LinkGraph &,
                        jitlink::PassConfiguration &passes) override {
    passes.PrePrunePasses.emplace_back(keepNames);
    passes.PostFixupPasses.emplace_back(record);
  }
  llvm::Error notifyFailed(orc::MaterializationResponsibility &) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib &, orc::ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib &, orc::ResourceKey, orc::ResourceKey) override {}
};

/// The C library walks a stack with libgcc_s, which is loaded only now that it is needed.
void registerUnwindTables() {
  void *unwinder = dlopen("libgcc_s.so.1", RTLD_NOW);
  if (void *add = unwinder ? dlsym(unwinder, "__register_frame") : nullptr)
    llvm::for_each(loaded().unwindTables, reinterpret_cast<void (*)(void *)>(add));
}

void printStack(runtime::Stack stack) {
  for (uintptr_t address : stack) {
    auto function = llvm::find_if(loaded().functions, [&](const Loaded::Function &each) {
      return address - each.address < each.size;
    });
    if (function != loaded().functions.end())
      runtime::printFrame((*function->name).data(), nullptr);
    else
      runtime::printForeignFrame(address);
  }
}

} // namespace

void recordLoadedFunctions(orc::ObjectLinkingLayer &layer) {
  layer.addPlugin(std::make_shared<Recorder>());
}

void reportCrashesOfLoadedCode() { runtime::watchCrashes({registerUnwindTables, printStack}); }

llvm::Error writePerfMap() {
  return llvm::writeToOutput("/tmp/perf-" + std::to_string(getpid()) + ".map",
                             [](llvm::raw_ostream &out) {
                               for (const Loaded::Function &function : loaded().functions) {
                                 std::string name = (*function.name).str();
                                 runtime::makeReadable(name.data());
                                 out << llvm::formatv("{0:x-} {1:x-} {2}\n", function.address,
                                                      function.size, StringRef(name.data()));
                               }
                               return llvm::Error::success();
                             });
}

} // namespace fervor::codegen
