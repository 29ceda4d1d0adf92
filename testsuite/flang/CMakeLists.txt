# Flang's programs on the host device. gfortran builds most of this folder's too, which vouches for them.
list(APPEND shared_files ${ferry_flang_loops})
set(four_threads ENVIRONMENT OMP_NUM_THREADS=4 KMP_BLOCKTIME=0 GOMP_SPINCOUNT=0)
add_program(omp-allocatables-and-reduction.f90 FLAVOURS flang gcc gcc16 gcc-ptx)
foreach(source omp-reductions.f90 omp-teams-and-threads.f90 omp-worksharing.f90)
  add_program(${source} FLAVOURS flang gcc16 ${four_threads})
endforeach()
add_program(omp-device-addresses.f90 FLAVOURS flang gcc16)
# GCC 16 lists no `declare target` variables here, which the first of these needs.
foreach(source omp-fortran-data.f90 omp-mapper.f90 omp-shared-memory.f90)
  add_program(${source} FLAVOURS flang)
endforeach()

# The rest of the suite's Fortran OpenMP programs. Flang 22 cannot compile omp-combined-depend.f90,
# for its `depend` on a data directive.
foreach(source IN ITEMS
    mapping-rules/omp-deferred-always-outlives-descriptor.f90
    programs/omp-fortran-routines.f90
    programs/omp-nowait-outlives-descriptors.f90
    programs/omp-null-component-stays-null.f90)
  add_program(../${source} FLAVOURS flang)
endforeach()
add_program(../guest/omp-teams-exceed-environment-bound.f90 FLAVOURS flang ${four_threads})
add_program("${PROJECT_SOURCE_DIR}/benchmarks/workloads.f90" NAME omp-fortran-workloads FLAVOURS flang
  ENVIRONMENT WORKLOADS_SHRINK=64 WORKLOADS_RUNS=1 KMP_BLOCKTIME=0)
add_programs_target(flang_programs)
add_dependencies(flang_programs ferry_cli)

# The environment of the other command tests.
get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
ferry_test(commands/flang MISSING ${flang_missing}
  COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/flang.bats"
  ENVIRONMENT ${environment} "FLANG=${FERRY_FLANG}" "CLANG22=${FERRY_TEST_CLANG22}")
