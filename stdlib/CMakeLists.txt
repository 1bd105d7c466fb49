# Precompiles `std` to where `fervor` looks for it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/std/*.mojo)
set(package ${PROJECT_BINARY_DIR}/lib/fervor/std.mojoc)
add_custom_command(OUTPUT ${package}
  COMMAND fervor precompile -Werror std -o ${package}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS fervor ${sources}
  COMMENT "Precompiling std"
  VERBATIM)
add_custom_target(fervor_std ALL DEPENDS ${package})
