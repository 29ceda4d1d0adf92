# The only part of Ferry that loads LLVM. The runtime learns the version from its name.
if(NOT ferry_llvm_version)
  return()
endif()
add_executable(ferry_llvm_helper exact_math.cpp libraries.cpp main.cpp module.cpp ptx_target.cpp)
target_include_directories(ferry_llvm_helper SYSTEM PRIVATE "${ferry_llvm_headers}")
target_link_directories(ferry_llvm_helper PRIVATE "${ferry_llvm_libraries}")
target_link_libraries(ferry_llvm_helper PRIVATE ferry_options ${ferry_llvm_link})
target_compile_options(ferry_llvm_helper PRIVATE -O1)
ferry_compile_by_directory(ferry_llvm_helper)
set_target_properties(ferry_llvm_helper PROPERTIES OUTPUT_NAME ferry-llvm-${ferry_llvm_version}
  RUNTIME_OUTPUT_DIRECTORY "${ferry_lib_dir}/ferry" INSTALL_RPATH "${ferry_llvm_libraries}")
install(TARGETS ferry_llvm_helper DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)
add_dependencies(ferry ferry_llvm_helper)
