# The library that `ferry cc --check` links in place of the thread sanitizer's.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(_dl_find_object dlfcn.h ferry_has_find_object)
if(NOT ferry_has_find_object)
  message(NOTICE "Ferry: --check needs glibc 2.35 or later, so the checker is left out.")
  return()
endif()

add_library(ferry_check_core STATIC report/suppressions.cpp shadow/work_order.cpp)
target_link_libraries(ferry_check_core PUBLIC ferry_core)

add_library(ferry_check SHARED
  shadow/access.cpp hooks/access_hooks.cpp hooks/atomic_hooks.cpp shadow/code.cpp report/findings.cpp shadow/heap.cpp hooks/library_hooks.cpp
  shadow/lifetimes.cpp listener.cpp shadow/queued_access.cpp shadow/shadow.cpp shadow/stray_access.cpp hooks/task_hooks.cpp shadow/tasks.cpp
  report/wording.cpp)
target_sources(ferry_check PRIVATE hooks/next_function.cpp report/causes.cpp report/last_words.cpp shadow/unwritten.cpp)
target_sources(ferry_check PRIVATE gpu/first_uses.cpp gpu/lines.cpp gpu/race_words.cpp gpu/races.cpp gpu/watcher.cpp)
target_sources(ferry_check PRIVATE hooks/mpi_hooks.cpp mpi/abi.cpp mpi/call.cpp mpi/collectives.cpp mpi/layout.cpp
  mpi/operation.cpp mpi/packed_arrays.cpp mpi/requests.cpp mpi/signatures.cpp mpi/unseen_writes.cpp mpi/windows.cpp)
add_library(Ferry::check ALIAS ferry_check)
target_link_libraries(ferry_check PRIVATE ferry_check_core INTERFACE ferry)
target_compile_options(ferry_check PRIVATE -mcx16)
ferry_compile_by_directory(ferry_check WHOLE)
ferry_optimize_across_files(ferry_check)
ferry_export_only(ferry_check "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(ferry_check PROPERTIES OUTPUT_NAME ferry-check EXPORT_NAME check SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY "${ferry_lib_dir}")
install(TARGETS ferry_check EXPORT Ferry)

# The flags for checked code, in files that `ferry cc` and the CMake target both hand to the compiler.
set(flag_dir ferry/check)
file(GLOB flag_files CONFIGURE_DEPENDS flags/*)
foreach(file IN LISTS flag_files)
  cmake_path(GET file FILENAME name)
  configure_file("${file}" "${ferry_lib_dir}/${flag_dir}/${name}" COPYONLY)
endforeach()
install(FILES ${flag_files} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${flag_dir})

set(flags "$<BUILD_INTERFACE:${ferry_lib_dir}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}>/${flag_dir}")
set(is_clang "$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>")
set(is_gcc "$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>")
set(is_gfortran "$<COMPILE_LANG_AND_ID:Fortran,GNU>")
set(links_by_gcc "$<OR:$<LINK_LANG_AND_ID:C,GNU>,$<LINK_LANG_AND_ID:CXX,GNU>,$<LINK_LANG_AND_ID:Fortran,GNU>>")
# As in `ferry cc` for the host device: GCC would build for each GPU that it has a compiler for, and fold these.
set(routines acc_on_device omp_is_initial_device omp_get_num_devices omp_get_initial_device)
list(TRANSFORM routines PREPEND -fno-builtin- OUTPUT_VARIABLE no_folding)
list(JOIN no_folding "$<SEMICOLON>" no_folding)
set(has_builtin_switches "$<OR:${is_gcc},$<AND:${is_gfortran},$<VERSION_GREATER_EQUAL:$<Fortran_COMPILER_VERSION>,15>>>")
target_compile_options(ferry_check INTERFACE
  "@${flags}/compile" "$<${is_clang}:@${flags}/clang>" "$<${is_gcc}:@${flags}/gcc>"
  "$<$<NOT:${is_clang}>:-specs=${flags}/gcc.specs>" "$<$<OR:${is_gcc},${is_gfortran}>:-foffload=disable>"
  "$<${has_builtin_switches}:${no_folding}>")
target_link_options(ferry_check INTERFACE "@${flags}/link" "$<${links_by_gcc}:-foffload=disable>")
