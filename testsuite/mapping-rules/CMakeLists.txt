# Which data a clause means, what a pointer matches, and what queued work may touch.
set(gcc_builds gcc gcc14 gcc16 gcc-ptx gcc14-ptx)
add_program(acc-async-loop-counter-inside-data-region.c)
add_program(acc-host-runs-ahead-of-scalars.c FLAVOURS gcc gcc14 gcc16)
add_program(acc-struct-after-its-pointees.c)
add_program(acc-type-after-its-components.f90 FLAVOURS gcc gcc14 gcc16)
add_program(clang-captured-indirect-function-pointer.c)
add_program(clang-pointer-mapped-with-its-pointee.c)
add_program(clang-shared-memory-has-no-neighbours.c FLAVOURS clang clang22)
add_program(omp-combined-depend.f90)
add_program(omp-deferred-always-outlives-descriptor.f90 FLAVOURS gcc gcc14 gcc16)
add_program(omp-deferred-nowait-variable-section.c FLAVOURS ${gcc_builds})
# Clang 22 miscompiles it; docs/compatibility.md says how.
add_program(omp-enter-data-negative-bound.c FLAVOURS ${gcc_builds} clang EVERYDAY gcc16)
add_program(omp-pointer-below-its-mapped-section.c)
# Their GPU builds would show nothing more.
foreach(source omp-data-region-ends-on-a-smaller-mapping.c omp-struct-after-its-pointees.c)
  add_program(${source} FLAVOURS gcc gcc14 gcc16 clang clang22)
endforeach()

set(last_seed 6)
if(FERRY_TEST_ALL)
  set(last_seed 100)
endif()
list(APPEND shared_files "${CMAKE_CURRENT_SOURCE_DIR}/random-directives.h")
foreach(model acc omp)
  add_program(random-directives.c NAME ${model}-random-directives ARGUMENTS 1 ${last_seed})
endforeach()
add_programs_target(mapping_rules_programs)

# The environment of the other command tests.
get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
ferry_test(commands/mapping-rules
  COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/mapping-rules.bats"
  ENVIRONMENT ${environment})
