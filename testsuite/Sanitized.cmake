# What a build with sanitizers runs beside the Catch2 tests: programs with threads and queues. None
# of them caps or measures memory.
add_custom_target(sanitized_tests)
add_dependencies(sanitized_tests unit_tests plugin_contract task_tests)
foreach(target cuda_context_test fuzz_parsers virtual_gpu_tests)
  if(TARGET ${target})
    add_dependencies(sanitized_tests ${target})
  endif()
endforeach()

# GCC's thread instrumentation works with Clang's runtime, but libgomp's teams order their threads in ways
# that it cannot see: GCC's programs here make their own. libomp tells it of its own through Archer.
if(FERRY_SANITIZE STREQUAL thread)
  set(instrument -fsanitize=thread)
endif()
ask(libgomp ${FERRY_TEST_GCC} -print-file-name=libgomp.so)

# add_threaded_program(NAME gcc|clang [ARGUMENT...])
function(add_threaded_program name compiler)
  set(target ${name}.${compiler})
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.c")
  set(runtime "${libgomp}")
  if(compiler STREQUAL clang)
    # Only Ferry is instrumented here: libomp reuses the memory of tasks unseen, which would look like
    # races in the program. -r links the image now, since it cannot take the sanitizer's runtime.
    set(compile ${FERRY_TEST_CLANG} -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu -r)
    set(runtime "${llvm_lib_dir}/libomp.so")
    set(environment "OMP_TOOL_LIBRARIES=${llvm_lib_dir}/libarcher.so"
      "TSAN_OPTIONS=suppressions='${CMAKE_CURRENT_SOURCE_DIR}/libomp.supp'")
  elseif(name MATCHES "^omp-")
    set(compile ${FERRY_TEST_GCC} -fopenmp ${gcc_flags} ${instrument} -c)
  else()
    set(compile ${FERRY_TEST_GCC} -fopenacc ${gcc_flags} ${instrument} -c)
  endif()
  add_custom_command(OUTPUT ${target}.o COMMAND ${compile} -fPIE -g -O1 -w "${source}" -o ${target}.o
    DEPENDS "${source}" ${shared_files} VERBATIM)
  add_executable(${target} "${CMAKE_CURRENT_BINARY_DIR}/${target}.o")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PRIVATE ferry "${runtime}")
  add_dependencies(sanitized_tests ${target})
  # The programs do not free their own data.
  ferry_test(threads/${target} COMMAND ${target} ${ARGN}
    ENVIRONMENT FERRY_DISTURB_SEED=1 FERRY_LOG=summary ASAN_OPTIONS=detect_leaks=0
      ${environment})
  set_tests_properties(threads/${target} PROPERTIES FAIL_REGULAR_EXPRESSION " 0 launches")
endfunction()

add_threaded_program(acc-threads gcc contended 500)
foreach(name acc-threads-corrupt-present-table acc-wait-async-loses-queue-order acc-queued-transfers-keep-their-order
    acc-shutdown-then-init-stale-state outgrows-the-device omp-threads-queue-regions)
  add_threaded_program(${name} gcc)
endforeach()
if(FERRY_SANITIZE STREQUAL thread)
  foreach(name omp-threads-queue-regions omp-nowait-firstprivate-read-late omp-threads-mapping-one-item-lose-updates
      omp-async-copies-are-tasks omp-nowait-among-host-tasks)
    add_threaded_program(${name} clang)
  endforeach()
  set_property(TEST threads/omp-nowait-among-host-tasks.clang APPEND PROPERTY ENVIRONMENT FERRY_HOST_DEVICES=2)
  # It only copies.
  set_tests_properties(threads/omp-async-copies-are-tasks.clang PROPERTIES FAIL_REGULAR_EXPRESSION " 0 bytes")
endif()
