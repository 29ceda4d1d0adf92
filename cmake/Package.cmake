# The CMake package and the pkg-config file. Both locate the tree from their own place in it.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ferry)
write_basic_package_version_file(FerryConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT Ferry NAMESPACE Ferry:: FILE FerryConfig.cmake DESTINATION ${package_dir})
install(FILES "${PROJECT_BINARY_DIR}/FerryConfigVersion.cmake" DESTINATION ${package_dir})

# Clang's -lomptarget must find the stub, and Ferry must stay although libgomp has the same names.
target_link_directories(ferry INTERFACE
  "$<BUILD_INTERFACE:${ferry_lib_dir}/ferry/stubs>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}/ferry/stubs>"
  "$<BUILD_INTERFACE:${ferry_lib_dir}>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_LIBDIR}>")
target_link_options(ferry INTERFACE "LINKER:--push-state,--no-as-needed,-lferry,--pop-state")

file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/ferry.pc.in ferry.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/ferry.pc" DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
install(FILES LICENSE TYPE DOC)
