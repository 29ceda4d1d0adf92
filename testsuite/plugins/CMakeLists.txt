add_executable(plugin_contract contract_test.cpp)
target_link_libraries(plugin_contract PRIVATE catch_main)
add_dependencies(plugin_contract ferry)

set(plugins "FERRY_PLUGIN_PATH=${ferry_lib_dir}/ferry")
ferry_test(host/contract COMMAND plugin_contract ENVIRONMENT ${plugins} FERRY_DISTURB_SEED=1)
ferry_test(standin/contract MISSING ${cuda_plugin_missing} COMMAND plugin_contract
  ENVIRONMENT ${plugins} CONTRACT_PLUGIN=cuda "LD_LIBRARY_PATH=${standin_dir}")
ferry_test(gpu/contract MISSING ${cuda_plugin_missing} COMMAND ${if_gpu} $<TARGET_FILE:plugin_contract>
  ENVIRONMENT ${plugins} CONTRACT_PLUGIN=cuda)

if(TARGET standin_driver)
  add_executable(cuda_context_test cuda_context_test.cpp)
  target_link_libraries(cuda_context_test PRIVATE catch_main standin_driver)
endif()
ferry_test(standin/context MISSING ${cuda_plugin_missing} COMMAND cuda_context_test
  ENVIRONMENT ${plugins} STANDIN_DEVICES=2 "LD_LIBRARY_PATH=${standin_dir}")

# For the tests of `ferry info`.
foreach(fault IN ITEMS old:TABLE_VERSION=0 new:TABLE_VERSION=99 hollow:TABLE_VERSION=1 mute:NO_QUERY)
  string(REPLACE ":" ";" fault ${fault})
  list(POP_FRONT fault name)
  add_library(ferry-plugin-${name} MODULE faulty_plugin.c)
  target_compile_definitions(ferry-plugin-${name} PRIVATE ${fault})
  target_link_libraries(ferry-plugin-${name} PRIVATE ferry_options)
  set_target_properties(ferry-plugin-${name} PROPERTIES PREFIX "")
endforeach()

add_library(ferry-plugin-failing MODULE failing_plugin.cpp)
target_link_libraries(ferry-plugin-failing PRIVATE ferry_options)
set_target_properties(ferry-plugin-failing PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/failing")
