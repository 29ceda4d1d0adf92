add_executable(unit_tests
  block_search_test.cpp device_test.cpp fault_sweep_test.cpp relay_test.cpp launch_shape_test.cpp mapping_model.cpp memory_test.cpp planner_property_test.cpp
  oversubscription_test.cpp planner_test.cpp residency_test.cpp settings_test.cpp splay_tree_test.cpp transfers_test.cpp
  guest_test.cpp profile_test.cpp replay_property_test.cpp
  kernel_turns_test.cpp variable_pairing_test.cpp
  parts/downloader_test.cpp parts/held_writes_test.cpp parts/launcher_test.cpp parts/lock_order_test.cpp
  parts/reporter_test.cpp parts/stager_test.cpp parts/uploader_test.cpp)
target_link_libraries(unit_tests PRIVATE catch_main)
target_compile_definitions(unit_tests PRIVATE FERRY_PLUGIN_DIRECTORY="${ferry_lib_dir}/ferry")
add_dependencies(unit_tests ferry-plugin-host)

target_sources(unit_tests PRIVATE cached_code_test.cpp)

if(TARGET ferry_check_core)
  target_sources(unit_tests PRIVATE suppressions_test.cpp work_order_test.cpp)
  target_link_libraries(unit_tests PRIVATE ferry_check_core)
endif()

include(decoders/Decoders.cmake)
ferry_compile_by_directory(unit_tests WHOLE)

find_path(FERRY_LLVM_INCLUDE_DIR llvm/Frontend/OpenMP/OMPConstants.h
  PATHS "${llvm_lib_dir}/../include" NO_DEFAULT_PATH)
if(FERRY_LLVM_INCLUDE_DIR AND NOT FERRY_SANITIZE)
  add_library(llvm_layout_test OBJECT llvm_layout_test.cpp)
  target_include_directories(llvm_layout_test SYSTEM PRIVATE "${FERRY_LLVM_INCLUDE_DIR}")
  target_compile_definitions(llvm_layout_test PRIVATE LLVM_DISABLE_ABI_BREAKING_CHECKS_ENFORCING=1)
  target_link_libraries(llvm_layout_test PRIVATE catch_main)
  target_link_libraries(unit_tests PRIVATE llvm_layout_test)
endif()

find_path(FERRY_LLVM22_INCLUDE_DIR llvm/Frontend/Offloading/Utility.h PATHS /usr/lib/llvm-22/include
  NO_DEFAULT_PATH)
if(FERRY_LLVM22_INCLUDE_DIR)
  add_library(llvm22_layout_test OBJECT llvm22_layout_test.cpp)
  target_include_directories(llvm22_layout_test SYSTEM PRIVATE "${FERRY_LLVM22_INCLUDE_DIR}")
  target_link_libraries(llvm22_layout_test PRIVATE ferry_options)
endif()

ferry_test(unit COMMAND unit_tests "~[property]~[faults]")
ferry_test(faults COMMAND unit_tests "[faults]")
set(properties "[property]")
if(FERRY_SANITIZE STREQUAL thread)
  string(APPEND properties "[threads]")
endif()
ferry_test(property COMMAND unit_tests "${properties}")
