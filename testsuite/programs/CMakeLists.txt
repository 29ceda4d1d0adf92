# Those that need no arguments or settings. The checker's tests build them too.
set(plain_list "${CMAKE_CURRENT_BINARY_DIR}/plain-programs.txt")
file(WRITE "${plain_list}" "omp-declare-target-global-counted-or-stale.c\n")

foreach(source IN ITEMS
    acc-absurd-sizes.c
    acc-any-number-is-a-queue.c
    acc-async-firstprivate-read-late.c
    acc-async-queues.c
    acc-constant-is-not-copied-back.f90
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
    clang-interop-and-allocators.c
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
    omp-nowait-outlives-descriptors.f90
    omp-null-component-stays-null.f90
    omp-offset-over-4gib-truncated.c
    omp-pointer-misses-map-on-same-construct.c
    omp-refcount-model.c
    omp-static-destructor-finds-runtime-gone.cpp
    omp-struct-map-clobbers-attached-pointer.c
    omp-target-alloc-failure-aborts.c
    omp-threads-mapping-one-item-lose-updates.c
    omp-threads-reduce-with-private-arrays.c
    omp-unmatched-pointer-becomes-null.c
    omp-use-device-ptr-nulls-device-address.c
    omp-values-keep-their-alignment.c
    omp-zero-length-section-fails.c)
  add_program(${source})
  file(APPEND "${plain_list}" "${source}\n")
endforeach()

# Without a table of them, a global cannot start from its initializer or be present unmapped.
add_program(acc-declared-globals.c FLAVOURS gcc gcc-ptx)
add_program(acc-unread-firstprivate.c FLAVOURS gcc)
add_program(omp-declare-target-global-counted-or-stale.c FLAVOURS gcc gcc-ptx ${clang_flavours}
  EVERYDAY clang22)
foreach(source acc-module-arrays-in-routines.f90 omp-globals-without-a-table.c)
  add_program(${source} FLAVOURS ${acc_flavours} gcc-stripped)
endforeach()
add_program(omp-nowait-overlaps-the-host.c)

set(two_devices ENVIRONMENT FERRY_HOST_DEVICES=2 FERRY_VIRTUAL_DEVICES=2)
add_program(omp-regions-know-their-device.c VIRTUAL ${two_devices})
add_program(omp-copies-between-devices.c FLAVOURS gcc gcc-ptx VIRTUAL ${two_devices})
add_program(acc-two-devices.c VIRTUAL ${two_devices})
add_program(acc-runtime-routines.c LINKED VIRTUAL ${two_devices})
add_program(omp-nowait-among-host-tasks.c ${two_devices})
add_program(omp-additions-of-gcc-16.c FLAVOURS gcc16 EVERYDAY gcc16 ${two_devices})
add_program(acc-fortran-routines.f90 LINKED)
add_program(acc-profiling-events.c LINKED)
add_program(omp-unmapped-member-pointer.cpp FLAVOURS ${acc_flavours})
add_program(acc-cuda-code-shares-a-queue.c FLAVOURS gcc-ptx)
add_program(acc-cuda-code-owns-a-stream.c FLAVOURS gcc-ptx)
add_program(acc-cuda-code-sees-mapped-data.c FLAVOURS gcc-ptx)
add_program(omp-teams-run-side-by-side.c FLAVOURS gcc gcc14 gcc16 clang clang22)
add_program(omp-region-keeps-the-thread.c FLAVOURS gcc gcc14 gcc16)
add_program(acc-queues-run-beside-the-host.c FLAVOURS gcc gcc14 gcc16)
add_program(omp-async-copies-are-tasks.c FLAVOURS gcc14 gcc16 ${clang_flavours})
add_program(clang-device-constructors.cpp)
add_program(clang-shared-memory.c FLAVOURS clang clang22)
add_program(clang-shared-allocation.c FLAVOURS clang-cuda12 NO_RUN)
# It caps the address space, which does not bound a GPU's memory.
foreach(model acc omp)
  add_program(alloc-failure.c NAME ${model}-alloc-failure VIRTUAL ENVIRONMENT FERRY_VIRTUAL_MEMORY=1G)
endforeach()
add_program(outgrows-the-device.c NAME acc-outgrows-the-device FLAVOURS gcc gcc16 gcc-ptx)
add_program(outgrows-the-device.c NAME omp-outgrows-the-device FLAVOURS gcc gcc-ptx clang clang22 clang-cuda12)
add_program(regions-as-tasks.cpp NAME acc-regions-as-tasks FLAVOURS gcc gcc-ptx LINKED VIRTUAL ${two_devices})
add_program(regions-as-tasks.cpp NAME omp-regions-as-tasks FLAVOURS gcc clang LINKED VIRTUAL ${two_devices})
foreach(model acc omp)
  add_program(launches-come-again.c NAME ${model}-launches-come-again)
endforeach()
add_program(acc-advice.f90 FLAVOURS gcc LINKED)
add_program(acc-threads.c ARGUMENTS contended)
add_program(omp-nowait-chains.c ARGUMENTS team)

# Scale. Those that measure memory would measure the driver's too.
foreach(source acc-flat-rss.c acc-init-shutdown.c)
  add_program(${source} FLAVOURS gcc)
endforeach()
add_program(acc-reverse-lookup.c FLAVOURS gcc gcc-ptx)
add_program(omp-deep-copy.c FLAVOURS gcc gcc-ptx clang)
foreach(source omp-huge-mapping.c omp-pause-resume.c)
  add_program(${source} FLAVOURS gcc clang)
endforeach()
add_program(acc-many-mappings.c FLAVOURS gcc NO_RUN)
add_program(omp-thread-exit.c FLAVOURS gcc clang NO_RUN)
foreach(variant IN ITEMS acc-many-mappings.gcc:ascending acc-many-mappings.gcc:descending
    acc-many-mappings.gcc:random acc-threads.gcc:held acc-async-queues.gcc:1000003
    omp-nowait-chains.gcc: omp-nowait-chains.clang: omp-refcount-model.gcc:2 omp-refcount-model.clang:3
    omp-thread-exit.gcc: omp-thread-exit.gcc:nowait omp-thread-exit.clang: omp-thread-exit.clang:nowait)
  string(REPLACE ":" ";" words ${variant})
  string(REPLACE ":" "-" name ${variant})
  # libomp 19 crashes by itself when threads that have used its hidden helpers exit.
  ferry_test(host/stress.${name} COMMAND ${run_program} host ${program_dir}/${words}
    ENVIRONMENT LIBOMP_USE_HIDDEN_HELPER_TASK=0)
endforeach()

# The command tests run these.
add_program(process-ends.c NAME acc-process-ends FLAVOURS gcc gcc-ptx NO_RUN)
add_program(process-ends.c NAME omp-process-ends FLAVOURS gcc clang NO_RUN)
add_program(every-construct.c NAME acc-every-construct FLAVOURS gcc LINKED NO_RUN)
add_program(every-construct.c NAME omp-every-construct FLAVOURS gcc clang NO_RUN)
add_program(acc-kernels-that-fault.c FLAVOURS gcc-ptx NO_RUN)
add_program(acc-bad-input.c FLAVOURS gcc gcc-ptx NO_RUN)
add_program(acc-memory-runs-short.c FLAVOURS gcc LINKED NO_RUN)
add_program(acc-reports.c FLAVOURS gcc LINKED NO_RUN)
add_program(launch-allocates-nothing.c NAME acc-launch-allocates-nothing FLAVOURS gcc gcc-ptx NO_RUN)
add_program(launch-allocates-nothing.c NAME omp-launch-allocates-nothing FLAVOURS gcc gcc-ptx clang clang-cuda12 NO_RUN)
add_program(omp-open-and-fixed-shapes.c FLAVOURS gcc-ptx clang-cuda12 NO_RUN)
add_program(clang-operations-for-tools.c FLAVOURS clang NO_RUN)
set(clang-plain_driver ${FERRY_TEST_CLANG})
ferry_build_program(ompt-tool ompt-tool.c clang-plain omp -shared -fPIC )
ferry_build_program(acc-tool acc-profiling-events.c gcc acc -DTOOL -shared -fPIC -Wl,--as-needed)
add_program(clang-launch-shapes.c FLAVOURS clang-cuda12 clang-cuda13 NO_RUN)

include(Benchmarks.cmake)

set(source omp-dlopen-image-not-loaded.c)
foreach(flavour gcc gcc14 gcc16 clang clang22)
  if(flavour MATCHES ^gcc AND flavour IN_LIST long_flavours)
    continue()
  endif()
  ferry_build_program(omp-dlopen-library ${source} ${flavour} omp -DLIBRARY -shared -fPIC)
  add_program(${source} FLAVOURS ${flavour} EVERYDAY clang22
    ARGUMENTS "${program_dir}/omp-dlopen-library.${flavour}")
endforeach()
ferry_build_program(mixed-library mixed-library.f90 gcc acc -shared -fPIC)
foreach(flavour clang clang22)
  ferry_build_program(mixed-main mixed-main.c ${flavour} omp "${program_dir}/mixed-library.gcc")
  add_runs(mixed-main ${flavour})
endforeach()

set(source omp-both-host-runtimes.c)
foreach(pair "gcc;clang" "clang;gcc")
  list(GET pair 0 flavour)
  list(GET pair 1 other)
  ferry_build_program(omp-both-library ${source} ${other} omp -DLIBRARY -shared -fPIC)
  ferry_build_program(omp-both-host-runtimes ${source} ${flavour} omp "${program_dir}/omp-both-library.${other}"
    "-Wl,-rpath-link,${llvm_lib_dir}")
  add_runs(omp-both-host-runtimes ${flavour})
endforeach()
set(cublas-ptx_missing ${gcc-ptx_missing})
if(FERRY_TEST_CUBLAS)
  cmake_path(GET FERRY_TEST_CUBLAS PARENT_PATH toolkit_libraries)
  set(cublas-ptx_flags ${gcc-ptx_flags} "-I${toolkit_libraries}/../include")
else()
  list(APPEND cublas-ptx_missing cuBLAS)
endif()
ferry_build_program(acc-example "${PROJECT_SOURCE_DIR}/examples/cublas.c" cublas-ptx acc ${FERRY_TEST_CUBLAS})
add_runs(acc-example cublas-ptx REAL)
add_programs_target(test_programs)
