add_library(ferry_ptx STATIC
  ptx/block_order.cpp ptx/lowering/emitter.cpp ptx/function_decoder.cpp ptx/lexer.cpp ptx/linker.cpp
  ptx/lowering/arithmetic.cpp ptx/lowering/control.cpp ptx/lowering/data_movement.cpp ptx/lowering/logic.cpp
  ptx/module_builder.cpp ptx/object.cpp ptx/lowering/operands.cpp ptx/scope.cpp ptx/lowering/statement.cpp ptx/syntax.cpp)
target_link_libraries(ferry_ptx PUBLIC ferry_options)
# GCC 12 sees an overlap in every sum of a literal and a string.
target_compile_options(ferry_ptx PUBLIC $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
ferry_compile_by_directory(ferry_ptx)

add_library(ferry_machine STATIC
  machine/memory/access.cpp machine/block.cpp machine/handlers/conversions.cpp machine/exchange.cpp
  machine/fault_report.cpp machine/handlers/floats.cpp machine/frame.cpp machine/grid.cpp
  machine/handlers/handlers.cpp machine/memory/heap.cpp machine/handlers/integers.cpp machine/handlers/memory.cpp
  machine/memory/memory_map.cpp machine/handlers/moves.cpp machine/handlers/print.cpp machine/program.cpp
  machine/memory/region_cache.cpp machine/strands.cpp machine/handlers/system_calls.cpp machine/handlers/threads.cpp
  machine/warp.cpp)
target_link_libraries(ferry_machine PUBLIC ferry_ptx)
# A kernel's arithmetic must be exactly what its instructions say, and must leave errno alone.
target_compile_options(ferry_machine PRIVATE -ffp-contract=off -fno-math-errno)
ferry_compile_by_directory(ferry_machine)

if(NOT FERRY_CUDA)
  # The fuzzer still uses them.
  set_target_properties(ferry_ptx ferry_machine PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

add_library(ferry_virtual_gpu SHARED
  driver/allocations.cpp driver/call.cpp driver/api/context_api.cpp driver/api/copy_api.cpp driver/cubin.cpp
  driver/api/device_api.cpp driver/failure.cpp driver/api/other_names.cpp driver/api/launch_api.cpp
  driver/api/lifetime.cpp driver/line_table.cpp driver/api/memory_api.cpp driver/api/module_api.cpp
  driver/scheduler.cpp driver/settings.cpp driver/api/stream_api.cpp driver/virtual_memory.cpp
  driver/api/virtual_memory_api.cpp
  watch/block_clocks.cpp watch/block_memory.cpp watch/block_watch.cpp watch/code_facts.cpp watch/data_flow.cpp
  watch/launch_watch.cpp watch/recorder.cpp watch/shadow.cpp watch/signals.cpp watch/synchronizer.cpp)
target_link_libraries(ferry_virtual_gpu PRIVATE ferry_machine ferry_core)
ferry_compile_by_directory(ferry_virtual_gpu)
set_source_files_properties(driver/api/other_names.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ferry_export_only(ferry_virtual_gpu "${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map")
# Its calls of its own functions must not go to NVIDIA's driver, if the program has that too.
target_link_options(ferry_virtual_gpu PRIVATE LINKER:-Bsymbolic)
set_target_properties(ferry_virtual_gpu PROPERTIES OUTPUT_NAME cuda SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${ferry_lib_dir}/ferry/virtual")
install(TARGETS ferry_virtual_gpu DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry/virtual)
add_dependencies(ferry ferry_virtual_gpu)
