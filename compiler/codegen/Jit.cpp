#include "compiler/codegen/Jit.h"

#include "compiler/codegen/JitSymbols.h"
#include "runtime/async/ThreadPool.h"
#include "runtime/start/Recycle.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"

#include <dlfcn.h>

namespace fervor::codegen {

namespace orc = llvm::orc;

std::vector<std::string> runPathsFor(ArrayRef<std::string> linkerArguments) {
  std::vector<std::string> paths;
  if (!linkerArguments.empty())
    paths.emplace_back("-rpath=.");
  for (auto [index, argument] : llvm::enumerate(linkerArguments)) {
    if (index > 0 && linkerArguments[index - 1] == "-L")
      paths.push_back("-rpath=" + argument);
    else if (argument.starts_with("-L") && argument.size() > 2)
      paths.push_back("-rpath=" + argument.substr(2));
  }
  return paths;
}

/// Only a real link can honour every argument for the linker.
static llvm::Expected<MainFunction> loadAsSharedLibrary(ArrayRef<StringRef> objects,
                                                        LinkOptions options) {
  llvm::SmallString<128> path;
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("fervor", "so", path))
    return llvm::createStringError("cannot create a temporary file: " + error.message());
  llvm::FileRemover remover(path);

  // The library is loaded at once, so what the linker finds the loader must find too.
  llvm::append_range(options.linkerArguments, runPathsFor(options.linkerArguments));
  options.linkerArguments.emplace_back("--no-undefined");
  options.isSharedLibrary = true;
  if (llvm::Error error = link(objects, path, options))
    return error;

  void *library = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  void *main = library ? dlsym(library, "main") : nullptr;
  if (!main)
    return llvm::createStringError(Twine("cannot load the program: ") + dlerror());
  return reinterpret_cast<MainFunction>(main);
}

/// Makes visible what an executable would be linked with.
static llvm::Error addLibraries(orc::ObjectLinkingLayer &layer, orc::JITDylib &program,
                                const LinkOptions &options) {
  auto builtins = orc::StaticLibraryDefinitionGenerator::Load(layer, options.builtinsPath.c_str());
  if (!builtins)
    return builtins.takeError();
  program.addGenerator(std::move(*builtins));
  auto process = orc::DynamicLibrarySearchGenerator::GetForCurrentProcess(/*GlobalPrefix=*/0);
  if (!process)
    return process.takeError();
  program.addGenerator(std::move(*process));

  // These are linked statically into each program, so `dlsym` cannot find them.
  orc::SymbolMap symbols;
  auto lend = [&](StringRef name, auto *function) {
    symbols[layer.getExecutionSession().intern(name)] = {orc::ExecutorAddr::fromPtr(function),
                                                         llvm::JITSymbolFlags::Exported |
                                                             llvm::JITSymbolFlags::Weak};
  };
  lend("atexit", &atexit);
  lend("fervor_calloc", &fervor_calloc);
  lend("fervor_aligned_alloc", &fervor_aligned_alloc);
  lend("fervor_free", &fervor_free);
  lend("fervor_malloc", &fervor_malloc);
  lend("fervor_parallel_for", &fervor_parallel_for);
  lend("fervor_thread_count", &fervor_thread_count);
  lend("fervor_thread_scratch", &fervor_thread_scratch);
  return program.define(orc::absoluteSymbols(std::move(symbols)));
}

static std::string describe(llvm::Error error) {
  std::string message;
  llvm::handleAllErrors(
      std::move(error),
      [&](const orc::SymbolsNotFound &missing) {
        for (const orc::SymbolStringPtr &name : missing.getSymbols())
          message += ("\n  undefined symbol: " + *name).str();
      },
      [&](const llvm::ErrorInfoBase &other) { message += "\n  " + other.message(); });
  return message;
}

llvm::Expected<MainFunction> loadProgram(ArrayRef<StringRef> objects, const LinkOptions &options) {
  if (!options.linkerArguments.empty())
    return loadAsSharedLibrary(objects, options);

  auto control = orc::SelfExecutorProcessControl::Create();
  if (!control)
    return control.takeError();
  auto *session = new orc::ExecutionSession(std::move(*control));
  auto *layer = new orc::ObjectLinkingLayer(*session);
  llvm::BuryPointer(layer);
  recordLoadedFunctions(*layer);
  auto problems = std::make_shared<std::string>();
  session->setErrorReporter(
      [problems](llvm::Error error) { *problems += describe(std::move(error)); });

  orc::JITDylib &program = session->createBareJITDylib("program");
  if (llvm::Error error = addLibraries(*layer, program, options))
    return error;
  for (StringRef object : objects)
    if (llvm::Error error = layer->add(program, llvm::MemoryBuffer::getMemBufferCopy(object)))
      return error;
  llvm::Expected<orc::ExecutorSymbolDef> main = session->lookup({&program}, "main");
  if (main && options.writesPerfMap)
    if (llvm::Error error = writePerfMap())
      return error;
  if (main)
    return main->getAddress().toPtr<MainFunction>();
  std::string consequence = describe(main.takeError());
  return llvm::createStringError("linking failed" + (problems->empty() ? consequence : *problems));
}

} // namespace fervor::codegen
