find_package(CLI11 2 REQUIRED)


add_executable(ferry_cli cc.cpp flang_installation.cpp info.cpp inspect.cpp main.cpp merge.cpp merge_checks.cpp
  merge_profiles.cpp merge_traces.cpp offload_contents.cpp process.cpp rank_times.cpp run.cpp)
target_link_libraries(ferry_cli PRIVATE ferry_core CLI11::CLI11)
# Its start-up is part of every run.
target_link_options(ferry_cli PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
set_target_properties(ferry_cli PROPERTIES OUTPUT_NAME ferry RUNTIME_OUTPUT_DIRECTORY "${ferry_bin_dir}")
add_dependencies(ferry_cli ferry)
if(TARGET ferry_check)
  add_dependencies(ferry_cli ferry_check)
endif()

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH bin_to_include "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN ferry_stub_names " " stub_names)
target_compile_definitions(ferry_cli PRIVATE
  FERRY_BIN_TO_LIB="${bin_to_lib}" FERRY_BIN_TO_INCLUDE="${bin_to_include}"
  FERRY_LIBRARY_NAME="$<TARGET_SONAME_FILE_NAME:ferry>" FERRY_STUB_NAMES="${stub_names}")
install(TARGETS ferry_cli)
ferry_compile_by_directory(ferry_cli)
# -O3 takes a minute over the templates of CLI11, which parses one line, and of the JSON library.
target_compile_options(ferry_cli PRIVATE $<$<CONFIG:Release>:-O2>)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
