# Builds `fervor._core` for the Python that is building a wheel, or else for the one in `.venv`.
if(NOT SKBUILD AND NOT Python_EXECUTABLE)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind REQUIRED CONFIG)

add_executable(fervor_launcher Launcher.cpp)
target_compile_definitions(fervor_launcher PRIVATE
  FERVOR_PYTHON_VERSION="${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}")
target_link_options(fervor_launcher PRIVATE -no-pie -Wl,--as-needed)
set_target_properties(fervor_launcher PROPERTIES
  OUTPUT_NAME fervor RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_compile_options(-fexceptions -fPIC)
add_compile_definitions(NDEBUG)
nanobind_add_module(fervor_core NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS
  Buffer.cpp DLPack.cpp Executable.cpp Model.cpp Module.cpp ModuleTrees.cpp Profile.cpp Pytrees.cpp
  ReleasedGil.cpp Scalars.cpp Slots.cpp)
target_link_libraries(fervor_core PRIVATE fervor_runtime)
add_dependencies(fervor_core fervor_plugin_cpu)
set_target_properties(fervor_core PROPERTIES OUTPUT_NAME _core INSTALL_RPATH $ORIGIN/lib/fervor)
# In a checkout the module lies among the Python sources, which are used where they are.
if(NOT SKBUILD)
  set_target_properties(fervor_core PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_SOURCE_DIR}/python/fervor)
endif()
