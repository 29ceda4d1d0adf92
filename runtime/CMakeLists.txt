add_library(ferry_core STATIC
  base/crew.cpp base/job.cpp base/proc_file.cpp base/signal_stack.cpp base/text.cpp base/values.cpp
  settings/settings.cpp settings/spelling.cpp
  binary/elf_view.cpp binary/file_mappings.cpp binary/loaded_object.cpp binary/machine_code.cpp binary/mapped_file.cpp
  source/debug/debug_file.cpp source/debug/debug_scopes.cpp source/types/element_path.cpp source/fatal.cpp source/debug/libdw.cpp source/peek.cpp source/site.cpp source/site_warnings.cpp
  source/source_location.cpp source/stack_frames.cpp source/variable_names.cpp
  source/construct_place.cpp events/range_stack.cpp
  memory/arena.cpp memory/launch_log.cpp memory/residency.cpp memory/write_buffer.cpp memory/zone.cpp
  device/backend/backend.cpp device/backend/backend_memory.cpp device/backend/event_source.cpp device/backend/image.cpp
  device/backend/open_device.cpp device/backend/plugin.cpp device/backend/stream.cpp device/backend/virtual_gpu.cpp
  device/queues/milestones.cpp device/queues/pending_downloads.cpp device/queues/timeline.cpp
  device/queues/work_history.cpp
  device/memory/data_advice.cpp device/memory/device_memory.cpp device/memory/kept_tables.cpp
  device/memory/memory_budget.cpp device/memory/pager.cpp device/memory/pager_moves.cpp device/memory/pool.cpp
  device/memory/present_data.cpp device/memory/user_memory.cpp
  device/report/listings.cpp device/report/refusal_message.cpp device/report/reporter.cpp device/report/stopwatch.cpp
  device/report/pin_listing.cpp
  device/transfer/downloader.cpp device/transfer/held_writes.cpp device/transfer/kernel_scalars.cpp
  device/transfer/pipeline.cpp device/transfer/relay.cpp device/transfer/scalar_watch.cpp device/transfer/stager.cpp
  device/transfer/uploader.cpp
  device/launch/block_search.cpp device/launch/kernel_turns.cpp device/launch/launcher.cpp
  device/launch/loaded_program.cpp device/launch/program.cpp device/launch/program_set.cpp device/launch/tuner.cpp
  device/operation/numbered_queues.cpp device/operation/operations.cpp device/operation/paging.cpp
  device/operation/planning.cpp device/operation/submitter.cpp
  device/device.cpp device/policy.cpp
  platform/platform.cpp platform/selection.cpp
  observers/advice.cpp observers/log.cpp observers/nvtx.cpp observers/observers.cpp observers/output_file.cpp
  observers/profile.cpp observers/profile_report.cpp observers/range_profile.cpp
  observers/site_profile.cpp observers/trace.cpp observers/waste.cpp
  frontends/gcc/decoder.cpp frontends/gcc/launch_shape.cpp frontends/gcc/map_list.cpp frontends/gcc/origin.cpp
  frontends/gcc/porting/missed_attachment.cpp frontends/gcc/variable_pairing.cpp
  frontends/flang/map_entries.cpp
  frontends/llvm/decoder.cpp frontends/llvm/entries.cpp frontends/llvm/launch_shape.cpp
  frontends/llvm/image_choice.cpp frontends/llvm/bitcode/compile.cpp frontends/llvm/bitcode/helper_process.cpp
  frontends/llvm/bitcode/identity.cpp frontends/llvm/bitcode/toolchain.cpp)
set_source_files_properties(frontends/llvm/bitcode/toolchain.cpp PROPERTIES
  COMPILE_DEFINITIONS "FERRY_LLVM_LIBRARIES=\"${ferry_llvm_libraries}\"")
target_link_libraries(ferry_core PUBLIC ferry_cache ferry_mapping ferry_threads nlohmann_json::nlohmann_json)
target_include_directories(ferry_core SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS} "${FERRY_LIBDW_INCLUDE_DIR}")
# Only fmt's headers: base/text.cpp compiles the rest.
target_include_directories(ferry_core SYSTEM PUBLIC
  $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)

# The entry points, and all that belongs to the process's one runtime.
add_library(ferry SHARED
  tasks/copies.cpp tasks/device_lanes.cpp tasks/device_work.cpp tasks/history.cpp tasks/host_workers.cpp
  tasks/open_graphs.cpp tasks/regions.cpp tasks/scheduler.cpp tasks/task.cpp tasks/task_graph.cpp
  frontends/common/advice_api.cpp frontends/common/closing_watch.cpp frontends/common/driver_exit.cpp
  frontends/common/dump_api.cpp frontends/common/kernel_faults.cpp frontends/common/last_thread.cpp
  frontends/common/runtime.cpp frontends/common/signal_exit.cpp frontends/common/tasks_api.cpp
  frontends/common/known_calls.cpp frontends/common/range_api.cpp frontends/common/unreached.cpp
  frontends/gcc/data_directives.cpp frontends/gcc/goacc.cpp frontends/gcc/gomp.cpp
  frontends/gcc/ptx_program.cpp frontends/gcc/target_region.cpp
  frontends/gcc/host/host_program.cpp frontends/gcc/host/host_region.cpp frontends/gcc/host/host_teams.cpp
  frontends/gcc/host/named_storage.cpp frontends/gcc/host/thread_state.cpp
  frontends/gcc/porting/declared_array.cpp frontends/gcc/porting/declared_arrays.cpp frontends/gcc/porting/unnamed_pointers.cpp
  frontends/gcc/tasks/host_tasks.cpp frontends/gcc/tasks/owned_map_list.cpp frontends/gcc/tasks/program_order.cpp
  frontends/gcc/tasks/target_tasks.cpp
  frontends/llvm/extensions.cpp frontends/llvm/gpu_image.cpp frontends/llvm/helper_task.cpp frontends/llvm/host_call.cpp
  frontends/llvm/image_program.cpp frontends/llvm/tgt.cpp
  frontends/flang/target_tasks.cpp frontends/flang/device_library.cpp frontends/flang/host_image.cpp
  frontends/flang/imports.cpp frontends/flang/league.cpp frontends/flang/ordered.cpp frontends/flang/sites.cpp frontends/flang/team.cpp
  frontends/openacc/call.cpp frontends/openacc/context.cpp frontends/openacc/data_api.cpp
  frontends/openacc/device_api.cpp frontends/openacc/fortran_api.cpp frontends/openacc/queue_api.cpp
  frontends/openacc/tools.cpp
  frontends/openmp/async_memory_api.cpp frontends/openmp/context.cpp frontends/openmp/device_api.cpp
  frontends/openmp/host_runtime.cpp frontends/openmp/interop.cpp frontends/openmp/memory_api.cpp
  frontends/openmp/ompt.cpp frontends/openmp/workers.cpp)
add_library(Ferry::ferry ALIAS ferry)
target_link_libraries(ferry PRIVATE ferry_core)
ferry_compile_by_directory(ferry_core)
ferry_compile_by_directory(ferry)
# A sanitizer calls it before the sanitizer itself is ready, and the compiler emits calls to it.
set_source_files_properties(frontends/common/driver_exit.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "-fno-sanitize=all;-O2;-fno-lto")
ferry_optimize_across_files(ferry_core)
ferry_optimize_across_files(ferry)
ferry_export_only(ferry "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(ferry PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY "${ferry_lib_dir}")
target_include_directories(ferry INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<INSTALL_INTERFACE:${ferry_openacc_dir}>)
install(TARGETS ferry EXPORT Ferry)

# Clang binaries name libomptarget and its symbol version. An empty library that answers to both
# keeps the real one, and libLLVM, out of the process.
set(stub_dir ferry/stubs)
set(stub_names "")
file(CONFIGURE OUTPUT stub.c CONTENT "typedef int nothing;\n")
file(CONFIGURE OUTPUT stub.map CONTENT "VERS1.0 { local: *; };\n")
foreach(version 19.1 20.1 21.1 22.1)
  set(stub ferry_stub_${version})
  add_library(${stub} SHARED "${CMAKE_CURRENT_BINARY_DIR}/stub.c")
  set_target_properties(${stub} PROPERTIES OUTPUT_NAME omptarget SUFFIX .so.${version}
    LIBRARY_OUTPUT_DIRECTORY "${ferry_lib_dir}/${stub_dir}" EXPORT_COMPILE_COMMANDS OFF)
  target_link_options(${stub} PRIVATE -nostdlib LINKER:-z,noseparate-code
    "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/stub.map")
  install(TARGETS ${stub} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${stub_dir})
  list(APPEND stub_names libomptarget.so.${version})
  add_dependencies(ferry ${stub})
endforeach()
set(ferry_stub_names ${stub_names} PARENT_SCOPE)

file(CONFIGURE OUTPUT "${ferry_lib_dir}/${stub_dir}/libomptarget.so"
  CONTENT "/* What the linker finds for Clang's -lomptarget. */\nINPUT(-lferry)\n")
install(FILES "${ferry_lib_dir}/${stub_dir}/libomptarget.so"
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/${stub_dir})

add_subdirectory(check)
