# Nothing here links LLVM.
add_compile_options(-fPIC)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${FERVOR_LIBRARY_DIR})

add_library(fervor_pool OBJECT async/ThreadCount.cpp async/ThreadPool.cpp async/ThreadScratch.cpp)

add_library(fervor_recycle OBJECT start/Recycle.cpp)
add_library(fervor_crash OBJECT start/Crash.cpp)

# What a Mojo program may need beyond the C library. The linker takes only the members it uses.
add_library(fervor_program STATIC start/ExecutableStack.cpp start/Handlers.cpp start/Start.cpp
  $<TARGET_OBJECTS:fervor_pool> $<TARGET_OBJECTS:fervor_recycle> $<TARGET_OBJECTS:fervor_crash>)
set_target_properties(fervor_program PROPERTIES
  OUTPUT_NAME program ARCHIVE_OUTPUT_DIRECTORY ${FERVOR_LIBRARY_DIR})

# The same for `--target-triple aarch64-linux-gnu`, where Debian's headers for that are installed.
file(GLOB cross_headers CONFIGURE_DEPENDS /usr/aarch64-linux-gnu/include/c++/*/atomic)
if(cross_headers AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB start_sources CONFIGURE_DEPENDS start/*.cpp)
  add_library(fervor_program_aarch64 STATIC ${start_sources} $<TARGET_PROPERTY:fervor_pool,SOURCES>)
  target_compile_options(fervor_program_aarch64 PRIVATE --target=aarch64-linux-gnu)
  set_target_properties(fervor_program_aarch64 PROPERTIES
    OUTPUT_NAME program ARCHIVE_OUTPUT_DIRECTORY ${FERVOR_LIBRARY_DIR}/aarch64-linux-gnu)
  add_dependencies(fervor_program fervor_program_aarch64)
  install(TARGETS fervor_program_aarch64
    DESTINATION ${FERVOR_INSTALL_DIR}/lib/fervor/aarch64-linux-gnu)
endif()

# `fervor run` lends a program the pool, the allocator and the crash report of its own process.
add_library(fervor_jit_pool STATIC $<TARGET_OBJECTS:fervor_pool> $<TARGET_OBJECTS:fervor_recycle>
  $<TARGET_OBJECTS:fervor_crash>)
target_link_libraries(fervor_codegen INTERFACE fervor_jit_pool)
add_dependencies(fervor_jit_pool fervor_program)

# What the graph compiler shares with the runtime.
add_library(fervor_plan_objects OBJECT
  core/DiskCache.cpp core/ElementType.cpp core/Envelope.cpp core/HostMemory.cpp core/Tensor.cpp
  executor/Plan.cpp model/Description.cpp)
add_library(fervor_plan STATIC $<TARGET_OBJECTS:fervor_plan_objects>)

add_library(fervor_runtime SHARED
  api/Api.cpp api/Context.cpp api/DeviceRun.cpp api/Images.cpp api/Listing.cpp
  api/TensorDevice.cpp
  async/AsyncValue.cpp
  blocks/Blocks.cpp blocks/Bounds.cpp blocks/Continuation.cpp blocks/Scheduler.cpp
  driver/BufferPool.cpp driver/Device.cpp driver/Plugins.cpp driver/Stream.cpp
  executor/Executable.cpp executor/Interruption.cpp executor/Processor.cpp executor/Profile.cpp
  executor/Sizes.cpp model/CInterface.cpp model/Model.cpp
  $<TARGET_OBJECTS:fervor_pool> $<TARGET_OBJECTS:fervor_plan_objects>)
target_link_options(fervor_runtime PRIVATE -fuse-ld=lld -Wl,-z,defs,-Bsymbolic-functions)

# The build tree has the headers where an installation does.
configure_file(hal/hal.h ${PROJECT_BINARY_DIR}/include/hal.h COPYONLY)
configure_file(model/fervor.h ${PROJECT_BINARY_DIR}/include/fervor.h COPYONLY)

# A plugin opens its vendor's library at run time, so none needs a vendor's files to build.
add_custom_target(fervor_plugins)
function(fervor_plugin name)
  list(TRANSFORM ARGN PREPEND plugins/)
  add_library(fervor_plugin_${name} MODULE ${ARGN})
  target_link_options(fervor_plugin_${name} PRIVATE -fuse-ld=lld -Wl,-z,defs)
  set_target_properties(fervor_plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
    CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${FERVOR_LIBRARY_DIR}/plugins)
  add_dependencies(fervor_plugins fervor_plugin_${name})
  install(TARGETS fervor_plugin_${name} DESTINATION ${FERVOR_INSTALL_DIR}/lib/fervor/plugins)
endfunction()

fervor_plugin(cpu cpu/Plugin.cpp cpu/SharedObject.cpp)
fervor_plugin(opencl opencl/Plugin.cpp common/Semaphore.cpp)
fervor_plugin(cuda cuda/Vendor.cpp common/VendorPlugin.cpp common/Semaphore.cpp)
fervor_plugin(hip hip/Vendor.cpp common/VendorPlugin.cpp common/Semaphore.cpp)
