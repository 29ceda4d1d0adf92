# The benchmarks check their results, so they are tests too, at a small size.
set(benchmarks "${PROJECT_SOURCE_DIR}/benchmarks")
file(GLOB benchmark_headers "${benchmarks}/*.h")
block()
  list(APPEND shared_files ${benchmark_headers})
  foreach(model acc omp)
    add_program("${benchmarks}/workloads.c" NAME ${model}-workloads EVERYDAY gcc16 clang22
      ENVIRONMENT WORKLOADS_SHRINK=32)
  endforeach()
  add_program("${benchmarks}/sweep.c" NAME acc-sweep FLAVOURS gcc gcc-ptx ARGUMENTS 4 2)
  add_program("${benchmarks}/start-up.c" NAME acc-start-up FLAVOURS gcc-ptx)
  add_program("${benchmarks}/start-up.c" NAME omp-start-up FLAVOURS gcc-ptx clang clang-cuda12)
  add_program("${benchmarks}/deep-copy-mapper.c" NAME omp-deep-copy-mapper FLAVOURS ${clang_flavours})
  add_program("${benchmarks}/many-mappings.c" NAME omp-many-mappings FLAVOURS gcc clang ARGUMENTS 20000)
  foreach(flavour gcc gcc-ptx)
    ferry_build_program(acc-descriptors "${benchmarks}/descriptors.f90" ${flavour} acc "${benchmarks}/clock.c")
    add_runs(acc-descriptors ${flavour})
  endforeach()
endblock()

set(missing ${clang-cuda12_missing} ${cuda_plugin_missing})
set(program "${program_dir}/cuda-workloads")
if(NOT missing)
  add_custom_command(OUTPUT "${program}" "${program}.cubin"
    COMMAND ${clang-cuda12_driver} --offload-arch=${FERRY_TEST_GPU_ARCH} --cuda-device-only --cuda-feature=+ptx78
      -nocudainc -nocudalib -O3 -w -c "${benchmarks}/cuda-kernels.cu" -o "${program}.cubin"
    COMMAND ${FERRY_TEST_CLANG} -O2 -rdynamic "-I${FERRY_CUDA_INCLUDE_DIR}" "${benchmarks}/cuda-workloads.c"
      -x c++ "${benchmarks}/cuda-kernels.cu" -ldl -o "${program}"
    DEPENDS "${benchmarks}/cuda-workloads.c" "${benchmarks}/cuda-kernels.cu" ${benchmark_headers} VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY ferry_programs "${program}")
endif()
string(REPLACE sm_ "" architecture ${FERRY_TEST_GPU_ARCH})
ferry_test(standin/cuda-workloads MISSING ${missing} COMMAND "${program}" "${program}.cubin"
  ENVIRONMENT "LD_LIBRARY_PATH=${standin_dir}" STANDIN_SM=${architecture} WORKLOADS_SHRINK=32)
ferry_test(gpu/cuda-workloads MISSING ${missing} COMMAND ${if_gpu} "${program}" "${program}.cubin")
