# Builds programs with the stock compilers, which know nothing of Ferry. Each way to build is a
# flavour; FLAVOUR_missing says what this machine lacks for it.
set(FERRY_TEST_GPU_ARCH sm_90 CACHE STRING "The GPU that Clang's test programs are built for")
find_program(FERRY_TEST_GCC NAMES gcc-12 gcc REQUIRED)
find_program(FERRY_TEST_GXX NAMES g++-12 g++ REQUIRED)
find_program(FERRY_TEST_GFORTRAN NAMES gfortran-12 gfortran REQUIRED)
find_program(FERRY_TEST_CLANG clang-19 REQUIRED)
find_program(FERRY_TEST_CLANG22 clang-22)

function(ask variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  set(${variable} "${answer}" PARENT_SCOPE)
endfunction()

set(gcc_flags -foffload=disable)
set(gcc-ptx_flags -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_80 -foffload-options=-lm
  -fcf-protection=none -fno-stack-protector -no-pie)
ask(mkoffload ${FERRY_TEST_GCC} -print-prog-name=accel/nvptx-none/mkoffload)
if(NOT IS_ABSOLUTE "${mkoffload}")
  set(gcc-ptx_missing "GCC's nvptx compiler")
endif()

# conda-forge builds these without offloading, so they serve the host device alone. They would fold
# the routines that ask about devices.
foreach(version 14 16)
  set(flavour gcc${version})
  set(prefix "${PROJECT_SOURCE_DIR}/.deps/${flavour}")
  set(${flavour}_tools "${prefix}/bin/x86_64-conda-linux-gnu-")
  set(${flavour}_flags "-Wl,-rpath,${prefix}/lib" -fno-builtin-omp_is_initial_device
    -fno-builtin-omp_get_num_devices -fno-builtin-omp_get_initial_device)
  if(NOT EXISTS "${${flavour}_tools}gfortran")
    set(${flavour}_missing "GCC ${version}")
  endif()
endforeach()
set(gcc14-ptx_tools "${PROJECT_SOURCE_DIR}/.deps/gcc14-nvptx/bin/")
set(gcc14-ptx_flags ${gcc-ptx_flags})
if(NOT FERRY_TEST_ALL OR NOT EXISTS "${gcc14-ptx_tools}gfortran")
  set(gcc14-ptx_missing "GCC 14's nvptx compiler, which scripts/test --all fetches")
endif()
set(gcc-stripped_flags ${gcc_flags} -Wl,--gc-sections -s -fno-pie -no-pie)
ask(clang_resources ${FERRY_TEST_CLANG} -print-resource-dir)
cmake_path(SET llvm_lib_dir NORMALIZE "${clang_resources}/../..")
set(clang_driver ${FERRY_TEST_CLANG})
set(clang_flags -fopenmp-targets=x86_64-pc-linux-gnu)

# Debian cannot install Clang 22's OpenMP files beside 19's, so it borrows those.
set(clang22_driver ${FERRY_TEST_CLANG22})
configure_file("${clang_resources}/include/omp.h" omp19/omp.h COPYONLY)
set(clang22_flags ${clang_flags} "-I${CMAKE_CURRENT_BINARY_DIR}/omp19" "-L${llvm_lib_dir}")
if(NOT FERRY_TEST_CLANG22)
  set(clang22_missing "Clang 22")
endif()

# Flang's x86-64 code does not link without Ferry, so this one goes through `ferry cc`.
set(flang_driver "${ferry_bin_dir}/ferry" cc --device host ${FERRY_FLANG})
if(NOT FERRY_FLANG OR NOT FERRY_TEST_CLANG22)
  set(flang_missing "Flang 22 and Clang 22")
endif()

# CUDA 12 and 13 write different cubins. Stock libomptarget 19 takes only the former.
# With -lineinfo they keep their PTX, which is what the virtual GPU runs.
file(GLOB toolkits "${PROJECT_SOURCE_DIR}/.deps/cuda*" /usr/local/cuda* /opt/cuda*)
foreach(major 12 13)
  set(flavour clang-cuda${major})
  set(${flavour}_missing "the tools of CUDA ${major}")
  foreach(toolkit IN LISTS toolkits ITEMS $ENV{CUDA_HOME})
    ask(version "${toolkit}/bin/ptxas" --version)
    if(version MATCHES "release ${major}\\.")
      unset(${flavour}_missing)
      set(${flavour}_toolkit "${toolkit}")
      set(${flavour}_driver ${CMAKE_COMMAND} -E env --modify "PATH=path_list_prepend:${toolkit}/bin"
        ${FERRY_TEST_CLANG})
      set(${flavour}_flags --offload-arch=${FERRY_TEST_GPU_ARCH} "--cuda-path=${toolkit}"
        "--libomptarget-nvptx-bc-path=${llvm_lib_dir}" -Xcuda-ptxas -lineinfo)
      break()
    endif()
  endforeach()
endforeach()

# Bitcode that needs no toolkit to build, and is linked with OpenMP's library when it is run.
# Its link warns of each `simd` loop, even under -w, so it is heard only if it fails.
set(clang-bitcode_driver sh -c [[log=`"$0" "$@" 2>&1` || ! echo "$log"]] ${FERRY_TEST_CLANG})
set(clang-bitcode_flags --offload-arch=sm_80 -fopenmp-target-jit -nogpulib --cuda-feature=+ptx78)
if(NOT ferry_llvm_version AND NOT FERRY_SANITIZE)
  set(clang-bitcode_missing "a Ferry that was built with LLVM")
endif()

# GNU ld reads all of libLLVM for libomptarget's sake, which is two thirds of a program's build.
if(NOT FERRY_TEST_ALL AND EXISTS "${llvm_lib_dir}/../bin/ld.lld")
  list(APPEND clang_flags -fuse-ld=lld)
  list(APPEND clang-cuda12_flags -fuse-ld=lld)
  list(APPEND clang-bitcode_flags -fuse-ld=lld)
endif()

file(GLOB shared_files "${PROJECT_SOURCE_DIR}/testsuite/programs/*.h" "${PROJECT_SOURCE_DIR}/include/*.h"
  "${PROJECT_SOURCE_DIR}/include/ferry/openacc.F90")
# ferry_build_program(NAME SOURCE FLAVOUR MODEL [word...]) makes NAME.FLAVOUR. MODEL is acc or omp.
function(ferry_build_program name source flavour model)
  if(${flavour}_missing)
    return()
  endif()
  cmake_path(ABSOLUTE_PATH source)
  set(output "${program_dir}/${name}.${flavour}")
  if(flavour MATCHES "^clang")
    set(driver ${${flavour}_driver})
    if(source MATCHES "\\.cpp$")
      list(APPEND driver --driver-mode=g++)
    endif()
  elseif(flavour STREQUAL flang)
    set(driver ${flang_driver} -module-dir "${output}.modules")
    file(MAKE_DIRECTORY "${output}.modules")
  elseif(source MATCHES "\\.f90$")
    set(driver ${FERRY_TEST_GFORTRAN} -foffload-options=-lgfortran "-J${output}.modules")
    file(MAKE_DIRECTORY "${output}.modules")
  elseif(source MATCHES "\\.cpp$")
    set(driver ${FERRY_TEST_GXX})
  else()
    set(driver ${FERRY_TEST_GCC})
  endif()
  if(${flavour}_tools)
    list(TRANSFORM driver REPLACE "^.*/(gcc|g\\+\\+|gfortran)[^/]*$" "${${flavour}_tools}\\1" AT 0)
  endif()
  if(model STREQUAL acc)
    list(APPEND driver -fopenacc)
  else()
    list(APPEND driver -fopenmp)
  endif()
  set(libraries ${ARGN})
  list(FILTER libraries INCLUDE REGEX "^/")
  add_custom_command(OUTPUT "${output}"
    COMMAND ${driver} ${${flavour}_flags} -O2 -w "-I${PROJECT_SOURCE_DIR}/testsuite/programs" "${source}" ${ARGN}
      -pthread -ldl -o "${output}"
    DEPENDS "${source}" ${shared_files} ${libraries}
    COMMENT "Building ${name}.${flavour}" VERBATIM)
  set_property(DIRECTORY APPEND PROPERTY ferry_programs "${output}")
endfunction()
file(MAKE_DIRECTORY "${program_dir}")

find_library(FERRY_TEST_CUBLAS cublas HINTS ENV CUDA_HOME PATHS /usr/local/cuda /opt/cuda PATH_SUFFIXES lib64)
