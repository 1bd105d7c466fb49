#include "compiler/codegen/LinkCommand.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"

#include <glob.h>

namespace fervor::codegen {
namespace {

using Words = std::vector<std::string>;

/// The last match of the first pattern that has one: among versions, the newest.
std::string findByPattern(ArrayRef<std::string> patterns) {
  std::string found;
  for (const std::string &pattern : patterns) {
    glob_t matches{};
    if (glob(pattern.c_str(), 0, nullptr, &matches) == 0)
      for (const char *path : ArrayRef(matches.gl_pathv, matches.gl_pathc))
        if (StringRef(path).compare_numeric(found) > 0)
          found = path;
    globfree(&matches);
    if (!found.empty())
      break;
  }
  return found;
}

std::string escapedForPattern(StringRef path) {
  std::string escaped;
  for (char letter : path)
    escaped.append(StringRef("*?[\\").contains(letter), '\\').push_back(letter);
  return escaped;
}

class CommandWriter {
public:
  explicit CommandWriter(const LinkOptions &options)
      : options(options), triple(options.triple), architecture(triple.getArchName()),
        multiarch(architecture + "-linux-gnu"),
        isCross(triple.getArch() != llvm::Triple(llvm::sys::getProcessTriple()).getArch()) {}

  llvm::Expected<Words> write(ArrayRef<std::string> objectPaths, StringRef outputPath);

private:
  void add(auto... arguments) { (command.emplace_back(arguments), ...); }
  void addLibraries();
  void addSanitizer();
  std::string loader() const {
    return triple.isAArch64() ? "/lib/ld-linux-aarch64.so.1" : "/lib64/ld-linux-x86-64.so.2";
  }
  Words libraryDirectories() const;
  /// Each of these gives a path, or notes that the file is missing.
  std::string fromLibc(StringRef file);
  std::string fromGcc(StringRef file);
  std::string ownArchive();
  std::string missing(const Twine &file, const Twine &remedy);

  const LinkOptions &options;
  llvm::Triple triple;
  std::string architecture, multiarch;
  bool isCross;
  Words command;
  std::string fault;
};

Words CommandWriter::libraryDirectories() const {
  const std::string &root = options.sysroot;
  Words directories{root + "/usr/lib/" + multiarch, root + "/lib/" + multiarch};
  if (!root.empty())
    llvm::append_values(directories, root + "/usr/lib64", root + "/lib64", root + "/usr/lib",
                        root + "/lib");
  else if (isCross)
    directories.insert(directories.begin(), "/usr/" + multiarch + "/lib");
  else
    directories = {"/usr/local/lib", directories[0], directories[1], "/usr/lib64", "/usr/lib"};
  return directories;
}

std::string CommandWriter::missing(const Twine &file, const Twine &remedy) {
  if (fault.empty())
    fault = ("cannot find " + file + " for " + multiarch + "; " + remedy).str();
  return {};
}

std::string CommandWriter::fromLibc(StringRef file) {
  for (const std::string &directory : libraryDirectories())
    if (std::string path = directory + "/" + file.str(); llvm::sys::fs::exists(path))
      return path;
  if (!options.sysroot.empty())
    return missing(file, "the sysroot '" + options.sysroot + "' does not hold it");
  return missing(file, isCross ? "install Debian's libc6-dev-arm64-cross, or give a '--sysroot'"
                               : "install Debian's libc6-dev, or Fedora's glibc-static");
}

std::string CommandWriter::fromGcc(StringRef file) {
  std::string inside = "/" + architecture + "-*/*/" + file.str();
  Words patterns;
  for (const std::string &root : {escapedForPattern(options.sysroot), std::string()})
    for (const char *folder : {"/usr/lib/gcc", "/usr/lib/gcc-cross", "/usr/lib64/gcc", "/lib/gcc"})
      patterns.push_back((root + folder).append(inside));
  if (std::string path = findByPattern(patterns); !path.empty())
    return path;
  return missing(file, isCross ? "install Debian's libgcc-12-dev-arm64-cross, or a later version"
                               : "install Debian's libgcc-12-dev, or a later version, or gcc");
}

std::string CommandWriter::ownArchive() {
  std::string folder = llvm::sys::path::parent_path(options.builtinsPath).str();
  if (!isCross)
    return folder + "/libprogram.a";
  if (std::string path = folder + "/" + multiarch + "/libprogram.a"; llvm::sys::fs::exists(path))
    return path;
  return missing("Fervor's libprogram.a",
                 "build Fervor again with Debian's libstdc++-12-dev-arm64-cross installed");
}

/// The runtime is several megabytes, so it is taken from the system and not shipped.
void CommandWriter::addSanitizer() {
  std::string version = std::to_string(LLVM_VERSION_MAJOR);
  Words patterns;
  for (const std::string &root : {"/usr/lib/llvm-" + version, std::string("/usr")}) {
    std::string folder = (root + "/lib/clang/").append(version).append("/lib/");
    patterns.push_back((folder + "linux/libclang_rt.asan-").append(architecture).append(".a"));
    patterns.push_back((folder + architecture).append("-*/libclang_rt.asan.a"));
  }
  std::string archive = findByPattern(patterns);
  if (archive.empty())
    missing("the sanitizer's runtime", "install Debian's libclang-rt-" + version + "-dev");
  // Its functions must stand in for the C library's in every shared library too.
  add("--whole-archive", archive, "--no-whole-archive", "--export-dynamic", "-l:libgcc_s.so.1",
      "-l:libresolv.so.2");
}

void CommandWriter::addLibraries() {
  for (const std::string &directory : libraryDirectories())
    add("-L" + directory);
  if (!options.sysroot.empty())
    add("--sysroot=" + options.sysroot);
  if (options.sanitizesAddresses && !options.isSharedLibrary)
    addSanitizer();
  if (options.reportsCrashes && !options.isSharedLibrary)
    add("--undefined=fervor_report_crashes");
  if (options.isStatic) {
    std::string libc = fromLibc("libc.a");
    add(fromLibc("crt1.o"), fromLibc("crti.o"), ownArchive());
    if (!isCross)
      add(options.builtinsPath);
    add(fromLibc("libm.a"), libc, fromGcc("libgcc.a"), fromGcc("libgcc_eh.a"), fromLibc("crtn.o"));
    return;
  }
  // The names without a version belong to the development package, which may be absent.
  std::string libc = fromLibc("libc.so.6");
  // Distributions have compiler-rt only for their own architecture.
  add(ownArchive(), isCross ? fromGcc("libgcc.a") : options.builtinsPath);
  bool usesOwnLoader = !isCross && options.sysroot.empty();
  add("--as-needed", "-l:libm.so.6", libc,
      usesOwnLoader ? loader() : fromLibc(llvm::sys::path::filename(loader())));
}

llvm::Expected<Words> CommandWriter::write(ArrayRef<std::string> objectPaths,
                                           StringRef outputPath) {
  add("ld.lld", "-o", outputPath, "--gc-sections", "--eh-frame-hdr", "--hash-style=gnu",
      "--threads=1", "-z", "noexecstack", "-z", "now");
  if (!options.keepsSymbols)
    add("--strip-all");
  // Unless it is given another entry, lld takes `_start` from the archive even for a library.
  if (options.isSharedLibrary)
    add("-shared", "-Bsymbolic", "--exclude-libs=ALL", "--entry=0");
  else if (options.isStatic)
    add("-static");
  else
    add("-pie", "-dynamic-linker", loader());
  llvm::append_range(command, objectPaths);
  llvm::append_range(command, options.linkerArguments);
  if (!triple.isGPU())
    addLibraries();
  if (!fault.empty())
    return llvm::createStringError(fault);
  return command;
}

} // namespace

llvm::Expected<std::vector<std::string>>
linkerCommand(ArrayRef<std::string> objectPaths, StringRef outputPath, const LinkOptions &options) {
  return CommandWriter(options).write(objectPaths, outputPath);
}

} // namespace fervor::codegen
