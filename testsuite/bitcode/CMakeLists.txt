# Bitcode images. The long suite also builds all of Clang's other programs as the flavour clang-bitcode.
add_program(clang-host-of-the-helper.c FLAVOURS clang-bitcode EVERYDAY clang-bitcode NO_RUN)
ferry_build_program(clang-exact-math clang-exact-math.c clang-bitcode omp -lm)
add_runs(clang-exact-math clang-bitcode ENVIRONMENT CUDA_HOME=/nonexistent)
add_program(../programs/clang-device-constructors.cpp NAME clang-constructors FLAVOURS clang-bitcode
  EVERYDAY clang-bitcode)
add_programs_target(bitcode_programs)

# The environment of the other command tests.
get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
foreach(name compiling helper)
  ferry_test(bitcode/${name} MISSING ${clang-bitcode_missing}
    COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats"
    ENVIRONMENT ${environment} LLVM_VERSION=${ferry_llvm_version} "CLANG22=${FERRY_TEST_CLANG22}"
      "TOOLKIT=${clang-cuda12_toolkit}")
endforeach()
