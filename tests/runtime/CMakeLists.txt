find_package(GTest REQUIRED)
add_compile_options(-fPIC -O1)

add_library(fervor_test_kernels MODULE EXCLUDE_FROM_ALL Inputs/CpuKernels.cpp)
target_link_libraries(fervor_test_kernels PRIVATE fervor_runtime)
set_target_properties(fervor_test_kernels PROPERTIES PREFIX "" OUTPUT_NAME cpu SUFFIX .kernels)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/Inputs/GpuKernels.cl)
add_custom_command(OUTPUT opencl.kernels cuda.kernels DEPENDS ${source} VERBATIM
  COMMAND ${CMAKE_C_COMPILER} --target=spirv64v1.4 -fintegrated-objemitter -c ${source}
    -o opencl.kernels
  COMMAND ${CMAKE_C_COMPILER} --target=nvptx64-nvidia-cuda -march=sm_75 -S ${source}
    -o cuda.kernels)
add_custom_target(fervor_gpu_test_kernels DEPENDS opencl.kernels cuda.kernels)

add_executable(runtime-tests EXCLUDE_FROM_ALL
  AsyncTest.cpp ConformanceTest.cpp DiskCacheTest.cpp DriverTest.cpp ExecutableTest.cpp Main.cpp
  MemoryTest.cpp ModelTest.cpp PlanTest.cpp RecycleTest.cpp $<TARGET_OBJECTS:fervor_recycle>)
target_compile_definitions(runtime-tests PRIVATE
  FERVOR_CPU_KERNELS="$<TARGET_FILE:fervor_test_kernels>")
target_link_libraries(runtime-tests PRIVATE fervor_runtime GTest::gtest)
add_dependencies(runtime-tests fervor_plugins fervor_test_kernels fervor_gpu_test_kernels)
