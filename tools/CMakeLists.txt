# Defines the executable `NAME`, linked with the named stages and those that every tool needs.
function(fervor_tool name)
  add_executable(${name} ${name}.cpp)
  fervor_compile_settings(${name})
  set(stages ${ARGN} ownership lower opt elaborate interpret codegen dialects support)
  list(TRANSFORM stages PREPEND fervor_)
  target_link_libraries(${name} PRIVATE ${stages} llvm_static)
endfunction()

fervor_tool(fervor driver sema syntax)
fervor_tool(fervor-opt)
