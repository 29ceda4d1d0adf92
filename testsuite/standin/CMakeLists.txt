# Never installed. Tests put its directory on LD_LIBRARY_PATH.
add_library(standin_driver SHARED
  conventions.cpp device_api.cpp machine.cpp memory_api.cpp module.cpp module_api.cpp
  stream_api.cpp twin.cpp unused_api.cpp
  virtual_memory_api.cpp)
target_include_directories(standin_driver SYSTEM PUBLIC "${FERRY_CUDA_INCLUDE_DIR}")
target_link_libraries(standin_driver PRIVATE ferry_core PkgConfig::FFI)
ferry_export_only(standin_driver "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(standin_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1)

add_executable(standin_rule_breaker rule_breaker.cpp)
target_link_libraries(standin_rule_breaker PRIVATE standin_driver ferry_options)
ferry_compile_by_directory(standin_driver)
set_source_files_properties(unused_api.cpp stream_api.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
