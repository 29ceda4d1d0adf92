add_executable(plugin_contract contract_test.cpp)
target_link_libraries(plugin_contract PRIVATE catch_main)
add_dependencies(plugin_contract ferry)

set(plugins "FERRY_PLUGIN_PATH=${ferry_lib_dir}/ferry")
ferry_test(host/contract COMMAND plugin_contract ENVIRONMENT ${plugins} FERRY_DISTURB_SEED=1)
ferry_test(gpu/contract MISSING ${cuda_plugin_missing} COMMAND ${on_gpu} any $<TARGET_FILE:plugin_contract>
  ENVIRONMENT ${plugins} CONTRACT_PLUGIN=cuda)

if(TARGET ferry_virtual_gpu)
  add_executable(cuda_context_test cuda_context_test.cpp)
  target_link_libraries(cuda_context_test PRIVATE catch_main ferry_virtual_gpu)
  ferry_test(virtual/context MISSING ${cuda_plugin_missing} COMMAND ${on_gpu} virtual $<TARGET_FILE:cuda_context_test>
    ENVIRONMENT ${plugins} FERRY_VIRTUAL_DEVICES=2)
endif()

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

# It takes the CUDA plugin's name, so that programs find it in that one's place.
add_library(clocked_plugin MODULE clocked_plugin.cpp)
target_link_libraries(clocked_plugin PRIVATE ferry_options)
set_target_properties(clocked_plugin PROPERTIES PREFIX "" OUTPUT_NAME ferry-plugin-cuda
  LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/clocked")
