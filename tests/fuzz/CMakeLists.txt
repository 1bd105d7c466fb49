# `./dev fuzz NAME` builds and runs `fuzz-NAME`. Only the reader under test is compiled again, with
# the sanitizers. The linker takes the rest from the ordinary libraries.
set(instrument -O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS
  -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)

function(fervor_instrumented name)
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_compile_options(${name} PRIVATE ${instrument})
  # The linter would otherwise check these files twice.
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

fervor_instrumented(fuzz_pch ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp)
target_precompile_headers(fuzz_pch PRIVATE ${PROJECT_SOURCE_DIR}/support/Precompiled.h)
target_compile_options(fuzz_pch PRIVATE "SHELL:-Xclang -fno-pch-timestamp")

# `READER` has patterns of files. `STAGES`, if there are any, bring LLVM with them.
function(fervor_fuzzer name harness)
  cmake_parse_arguments(PARSE_ARGV 2 the "" "" "READER;STAGES")
  list(TRANSFORM the_READER PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB sources CONFIGURE_DEPENDS ${the_READER})
  list(FILTER sources EXCLUDE REGEX "/Command\\.cpp$")
  fervor_instrumented(fuzz_${name}_reader ${sources})
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL
    $<TARGET_OBJECTS:fuzz_${name}_reader> ${harness} Options.cpp)
  target_link_options(fuzz-${name} PRIVATE -fuse-ld=lld -no-pie -fsanitize=address,undefined,fuzzer)
  if(the_STAGES)
    target_precompile_headers(fuzz_${name}_reader REUSE_FROM fuzz_pch)
    add_dependencies(fuzz_${name}_reader fervor_generated)
    fervor_compile_settings(fuzz-${name})
    list(TRANSFORM the_STAGES PREPEND fervor_)
    target_link_libraries(fuzz-${name} PRIVATE ${the_STAGES} llvm_static)
  endif()
endfunction()

fervor_fuzzer(model ModelFuzzer.cpp
  READER runtime/core/ElementType.cpp runtime/core/Envelope.cpp runtime/core/HostMemory.cpp
    runtime/core/Tensor.cpp runtime/executor/Plan.cpp runtime/executor/Sizes.cpp
    runtime/model/Description.cpp)
fervor_fuzzer(source SourceFuzzer.cpp
  READER compiler/syntax/*.cpp tools/common/ParsedText.cpp tools/format/*.cpp
  STAGES dialects support)
fervor_fuzzer(package PackageFuzzer.cpp
  READER compiler/bytecode/*.cpp compiler/sema/Package.cpp compiler/dialects/kgen/Bytecode.cpp
    compiler/dialects/kgen/Param.cpp compiler/dialects/kgen/ParamKinds.cpp
  STAGES sema syntax dialects support)
