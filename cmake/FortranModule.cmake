# Compiles the modules in include/ferry for gfortran. Later gfortrans read the modules of earlier ones, but
# not the other way round, so the oldest is the best.
find_program(FERRY_GFORTRAN NAMES gfortran-12 gfortran DOC "The compiler for the openacc module")
if(NOT FERRY_GFORTRAN)
  message(NOTICE "Ferry: found no gfortran, so Fortran programs keep their compiler's openacc module.")
  return()
endif()

set(ferry_module_dir "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_INCLUDEDIR}")
set(modules "")
foreach(file openacc.F90 ferry.f90)
  set(source "${PROJECT_SOURCE_DIR}/include/ferry/${file}")
  cmake_path(GET source STEM name)
  set(module "${ferry_module_dir}/${name}.mod")
  add_custom_command(OUTPUT "${module}"
    COMMAND ${FERRY_GFORTRAN} -fsyntax-only -ffree-line-length-none -Wall $<$<BOOL:${FERRY_WARNINGS_AS_ERRORS}>:-Werror>
      "-J${ferry_module_dir}" "${source}"
    # gfortran leaves a module that has not changed with its old time.
    COMMAND ${CMAKE_COMMAND} -E touch "${module}"
    DEPENDS "${source}" COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND modules "${module}")
endforeach()
add_custom_target(ferry_fortran_module ALL DEPENDS ${modules})
add_dependencies(ferry ferry_fortran_module)
install(FILES ${modules} TYPE INCLUDE)
