find_program(FERRY_BATS bats REQUIRED)
set(environment
  "SOURCE_DIR=${PROJECT_SOURCE_DIR}" "BUILD_DIR=${PROJECT_BINARY_DIR}" "LIB_DIR=${CMAKE_INSTALL_LIBDIR}"
  "GCC=${FERRY_TEST_GCC}" "GXX=${FERRY_TEST_GXX}" "GFORTRAN=${FERRY_TEST_GFORTRAN}"
  "CLANG=${FERRY_TEST_CLANG}" "LLVM_LIB_DIR=${llvm_lib_dir}" GPU_ARCH=${FERRY_TEST_GPU_ARCH}
  LONG_SUITE=$<BOOL:${FERRY_TEST_ALL}>)
foreach(name bad-input cc check clang devices driver-calls errors faults findings gcc info inspect install memory mpi observers output-files profiles races run tasks speed structure)
  ferry_test(commands/${name} COMMAND ${FERRY_BATS} --print-output-on-failure
    "${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats" ENVIRONMENT ${environment})
endforeach()
# The long suite builds all of Ferry there.
set_tests_properties(commands/install PROPERTIES TIMEOUT 1200)
ferry_test(commands/gpu-kit MISSING ${long_suite_missing} ${cuda_plugin_missing} ${clang-cuda12_missing}
  COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/gpu-kit.bats"
  ENVIRONMENT ${environment})
# Its steps have time limits, which other tests must not eat into.
set_tests_properties(commands/gpu-kit PROPERTIES TIMEOUT 1200 RUN_SERIAL ${FERRY_TEST_ALL})
