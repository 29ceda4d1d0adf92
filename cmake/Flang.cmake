# What only Flang can compile for its programs: the ferry module, and the loops that they inline.
find_program(FERRY_FLANG flang-22 DOC "The compiler for what Flang's programs take from Ferry")
if(NOT FERRY_FLANG)
  return()
endif()

set(module_dir ${CMAKE_INSTALL_INCLUDEDIR}/ferry/flang)
set(module "${PROJECT_BINARY_DIR}/${module_dir}/ferry.mod")
set(source "${PROJECT_SOURCE_DIR}/include/ferry/ferry.f90")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${module_dir}" "${ferry_lib_dir}/ferry")
add_custom_command(OUTPUT "${module}"
  COMMAND ${FERRY_FLANG} -fsyntax-only -module-dir "${PROJECT_BINARY_DIR}/${module_dir}" "${source}"
  # Flang leaves a module that has not changed with its old time.
  COMMAND ${CMAKE_COMMAND} -E touch "${module}"
  DEPENDS "${source}" VERBATIM)
install(FILES "${module}" DESTINATION ${module_dir})

set(ferry_flang_loops "${ferry_lib_dir}/ferry/flang-loops.bc")
set(source "${PROJECT_SOURCE_DIR}/runtime/frontends/flang/inlined_loops.f90")
add_custom_command(OUTPUT "${ferry_flang_loops}"
  COMMAND ${FERRY_FLANG} -c -emit-llvm -O2 -fPIC "${source}" -o "${ferry_flang_loops}"
  DEPENDS "${source}" VERBATIM)
install(FILES "${ferry_flang_loops}" DESTINATION ${CMAKE_INSTALL_LIBDIR}/ferry)

add_custom_target(ferry_flang_files ALL DEPENDS "${module}" "${ferry_flang_loops}")
add_dependencies(ferry ferry_flang_files)
