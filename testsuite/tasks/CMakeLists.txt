# The task graph, through its public header and the shared library.
add_library(task_kernels MODULE kernels.c)
target_link_libraries(task_kernels PRIVATE ferry_options)
add_executable(task_tests device_tasks_test.cpp host_tasks_test.cpp random_graphs_test.cpp)
target_link_libraries(task_tests PRIVATE catch_main ferry)
target_compile_definitions(task_tests PRIVATE TASK_KERNELS="$<TARGET_FILE:task_kernels>")
ferry_compile_by_directory(task_tests)
add_dependencies(task_tests task_kernels)

ferry_test(host/tasks COMMAND task_tests)
ferry_test(host/tasks.two-devices COMMAND task_tests "~[fault]" ENVIRONMENT FERRY_HOST_DEVICES=2)
set(tight FERRY_MEMORY_LIMIT=96K)
ferry_test(host/tasks.limited COMMAND task_tests "[property]" ENVIRONMENT FERRY_HOST_DEVICES=2 ${tight})
ferry_test(host/tasks.oversubscribed COMMAND task_tests "[property]" ENVIRONMENT ${tight} FERRY_OVERSUBSCRIBE=on)
set(on_standin "LD_LIBRARY_PATH=${standin_dir}" FERRY_DEVICE=cuda STANDIN_DEVICES=2)
ferry_test(standin/tasks MISSING ${cuda_plugin_missing} COMMAND task_tests "[any device]" ENVIRONMENT ${on_standin})
ferry_test(standin/tasks.limited MISSING ${cuda_plugin_missing} COMMAND task_tests "[property]" ENVIRONMENT ${on_standin} ${tight})
ferry_test(standin/tasks.oversubscribed MISSING ${cuda_plugin_missing} COMMAND task_tests "[property]"
  ENVIRONMENT ${on_standin} ${tight} FERRY_OVERSUBSCRIBE=on STANDIN_PAGE_KIB=4)

add_executable(dependent_tasks "${PROJECT_SOURCE_DIR}/benchmarks/dependent-tasks.cpp")
target_link_libraries(dependent_tasks PRIVATE ferry ferry_options)

add_subdirectory("${PROJECT_SOURCE_DIR}/examples" "${PROJECT_BINARY_DIR}/examples")
foreach(example task_fibonacci tiled_cholesky)
  if(TARGET ${example})
    target_link_libraries(${example} PRIVATE ferry_options)
  endif()
endforeach()
if(NOT FERRY_TEST_CUBLAS OR NOT TARGET tiled_cholesky)
  set(cholesky_missing "BLAS and cuBLAS")
endif()
ferry_test(gpu/tiled_cholesky MISSING ${cholesky_missing} ${cuda_plugin_missing}
  COMMAND ${if_gpu} ${run_program} cuda "${PROJECT_BINARY_DIR}/examples/tiled_cholesky")
