# A program's prefix says how it is built: acc- by GCC as OpenACC, omp- by both compilers as
# OpenMP, clang- by Clang alone. Each build runs on the host device, or on the stand-in driver and
# on a GPU.
set(acc_flavours gcc gcc-ptx)
set(clang_flavours clang clang22 clang-cuda12 clang-cuda13)
set(omp_flavours ${acc_flavours} ${clang_flavours})
set(gpu_list "${CMAKE_CURRENT_BINARY_DIR}/gpu-tests.txt")
file(WRITE "${gpu_list}" "")

function(add_runs name flavour)
  cmake_parse_arguments(PARSE_ARGV 2 run "NOT_ON_STANDIN;NOT_ON_GPU" "" "ARGUMENTS;ENVIRONMENT")
  set(program "${program_dir}/${name}.${flavour}" ${run_ARGUMENTS})
  if(NOT flavour MATCHES "ptx|cuda")
    ferry_test(host/${name}.${flavour} MISSING ${${flavour}_missing}
      COMMAND ${run_program} host ${program} ENVIRONMENT FERRY_DISTURB_SEED=1 ${run_ENVIRONMENT})
    return()
  endif()
  set(missing ${${flavour}_missing} ${cuda_plugin_missing})
  if(NOT run_NOT_ON_STANDIN)
    string(REPLACE sm_ "" architecture ${FERRY_TEST_GPU_ARCH})
    ferry_test(standin/${name}.${flavour} MISSING ${missing} COMMAND ${run_program} cuda ${program}
      ENVIRONMENT "LD_LIBRARY_PATH=${standin_dir}" "STANDIN_TWIN=${program_dir}/${name}.clang"
        STANDIN_SM=${architecture} ${run_ENVIRONMENT})
  endif()
  if(NOT run_NOT_ON_GPU)
    ferry_test(gpu/${name}.${flavour} MISSING ${missing} COMMAND ${if_gpu} ${run_program} cuda ${program})
    if(NOT missing)
      if(run_NOT_ON_STANDIN)
        file(APPEND "${gpu_list}" "real ${name}.${flavour} ${run_ARGUMENTS}\n")
      else()
        file(APPEND "${gpu_list}" "any ${name}.${flavour} ${run_ARGUMENTS}\n")
      endif()
    endif()
  endif()
endfunction()

# add_program(SOURCE [NAME name] [FLAVOURS flavour...] [NO_RUN] [options of add_runs])
function(add_program source)
  cmake_parse_arguments(PARSE_ARGV 1 program NO_RUN NAME "")
  cmake_parse_arguments(program "NOT_ON_STANDIN;NOT_ON_GPU" "" "FLAVOURS;ARGUMENTS;ENVIRONMENT"
    ${program_UNPARSED_ARGUMENTS})
  if(NOT program_NAME)
    cmake_path(GET source STEM program_NAME)
  endif()
  string(REGEX MATCH "^[a-z]+" model ${program_NAME})
  if(NOT program_FLAVOURS)
    set(program_FLAVOURS ${${model}_flavours})
  endif()
  set(options ARGUMENTS ${program_ARGUMENTS} ENVIRONMENT ${program_ENVIRONMENT})
  foreach(option NOT_ON_STANDIN NOT_ON_GPU)
    if(program_${option})
      list(APPEND options ${option})
    endif()
  endforeach()
  foreach(flavour IN LISTS program_FLAVOURS)
    if(source MATCHES "\\.f90$" AND flavour MATCHES "^clang")
      continue()
    endif()
    ferry_build_program(${program_NAME} ${source} ${flavour} ${model})
    if(NOT program_NO_RUN)
      add_runs(${program_NAME} ${flavour} ${options})
    endif()
  endforeach()
endfunction()

foreach(source IN ITEMS
    acc-absurd-sizes.c
    acc-async-firstprivate-read-late.c
    acc-async-queues.c
    acc-constructor-maps-data.cpp
    acc-descriptor-stale-after-reallocate.f90
    acc-dummy-arguments.f90
    acc-dynamic-exit-drops-structured-data.c
    acc-empty-array-is-present.f90
    acc-exit-of-absent-data-aborts.c
    acc-interior-address-offset-lost.c
    acc-members-and-attachments.c
    acc-pointer-component-not-attached.f90
    acc-queued-transfers-keep-their-order.c
    acc-shutdown-then-init-stale-state.c
    acc-threads-corrupt-present-table.c
    acc-transfer-while-count-above-zero.c
    acc-wait-async-loses-queue-order.c
    clang-async-copy-follows-its-dependences.c
    clang-get-mapped-ptr-fails-for-host.c
    clang-hold-dropped-by-delete.c
    clang-item-named-twice-loses-transfer.c
    clang-mapper-on-array-leaks-mapping.c
    clang-noncontiguous-update-wrong-elements.c
    clang-runs-without-libomptarget.c
    omp-always-map-overwrites-attached-pointer.c
    omp-associate-ptr-cycle-breaks.c
    omp-bad-input.c
    omp-dependences-and-pauses.c
    omp-fortran-routines.f90
    omp-implicit-map-of-partly-present-array.c
    omp-lambda-captures-keep-host-addresses.cpp
    omp-member-update-beside-pointer-wrong-bytes.c
    omp-memcpy-rect-wrong-offsets.c
    omp-nowait-firstprivate-read-late.c
    omp-offset-over-4gib-truncated.c
    omp-pointer-misses-map-on-same-construct.c
    omp-refcount-model.c
    omp-static-destructor-finds-runtime-gone.cpp
    omp-struct-map-clobbers-attached-pointer.c
    omp-target-alloc-failure-aborts.c
    omp-threads-mapping-one-item-lose-updates.c
    omp-unmatched-pointer-becomes-null.c
    omp-use-device-ptr-nulls-device-address.c
    omp-values-keep-their-alignment.c
    omp-zero-length-section-fails.c)
  add_program(${source})
endforeach()

# The stand-in's kernels see the host's globals, and the host's answers about devices.
add_program(acc-declared-globals.c NOT_ON_STANDIN)
add_program(omp-declare-target-global-counted-or-stale.c NOT_ON_STANDIN)
add_program(omp-regions-know-their-device.c FLAVOURS gcc clang clang22 ENVIRONMENT FERRY_HOST_DEVICES=2)
add_program(acc-two-devices.c NOT_ON_GPU ENVIRONMENT FERRY_HOST_DEVICES=2 STANDIN_DEVICES=2)
add_program(acc-cuda-code-shares-a-queue.c FLAVOURS gcc-ptx)
add_program(acc-queues-run-beside-the-host.c FLAVOURS gcc)
# It caps the address space, which does not bound a GPU's memory.
foreach(model acc omp)
  add_program(alloc-failure.c NAME ${model}-alloc-failure NOT_ON_GPU ENVIRONMENT STANDIN_MEMORY_MIB=1024)
endforeach()
add_program(acc-threads.c ARGUMENTS contended)
add_program(omp-nowait-chains.c ARGUMENTS team)

# The command tests run these.
add_program(acc-bad-input.c NO_RUN)
add_program(clang-launch-shapes.c FLAVOURS clang clang-cuda12 clang-cuda13 NO_RUN)

foreach(model acc omp)
  add_program("${PROJECT_SOURCE_DIR}/benchmarks/workloads.c" NAME ${model}-workloads
    ENVIRONMENT WORKLOADS_SHRINK=32)
endforeach()

foreach(flavour gcc clang)
  set(source omp-dlopen-image-not-loaded.c)
  ferry_build_program(omp-dlopen-library ${source} ${flavour} omp -DLIBRARY -shared -fPIC)
  add_program(${source} FLAVOURS ${flavour} ARGUMENTS "${program_dir}/omp-dlopen-library.${flavour}")
endforeach()
ferry_build_program(mixed-library mixed-library.f90 gcc acc -shared -fPIC)
ferry_build_program(mixed-main mixed-main.c clang omp "${program_dir}/mixed-library.gcc")
add_runs(mixed-main clang)

get_property(programs DIRECTORY PROPERTY ferry_programs)
add_custom_target(test_programs ALL DEPENDS ${programs})
