# Idioms of real codes, and of those that were written for NVIDIA's compilers.
set(nvidia ENVIRONMENT FERRY_RULES=nvidia)
add_program(acc-declare-create-allocatables.f90)
add_program(acc-implicit-pointer.c ${nvidia})
add_program(acc-strided-dummy-of-present-array.f90 ${nvidia})
add_program(acc-update-noncontiguous-face.f90)
add_program(omp-component-allocated-after-parent.f90)
add_program(omp-scalar-and-pointer-members.c FLAVOURS clang clang-cuda12)
add_program(omp-scalar-and-pointer-members.c FLAVOURS gcc-ptx NO_RUN)
add_programs_target(porting_programs)

get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
ferry_test(commands/porting
  COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/porting.bats"
  ENVIRONMENT ${environment})
