# What a build with sanitizers runs beside the Catch2 tests: programs with threads and queues. None
# of them caps or measures memory.
add_custom_target(sanitized_tests)
add_dependencies(sanitized_tests unit_tests plugin_contract task_tests)
foreach(target cuda_context_test fuzz_parsers virtual_gpu_tests)
  if(TARGET ${target})
    add_dependencies(sanitized_tests ${target})
  endif()
endforeach()

# Only GCC has OpenACC. Its thread instrumentation works with Clang's runtime.
if(FERRY_SANITIZE STREQUAL thread)
  set(instrument -fsanitize=thread)
endif()
ask(libgomp ${FERRY_TEST_GCC} -print-file-name=libgomp.so)
foreach(run IN ITEMS acc-threads:contended acc-threads-corrupt-present-table acc-wait-async-loses-queue-order
    acc-queued-transfers-keep-their-order acc-shutdown-then-init-stale-state outgrows-the-device)
  string(REPLACE ":" ";" words ${run})
  list(POP_FRONT words name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/programs/${name}.c")
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${FERRY_TEST_GCC} -fopenacc -foffload=disable ${instrument} -fPIE -g -O1 -w -c "${source}" -o ${name}.o
    DEPENDS "${source}" VERBATIM)
  add_executable(${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.o")
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${name} PRIVATE ferry "${libgomp}")
  add_dependencies(sanitized_tests ${name})
  # The programs do not free their own data.
  ferry_test(threads/${name} COMMAND ${name} ${words} ENVIRONMENT FERRY_DISTURB_SEED=1 FERRY_LOG=summary ASAN_OPTIONS=detect_leaks=0)
  set_tests_properties(threads/${name} PROPERTIES FAIL_REGULAR_EXPRESSION " 0 launches")
endforeach()
