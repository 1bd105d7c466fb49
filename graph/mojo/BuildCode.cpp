#include "graph/mojo/BuildCode.h"

#include "compiler/codegen/Link.h"
#include "graph/dialects/mo/KernelStructure.h"
#include "graph/loops/Elements.h"
#include "runtime/async/ThreadPool.h"
#include "runtime/core/DiskCache.h"
#include "support/CrashContext.h"
#include "support/Timing.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/TargetParser/Triple.h"

#include <thread>

namespace fervor::graph {
namespace {

/// In the units of `costOf`: what LLVM spends on a kernel's loops, and on starting another thread.
constexpr unsigned costOfLoop = 30;
constexpr unsigned costOfThread = 120;

struct Job {
  SmallVector<mogg::KernelOp> kernels;
  bool isHandWritten = false;
  unsigned cost = 0;
  Glue glue;
  llvm::SmallString<0> object;
  bool isCompiled = false;
};

bool hasUsersLoops(mogg::KernelOp kernel) {
  auto execute = dyn_cast<mogg::ExecuteOp>(kernel.getBody()->back());
  return execute && !mo::KernelStructure::read(execute.getStructure()).path.empty();
}

unsigned compileCost(mogg::KernelOp kernel) {
  unsigned cost = 0;
  kernel.getBody()->walk(
      [&](Operation *op) { cost += op->getNumRegions() ? costOfLoop : costOf(op); });
  return cost;
}

std::vector<Job> shareOut(ArrayRef<mogg::KernelOp> kernels, int64_t threads) {
  unsigned total = 0;
  for (mogg::KernelOp kernel : kernels)
    total += compileCost(kernel);
  std::vector<Job> jobs(std::min<int64_t>(threads, 1 + total / costOfThread));
  Job handWritten{.isHandWritten = true};
  for (mogg::KernelOp kernel : kernels) {
    Job &job =
        hasUsersLoops(kernel)
            ? handWritten
            : *llvm::min_element(jobs, [](const Job &a, const Job &b) { return a.cost < b.cost; });
    job.kernels.push_back(kernel);
    job.cost += compileCost(kernel);
  }
  // The first job runs on the compiler that has already read the user's code.
  jobs.insert(jobs.begin(), std::move(handWritten));
  std::erase_if(jobs, [](const Job &job) { return job.kernels.empty(); });
  for (Job &job : jobs)
    job.glue = writeGlue(job.kernels);
  return jobs;
}

LogicalResult compileAll(llvm::MutableArrayRef<Job> jobs, const Toolchain &toolchain,
                         function_ref<MojoCompiler &()> compiler) {
  std::vector<MojoCompiler *> compilers(jobs.size());
  auto run = [&](size_t index) {
    Job &job = jobs[index];
    // None is destroyed, since the process is about to end.
    compilers[index] = index == 0 ? &compiler() : new MojoCompiler(toolchain);
    job.isCompiled = succeeded(compilers[index]->compile(job.glue, job.isHandWritten, job.object));
  };
  std::vector<std::thread> threads;
  for (size_t index = 1; index < jobs.size(); ++index) {
    if (toolchain.isForDevice)
      run(index);
    else
      threads.emplace_back([&, index] { runOnDeepStack([&] { run(index); }); });
  }
  run(0);
  TimeScope time("waiting for other threads");
  for (std::thread &thread : threads)
    thread.join();
  for (MojoCompiler *each : compilers)
    each->flushDiagnostics();
  return success(llvm::all_of(jobs, [](const Job &job) { return job.isCompiled; }));
}

/// The level of CPU for which the heavy kernels were compiled ahead.
StringRef precompiledLevel(const Target &target) {
  if (!llvm::Triple(target.triple).isX86())
    return "generic";
  auto has = [&](std::initializer_list<StringRef> features) {
    return llvm::all_of(features, [&](StringRef name) {
      return llvm::is_contained(llvm::split(target.features, ','), ("+" + name).str());
    });
  };
  if (!has({"avx2", "fma", "bmi", "bmi2", "f16c", "lzcnt", "movbe"}))
    return "x86-64-v2";
  return has({"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}) ? "x86-64-v4"
                                                                          : "x86-64-v3";
}

llvm::Expected<std::string> link(ArrayRef<Job> jobs, const Toolchain &toolchain) {
  TimeScope time("linking");
  const std::string &library = toolchain.libraryDirectory;
  codegen::LinkOptions options{
      .triple = toolchain.target.triple,
      .builtinsPath = library + "/libbuiltins.a",
      .linkerArguments = {"--no-undefined", library + "/libfervor_runtime.so",
                          library + "/libkernels-" + precompiledLevel(toolchain.target).str() +
                              ".a"},
  };
  auto objects = llvm::map_to_vector(jobs, [](const Job &job) { return job.object.str(); });
  return codegen::linkInMemory(objects, options);
}

/// Empty if the code depends on a user's files.
std::string cacheKey(ArrayRef<Job> jobs, const Toolchain &toolchain) {
  llvm::BLAKE3 hash;
  hash.update(toolchain.identity);
  for (const Job &job : jobs) {
    hash.update(job.glue.text);
    for (mlir::DictionaryAttr structure : job.glue.structs) {
      auto [path, symbol] = mo::KernelStructure::locate(structure);
      if (!path.empty())
        return {};
      hash.update(symbol);
    }
  }
  return llvm::toHex(hash.final(), /*LowerCase=*/true);
}

} // namespace

llvm::Expected<std::string> buildCode(ArrayRef<mogg::KernelOp> kernels, const Toolchain &toolchain,
                                      function_ref<MojoCompiler &()> compiler) {
  if (kernels.empty())
    return "";
  TimeScope time("writing Mojo");
  // Compiling for a device links, and sets options of LLVM, which only one thread can do.
  std::vector<Job> jobs = shareOut(kernels, toolchain.isForDevice ? 1 : fervor_thread_count());
  std::string key = cacheKey(jobs, toolchain);
  if (std::optional<std::string> cached = key.empty() ? std::nullopt : runtime::readCacheEntry(key))
    return *cached;
  if (failed(compileAll(jobs, toolchain, compiler)))
    return llvm::createStringError("cannot compile the graph's kernels");
  llvm::Expected<std::string> code = link(jobs, toolchain);
  if (code && !key.empty())
    runtime::writeCacheEntry(key, *code);
  return code;
}

} // namespace fervor::graph
