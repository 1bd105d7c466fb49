# Precompiles each package below this folder, and builds the heavy kernels ahead of time.
file(GLOB markers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */__init__.mojo)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.mojo)
set(std ${FERVOR_LIBRARY_DIR}/std.mojoc)
set(products)

# Packages import each other from source, so they can be built in any order.
foreach(marker ${markers})
  cmake_path(GET marker PARENT_PATH name)
  set(package ${FERVOR_LIBRARY_DIR}/${name}.mojoc)
  add_custom_command(OUTPUT ${package}
    COMMAND fervor precompile -Werror -I . ${name} -o ${package}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS fervor ${std} ${sources}
    COMMENT "Precompiling ${name}"
    VERBATIM)
  list(APPEND products ${package})
endforeach()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(cpus x86-64-v2 x86-64-v3 x86-64-v4)
else()
  set(cpus generic)
endif()
file(GLOB entry_points CONFIGURE_DEPENDS precompiled.mojo precompiled/*.mojo)
# Each file is one member of the archive, so that a plan links only what it uses.
foreach(cpu ${cpus})
  set(objects)
  foreach(source ${entry_points})
    cmake_path(GET source STEM name)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}-${cpu}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND fervor build -Werror -I . --target-cpu ${cpu} --emit object ${source} -o ${object}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
      DEPENDS fervor ${std} ${sources}
      COMMENT "Compiling the ${name} kernels for ${cpu}"
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  set(archive ${FERVOR_LIBRARY_DIR}/libkernels-${cpu}.a)
  add_custom_command(OUTPUT ${archive}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${archive}
    COMMAND ${CMAKE_AR} rcsD ${archive} ${objects}
    DEPENDS ${objects}
    VERBATIM)
  list(APPEND products ${archive})
endforeach()

add_custom_target(fervor_kernels ALL DEPENDS ${products})
add_dependencies(fervor_kernels fervor_std)
install(FILES ${products} DESTINATION ${FERVOR_INSTALL_DIR}/lib/fervor)
