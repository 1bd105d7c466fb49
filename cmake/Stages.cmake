# One precompiled header serves every stage.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp CONTENT "")
add_library(fervor_pch OBJECT ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp)
target_precompile_headers(fervor_pch PRIVATE ${PROJECT_SOURCE_DIR}/support/Precompiled.h)
target_compile_options(fervor_pch PRIVATE "SHELL:-Xclang -fno-pch-timestamp")
add_custom_target(fervor_generated)

# Gives a target the precompiled header and the generated dialect code.
function(fervor_compile_settings target)
  target_precompile_headers(${target} REUSE_FROM fervor_pch)
  add_dependencies(${target} fervor_generated)
endfunction()

# Defines the static library `fervor_NAME` from every source file below a folder.
function(fervor_stage name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${folder}/*.cpp)
  add_library(fervor_${name} STATIC ${sources} ${PROJECT_BINARY_DIR}/generated/Precompiled.cpp)
  fervor_compile_settings(fervor_${name})
endfunction()

# Runs TableGen on `compiler/dialects/NAME/PREFIX.td`.
function(fervor_dialect name prefix)
  set(out generated/compiler/dialects/${name}/${prefix})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/compiler/dialects/${name})
  set(LLVM_TARGET_DEFINITIONS compiler/dialects/${name}/${prefix}.td)
  mlir_tablegen(${out}Dialect.h.inc -gen-dialect-decls -dialect=${name})
  mlir_tablegen(${out}Dialect.cpp.inc -gen-dialect-defs -dialect=${name})
  mlir_tablegen(${out}Ops.h.inc -gen-op-decls)
  mlir_tablegen(${out}Ops.cpp.inc -gen-op-defs)
  if("TYPES" IN_LIST ARGN)
    mlir_tablegen(${out}Types.h.inc -gen-typedef-decls -typedefs-dialect=${name})
    mlir_tablegen(${out}Types.cpp.inc -gen-typedef-defs -typedefs-dialect=${name})
  endif()
  add_public_tablegen_target(fervor_${name}_generated)
  add_dependencies(fervor_generated fervor_${name}_generated)
endfunction()
