# Each program is built with --check as the test runs.
if(NOT TARGET ferry_check)
  set(missing "the checker")
endif()
set(acc_compilers ${FERRY_TEST_GCC} ${FERRY_TEST_GXX} ${FERRY_TEST_GFORTRAN})
set(omp_compilers ${acc_compilers})
string(REPLACE clang- clang++- clangxx ${FERRY_TEST_CLANG})
set(clang_compilers ${FERRY_TEST_CLANG} ${clangxx})
set(acc_flag -fopenacc)
set(omp_flag -fopenmp)
set(extensions .c .cpp .f90)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.c *.cpp *.f90)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  cmake_path(GET source EXTENSION extension)
  list(FIND extensions ${extension} language)
  foreach(build acc omp clang)
    if(build STREQUAL clang AND extension STREQUAL .f90)
      continue()
    endif()
    list(GET ${build}_compilers ${language} compiler)
    foreach(level O0 O2)
      ferry_test(check/${name}.${build}-${level} MISSING ${missing}
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/run-bug" ${source} ${compiler} ${${build}_flag} -${level})
    endforeach()
  endforeach()
endforeach()

foreach(set programs libgomp)
  ferry_test(check/no-false-alarms.${set} MISSING ${missing}
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/no-false-alarms" ${set} "${PROJECT_BINARY_DIR}"
    ENVIRONMENT "GCC=${FERRY_TEST_GCC}" "GXX=${FERRY_TEST_GXX}" "GFORTRAN=${FERRY_TEST_GFORTRAN}"
      "CLANG=${FERRY_TEST_CLANG}")
  set_tests_properties(check/no-false-alarms.${set} PROPERTIES TIMEOUT 1200 RUN_SERIAL ON)
endforeach()
