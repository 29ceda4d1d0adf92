option(FERRY_TEST_ALL "Add the long matrices to the everyday tests" OFF)
find_package(Catch2 2 REQUIRED)
find_package(rapidcheck REQUIRED)
include(Tests.cmake)
include(Compilers.cmake)
include(Programs.cmake)

add_library(catch_main OBJECT unit/main.cpp unit/choices.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2 rapidcheck ferry_core)
# Optimising Catch2 takes longer than the tests run.
target_compile_options(catch_main PUBLIC -O0)

add_subdirectory(unit)
add_subdirectory(plugins)
add_subdirectory(tasks)
add_subdirectory(fuzz)
if(FERRY_CUDA)
  add_subdirectory(virtual-gpu)
endif()
if(FERRY_SANITIZE)
  include(Sanitized.cmake)
  return()
endif()
add_subdirectory(programs)
add_subdirectory(commands)
add_subdirectory(cuda-path)
add_subdirectory(bitcode)
add_subdirectory(guest)
add_subdirectory(mapping-rules)
add_subdirectory(flang)
add_subdirectory(check)
add_subdirectory(kernel-bugs)
add_subdirectory(benchmarks)

set(check_libgomp "${CMAKE_CURRENT_SOURCE_DIR}/libgomp/check")
set(libgomp_dirs "${PROJECT_SOURCE_DIR}/.deps/libgomp-tests" "${PROJECT_BINARY_DIR}/libgomp")
set(libgomp_settings "GCC=${FERRY_TEST_GCC}" "GXX=${FERRY_TEST_GXX}" "GFORTRAN=${FERRY_TEST_GFORTRAN}"
  SAMPLE=${libgomp_sample})
ferry_test(host/libgomp COMMAND ${check_libgomp} host ${libgomp_dirs} ENVIRONMENT ${libgomp_settings})
ferry_test(host/libgomp.clang COMMAND ${check_libgomp} clang ${libgomp_dirs}
  ENVIRONMENT ${libgomp_settings} "CLANG=${FERRY_TEST_CLANG}" "LLVM_LIB_DIR=${llvm_lib_dir}" TIME_LIMIT=30)
if(FERRY_TEST_ALL)
  # Nobody here wrote libgomp, so this vouches for the virtual GPU.
  set(stock_demand STOCK_MUST_PASS=770)
endif()
ferry_test(gpu/libgomp MISSING ${gcc-ptx_missing} ${cuda_plugin_missing}
  COMMAND ${on_gpu} any ${check_libgomp} cuda ${libgomp_dirs} ENVIRONMENT ${libgomp_settings} ${stock_demand})
set_tests_properties(host/libgomp host/libgomp.clang gpu/libgomp PROPERTIES TIMEOUT 3600
  RUN_SERIAL ${FERRY_TEST_ALL})
