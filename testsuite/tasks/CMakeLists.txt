# The task graph, through its public header and the shared library.
add_library(task_kernels MODULE kernels.c)
target_link_libraries(task_kernels PRIVATE ferry_options)
set(task_ptx "${CMAKE_CURRENT_BINARY_DIR}/gpu_kernels.ptx")
add_custom_command(OUTPUT "${task_ptx}"
  COMMAND ${FERRY_TEST_CLANG} --offload-arch=sm_60 --cuda-device-only --cuda-feature=+ptx70 -nocudainc -nocudalib
    "-I${PROJECT_SOURCE_DIR}" -O2 -w -S "${CMAKE_CURRENT_SOURCE_DIR}/gpu_kernels.cu" -o "${task_ptx}"
  DEPENDS gpu_kernels.cu combine.hpp VERBATIM)
add_custom_target(task_gpu_kernels DEPENDS "${task_ptx}")
add_executable(task_tests device_tasks_test.cpp host_tasks_test.cpp random_graphs_test.cpp
  slow_transfers_test.cpp)
target_link_libraries(task_tests PRIVATE catch_main ferry)
target_compile_definitions(task_tests PRIVATE TASK_KERNELS="$<TARGET_FILE:task_kernels>"
  TASK_GPU_KERNELS="${task_ptx}")
ferry_compile_by_directory(task_tests)
add_dependencies(task_tests task_kernels task_gpu_kernels)

ferry_test(host/tasks COMMAND task_tests)
ferry_test(host/tasks.two-devices COMMAND task_tests "~[fault]~[gated]" ENVIRONMENT FERRY_HOST_DEVICES=2)
set(tight FERRY_MEMORY_LIMIT=96K)
ferry_test(host/tasks.limited COMMAND task_tests "[property]" ENVIRONMENT FERRY_HOST_DEVICES=2 ${tight})
ferry_test(host/tasks.oversubscribed COMMAND task_tests "[property]" ENVIRONMENT ${tight} FERRY_OVERSUBSCRIBE=on)
ferry_test(gpu/tasks MISSING ${cuda_plugin_missing} COMMAND ${on_gpu} any $<TARGET_FILE:task_tests> "[any device]"
  ENVIRONMENT FERRY_VIRTUAL_DEVICES=2)
set(property_on_virtual MISSING ${cuda_plugin_missing} COMMAND ${on_gpu} virtual $<TARGET_FILE:task_tests> "[property]"
  ENVIRONMENT FERRY_VIRTUAL_DEVICES=2 ${tight})
ferry_test(virtual/tasks.limited ${property_on_virtual})
ferry_test(virtual/tasks.oversubscribed ${property_on_virtual} FERRY_OVERSUBSCRIBE=on FERRY_VIRTUAL_PAGE=4K)

add_library(ferry-plugin-gated MODULE gated_plugin.cpp)
target_link_libraries(ferry-plugin-gated PRIVATE ferry_options)
target_compile_definitions(ferry-plugin-gated PRIVATE HOST_PLUGIN="$<TARGET_FILE:ferry-plugin-host>")
set_target_properties(ferry-plugin-gated PROPERTIES PREFIX "")
add_dependencies(ferry-plugin-gated ferry-plugin-host)
target_compile_definitions(task_tests PRIVATE GATED_PLUGIN="$<TARGET_FILE:ferry-plugin-gated>")
add_dependencies(task_tests ferry-plugin-gated)
ferry_test(host/tasks.slow-transfers COMMAND task_tests "[gated]"
  ENVIRONMENT "FERRY_PLUGIN_PATH=${CMAKE_CURRENT_BINARY_DIR}" FERRY_DEVICE=gated FERRY_HOST_DEVICES=2 ${tight})

if(FERRY_SANITIZE)
  return()
endif()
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
  COMMAND ${on_gpu} real ${run_program} gpu "${PROJECT_BINARY_DIR}/examples/tiled_cholesky")
