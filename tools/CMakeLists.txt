# Defines the executable `NAME`, linked with the named stages and those that every tool needs.
function(fervor_tool name)
  add_executable(${name} ${name}.cpp)
  fervor_compile_settings(${name})
  set(stages graph ${ARGN} ownership lower opt elaborate interpret codegen dialects support)
  list(TRANSFORM stages PREPEND fervor_)
  target_link_libraries(${name} PRIVATE ${stages} llvm_static)
endfunction()

# Each folder here with a `Command.cpp` is a subcommand, and a library of its own.
fervor_stage(tool_common tools/common)
file(GLOB subcommands CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */Command.cpp)
list(TRANSFORM subcommands REPLACE "/.*" "")
foreach(name ${subcommands})
  fervor_stage(tool_${name} tools/${name})
endforeach()
list(TRANSFORM subcommands PREPEND tool_)

fervor_tool(fervor ${subcommands} tool_common driver device sema bytecode syntax plan)
fervor_tool(fervor-opt)

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/compiler/driver/Version.h
  CONTENT "#define FERVOR_VERSION \"${PROJECT_VERSION}\"\n")

# Programs are linked with compiler-rt's builtins, which `fervor` finds beside `std`.
find_file(FERVOR_BUILTINS REQUIRED NO_DEFAULT_PATH
  NAMES libclang_rt.builtins-${CMAKE_SYSTEM_PROCESSOR}.a libclang_rt.builtins.a
  PATHS ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/lib
  PATH_SUFFIXES linux ${LLVM_HOST_TRIPLE})
configure_file(${FERVOR_BUILTINS} ${PROJECT_BINARY_DIR}/lib/fervor/libbuiltins.a COPYONLY)

# The language server shows the source of `std`, and reads its docstrings there.
file(MAKE_DIRECTORY ${FERVOR_LIBRARY_DIR}/source)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/stdlib/std ${FERVOR_LIBRARY_DIR}/source/std SYMBOLIC)

configure_file(debug/gdb_printers.py ${FERVOR_LIBRARY_DIR}/gdb_printers.py COPYONLY)
