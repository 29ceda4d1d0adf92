# The benchmarks check their results, so they are tests too, at a small size.
set(benchmarks "${PROJECT_SOURCE_DIR}/benchmarks")
file(GLOB benchmark_headers "${benchmarks}/*.h")
set(small ENVIRONMENT WORKLOADS_SHRINK=64 WORKLOADS_RUNS=1)
block()
  list(APPEND shared_files ${benchmark_headers})
  foreach(model acc omp)
    add_program("${benchmarks}/workloads.c" NAME ${model}-workloads EVERYDAY gcc16 clang22 clang-bitcode
      STOCK_TOO ${small})
  endforeach()
  add_program("${benchmarks}/workloads.f90" NAME omp-fortran-workloads
    ENVIRONMENT WORKLOADS_SHRINK=1024 WORKLOADS_RUNS=1)
  add_program("${benchmarks}/large-loop.c" NAME acc-large-loop FLAVOURS gcc-ptx ARGUMENTS 100000)
  add_program("${benchmarks}/large-loop.c" NAME omp-large-loop FLAVOURS gcc-ptx clang-cuda12 ARGUMENTS 100000)
  ferry_build_program(large-loop "${benchmarks}/large-loop.c" plain omp -fno-openmp -O1)
  add_program("${benchmarks}/checked-kernels.c" NAME acc-checked-kernels FLAVOURS gcc-ptx ARGUMENTS stencil 1)
  add_program("${benchmarks}/checked-kernels.c" NAME omp-checked-kernels FLAVOURS gcc-ptx clang-cuda12
    ARGUMENTS stencil 1)
  add_program("${benchmarks}/sweep.c" NAME acc-sweep FLAVOURS gcc gcc-ptx ARGUMENTS 4 2)
  add_program("${benchmarks}/start-up.c" NAME acc-start-up FLAVOURS gcc-ptx)
  add_program("${benchmarks}/start-up.c" NAME omp-start-up FLAVOURS gcc-ptx clang clang-cuda12)
  add_program("${benchmarks}/deep-copy-mapper.c" NAME omp-deep-copy-mapper FLAVOURS ${clang_flavours})
  add_program("${benchmarks}/many-mappings.c" NAME omp-many-mappings FLAVOURS gcc clang ARGUMENTS 20000)
  foreach(flavour gcc gcc-ptx)
    ferry_build_program(acc-descriptors "${benchmarks}/descriptors.f90" ${flavour} acc "${benchmarks}/clock.c")
    add_runs(acc-descriptors ${flavour} STOCK_TOO)
    ferry_build_program(acc-tracers "${benchmarks}/tracers.f90" ${flavour} acc "${benchmarks}/clock.c")
    add_runs(acc-tracers ${flavour} STOCK_TOO ${small})
  endforeach()
  add_program("${benchmarks}/launches.c" NAME acc-launches FLAVOURS gcc-ptx ARGUMENTS 100)
  add_program("${benchmarks}/launches.c" NAME omp-launches FLAVOURS gcc-ptx clang ARGUMENTS 100)
  add_program("${benchmarks}/launches.f90" NAME acc-fortran-launches FLAVOURS gcc-ptx ARGUMENTS dummies 100)
endblock()

# add_cuda_program(NAME SOURCE KERNELS COMPILER...): one that calls the driver itself, with its cubin.
function(add_cuda_program name source kernels)
  set(program "${program_dir}/${name}")
  if(NOT clang-cuda12_missing)
    add_custom_command(OUTPUT "${program}" "${program}.cubin"
      COMMAND ${clang-cuda12_driver} --offload-arch=${FERRY_TEST_GPU_ARCH} --cuda-device-only --cuda-feature=+ptx78
        -nocudainc -nocudalib -Xcuda-ptxas -lineinfo -O3 -w -c "${benchmarks}/${kernels}" -o "${program}.cubin"
      COMMAND ${ARGN} -O2 "-I${clang-cuda12_toolkit}/include" "${benchmarks}/${source}" -pthread -ldl -o "${program}"
      DEPENDS "${benchmarks}/${source}" "${benchmarks}/${kernels}" ${benchmark_headers} VERBATIM)
    set_property(DIRECTORY APPEND PROPERTY ferry_programs "${program}")
  endif()
  ferry_test(gpu/${name} MISSING ${clang-cuda12_missing} ${cuda_plugin_missing}
    COMMAND ${on_gpu} any "${program}" "${program}.cubin" ${small} FERRY_VIRTUAL_ARCH=${FERRY_TEST_GPU_ARCH})
endfunction()
add_cuda_program(cuda-workloads cuda-workloads.c cuda-kernels.cu ${FERRY_TEST_GCC})
add_cuda_program(floor floor.cpp floor.cu ${FERRY_TEST_GXX} -std=c++20)
