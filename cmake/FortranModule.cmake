# Compiles include/ferry/openacc.F90. Later gfortrans read the modules of earlier ones, but not the
# other way round, so the oldest is the best.
find_program(FERRY_GFORTRAN NAMES gfortran-12 gfortran DOC "The compiler for the openacc module")
if(NOT FERRY_GFORTRAN)
  message(NOTICE "Ferry: found no gfortran, so Fortran programs keep their compiler's openacc module.")
  return()
endif()

set(ferry_module_dir "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}")
set(ferry_module_source "${PROJECT_SOURCE_DIR}/include/ferry/openacc.F90")
add_custom_command(OUTPUT "${ferry_module_dir}/openacc.mod"
  COMMAND ${FERRY_GFORTRAN} -fsyntax-only -ffree-line-length-none -Wall $<$<BOOL:${FERRY_WARNINGS_AS_ERRORS}>:-Werror>
    "-J${ferry_module_dir}" "${ferry_module_source}"
  # gfortran leaves a module that has not changed with its old time.
  COMMAND ${CMAKE_COMMAND} -E touch "${ferry_module_dir}/openacc.mod"
  DEPENDS "${ferry_module_source}" COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(ferry_fortran_module ALL DEPENDS "${ferry_module_dir}/openacc.mod")
add_dependencies(ferry ferry_fortran_module)
install(FILES "${ferry_module_dir}/openacc.mod" TYPE INCLUDE)
