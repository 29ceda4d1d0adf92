# The stock compilers build the directives, and their calls land in recorder.cpp.
function(add_directives object source)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${object}")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${ARGN} -fPIC -w -c "${CMAKE_CURRENT_SOURCE_DIR}/decoders/${source}" -o "${output}"
    DEPENDS decoders/${source} decoders/variables.h VERBATIM)
  target_sources(unit_tests PRIVATE "${output}")
endfunction()
add_directives(gcc-openacc.o openacc.c ${FERRY_TEST_GCC} ${gcc_flags} -fopenacc)
add_directives(gcc-openmp.o openmp.c ${FERRY_TEST_GCC} ${gcc_flags} -fopenmp)
add_directives(gfortran.o descriptors.f90 ${FERRY_TEST_GFORTRAN} ${gcc_flags} -fopenacc -fopenmp)
add_directives(clang.o openmp.c ${FERRY_TEST_CLANG} -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu
  -fopenmp-extensions --offload-host-only)

target_sources(unit_tests PRIVATE decoders/clang_test.cpp decoders/description.cpp
  decoders/gcc_openacc_test.cpp decoders/gcc_openmp_test.cpp decoders/recorder.cpp)
# GCC would build the regions for each GPU that it has a compiler for.
target_link_options(unit_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-foffload=disable>)
