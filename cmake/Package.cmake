# The CMake package, the pkg-config file and the .deb. The first two locate the tree from their own place in it.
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
install(FILES docs/ferry.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY docs examples TYPE DOC PATTERN ferry.1 EXCLUDE)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME ferry)
  set(CPACK_PACKAGE_CONTACT "The Ferry developers")
  set(CPACK_PACKAGE_DESCRIPTION "Runs programs that GCC or Clang compiled with OpenACC or OpenMP target,
on NVIDIA GPUs or on a host device with memory of its own.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  # The build's own C library: there is no telling which of its symbols are new.
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
  string(REGEX MATCH "[0-9.]+" libc "${libc} 2.35")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), libgcc-s1, libffi8")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libdw1)
  if(ferry_llvm_version)
    # For bitcode images: the helper's library, and the package that has OpenMP's library for GPUs.
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libllvm${ferry_llvm_version}, libomp-${ferry_llvm_version}-dev")
  endif()
  file(CONFIGURE OUTPUT triggers CONTENT "activate-noawait ldconfig\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${PROJECT_BINARY_DIR}/triggers")
  include(CPack)
endif()
