# Ordinary builds, which `ferry run --device virtual --check` must see through.
if(NOT TARGET ferry_check)
  set(checker_missing "the checker")
endif()
set(levels O2)
set(seeds 0)
if(FERRY_TEST_ALL)
  list(APPEND levels O0 O3)
  set(seeds "0 1 2 3")
endif()

# add_cases(SOURCE MODEL FLAVOUR...)
function(add_cases source model)
  string(REPLACE . - name ${source})
  foreach(flavour IN LISTS ARGN)
    if(flavour IN_LIST long_flavours)
      continue()
    endif()
    set(libraries "")
    if(flavour MATCHES "^gcc")
      set(libraries -foffload-options=-latomic)
    endif()
    foreach(level IN LISTS levels)
      # Unoptimised, GCC gives simd no lanes, and Clang gives one thread to a region that wants a few.
      if(level STREQUAL O0 AND "${source} ${flavour}" MATCHES "^gomp-|^omp-.* clang")
        continue()
      endif()
      set(program ${name}-${model}-${level})
      ferry_build_program(${program} ${source} ${flavour} ${model} -g -${level} ${libraries})
      ferry_test(kernel-bugs/${program}.${flavour} MISSING ${${flavour}_missing} ${cuda_plugin_missing} ${checker_missing}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-cases" "${CMAKE_CURRENT_SOURCE_DIR}/${source}" "${program_dir}/${program}.${flavour}"
        ENVIRONMENT "SEEDS=${seeds}" FERRY_VIRTUAL_ARCH=${FERRY_TEST_GPU_ARCH})
    endforeach()
  endforeach()
endfunction()

list(APPEND shared_files "${CMAKE_CURRENT_SOURCE_DIR}/cases.h")
set(by_gcc gcc-ptx gcc14-ptx)
set(by_clang clang-cuda12 clang-cuda13)
add_cases(loops.c acc ${by_gcc})
add_cases(loops.c omp ${by_gcc} ${by_clang})
add_cases(loops.f90 acc ${by_gcc})
add_cases(loops.f90 omp ${by_gcc})
add_cases(acc-levels.c acc ${by_gcc})
add_cases(omp-teams.c omp ${by_gcc} ${by_clang})
add_cases(gomp-sections.c omp ${by_gcc})
add_programs_target(kernel_bug_programs)

foreach(set programs libgomp)
  ferry_test(kernel-bugs/no-false-alarms.${set}
    MISSING ${long_suite_missing} ${gcc-ptx_missing} ${cuda_plugin_missing} ${checker_missing}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/no-false-alarms" ${set} "${PROJECT_BINARY_DIR}"
    ENVIRONMENT "GCC=${FERRY_TEST_GCC}" "GXX=${FERRY_TEST_GXX}" "GFORTRAN=${FERRY_TEST_GFORTRAN}"
      FERRY_VIRTUAL_ARCH=${FERRY_TEST_GPU_ARCH})
  set_tests_properties(kernel-bugs/no-false-alarms.${set} PROPERTIES TIMEOUT 3600 RUN_SERIAL ${FERRY_TEST_ALL})
endforeach()
