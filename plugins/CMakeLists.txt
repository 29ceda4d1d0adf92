function(ferry_add_plugin name)
  set(target ferry-plugin-${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE ferry_threads)
  ferry_compile_by_directory(${target})
  ferry_export_only(${target} "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  set_target_properties(${target} PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY "${ferry_lib_dir}/ferry")
  install(TARGETS ${target} DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)
  add_dependencies(ferry ${target})
endfunction()

pkg_check_modules(FFI REQUIRED IMPORTED_TARGET GLOBAL libffi)
ferry_add_plugin(host
  common/command_queue.cpp host/image.cpp host/kernel_call.cpp host/memory.cpp host/plugin.cpp
  host/variables.cpp)
target_link_libraries(ferry-plugin-host PRIVATE PkgConfig::FFI)

if(FERRY_CUDA)
  ferry_add_plugin(cuda common/command_queue.cpp
    cuda/current_context.cpp cuda/driver.cpp cuda/module.cpp cuda/plugin.cpp cuda/queue.cpp
    cuda/image_check.cpp cuda/peers.cpp cuda/virtual_memory.cpp)
  target_link_libraries(ferry-plugin-cuda PRIVATE ferry_cache)
endif()
