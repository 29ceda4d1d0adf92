cmake_minimum_required(VERSION 3.25)
project(Ferry VERSION 0.1.0 DESCRIPTION "An offload runtime for OpenACC and OpenMP" LANGUAGES C CXX)

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux" OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  message(FATAL_ERROR "Ferry runs on x86-64 Linux only")
endif()

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_TESTING "Build the tests" ON)
endif()
set(FERRY_SANITIZE "" CACHE STRING "address or thread, for scripts/sanitize")
option(FERRY_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)
option(FERRY_CUDA "Build the CUDA plugin and the virtual GPU" ON)
option(FERRY_LLVM "Build the helper that compiles bitcode images, if there is an LLVM" ON)
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

# A parent project that names no kind of build must not get a slow runtime.
add_compile_options("$<$<CONFIG:>:-O2;-DNDEBUG>")
if(FERRY_SANITIZE)
  include(cmake/Sanitize.cmake)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(PkgConfig REQUIRED)
# Only the headers of these two are used.
pkg_check_modules(XXHASH REQUIRED libxxhash)
find_path(FERRY_LIBDW_INCLUDE_DIR elfutils/libdw.h REQUIRED)

# .deps/cuda is where scripts/install-packages puts conda-forge's header and tools.
find_path(FERRY_CUDA_INCLUDE_DIR cuda.h
  HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH "${PROJECT_SOURCE_DIR}/.deps/cuda" ENV CONDA_PREFIX
  PATHS /usr/local/cuda /opt/cuda
  PATH_SUFFIXES include targets/x86_64-linux/include
  DOC "The directory that holds cuda.h")

# The build tree is laid out like the install tree, so that the command works in both.
set(ferry_bin_dir "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
set(ferry_lib_dir "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
foreach(header acc_prof.h openacc.h ferry/ferry.h ferry/future.hpp ferry/plugin.h ferry/task_body.hpp
    ferry/tasks.hpp ferry/tasks_abi.h)
  configure_file(include/${header} ${CMAKE_INSTALL_INCLUDEDIR}/${header} COPYONLY)
endforeach()
install(DIRECTORY include/ TYPE INCLUDE)
# GCC searches its own openacc.h before /usr/include and /usr/local/include, even with -I.
set(ferry_openacc_dir ${CMAKE_INSTALL_INCLUDEDIR}/ferry/openacc)
install(FILES include/openacc.h include/acc_prof.h DESTINATION ${ferry_openacc_dir})

add_library(ferry_options INTERFACE)
target_include_directories(ferry_options INTERFACE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(ferry_options INTERFACE FERRY_VERSION="${PROJECT_VERSION}")
target_compile_options(ferry_options INTERFACE
  -Wall -Wextra -Wpedantic -Wconversion -Wshadow -fno-semantic-interposition
  $<$<BOOL:${FERRY_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_libraries(ferry_options INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

# A private libstdc++ cannot clash with the program's, and costs no time to load.
function(ferry_export_only target symbol_list)
  target_link_options(${target} PRIVATE "LINKER:--version-script=${symbol_list}" LINKER:--gc-sections,--as-needed,-z,nodelete)
  if(NOT FERRY_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ LINKER:-z,defs)
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS "${symbol_list}")
endfunction()

# A directive passes through some forty small functions, and its cost is mostly the calls. The few
# thread-local words fit the room that glibc keeps for libraries that are opened late.
include(CheckIPOSupported)
check_ipo_supported(RESULT ferry_has_ipo LANGUAGES CXX)
function(ferry_optimize_across_files target)
  target_compile_options(${target} PRIVATE -ftls-model=initial-exec -fno-plt
    $<$<CXX_COMPILER_ID:GNU>:--param=max-inline-insns-auto=80>)
  if(ferry_has_ipo)
    set_property(TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
    target_link_options(${target} INTERFACE $<BUILD_INTERFACE:$<$<CONFIG:Release>:-flto=auto>>)
  endif()
endfunction()

# Reading the standard headers takes longer than most files, so each directory is compiled as one,
# with its subdirectories; each frontend counts as a directory. Names in unnamed namespaces must
# therefore differ there. With WHOLE, all of the target is one.
function(ferry_compile_by_directory target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    set(directory "")
    if(NOT "WHOLE" IN_LIST ARGN AND source MATCHES "^((frontends/)?[^/]+)/")
      set(directory ${CMAKE_MATCH_1})
    endif()
    string(MAKE_C_IDENTIFIER "in/${directory}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(threads)
add_subdirectory(cache)
add_subdirectory(mapping)
include(cmake/ChooseLLVM.cmake)
add_subdirectory(runtime)
add_subdirectory(plugins)
add_subdirectory(virtual-gpu)
add_subdirectory(llvm-helper)
add_subdirectory(cli)
include(cmake/FortranModule.cmake)
include(cmake/Flang.cmake)
include(cmake/Package.cmake)

if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(testsuite)
endif()
