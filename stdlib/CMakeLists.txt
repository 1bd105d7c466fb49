# Precompiles `std` to where `fervor` looks for it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/std/*.mojo)
set(package ${PROJECT_BINARY_DIR}/lib/fervor/std.mojoc)
add_custom_command(OUTPUT ${package}
  COMMAND fervor precompile -Werror std -o ${package}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS fervor ${sources}
  COMMENT "Precompiling std"
  VERBATIM)

# A program for an older CPU compiles these functions for itself.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(cpu x86-64-v3)
else()
  set(cpu generic)
endif()
set(prebuilt ${FERVOR_LIBRARY_DIR}/std.prebuilt)
add_custom_command(OUTPUT ${prebuilt}
  COMMAND fervor build -Werror --target-cpu ${cpu} --emit prebuilt prebuilt.mojo -o ${prebuilt}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS fervor ${package} prebuilt.mojo
  COMMENT "Compiling the common functions of std"
  VERBATIM)
add_custom_target(fervor_std ALL DEPENDS ${package} ${prebuilt})
