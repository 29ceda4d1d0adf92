# What only real GPU code, or a driver that behaves like NVIDIA's, can show.
set(gcc_gpu gcc-ptx gcc14-ptx)
set(clang_gpu clang-cuda12 clang-cuda13 clang-bitcode)
set(seeds 1 2 3)
if(FERRY_TEST_ALL)
  list(APPEND seeds 4 5 6 7 8)
endif()

# add_seeded_program(SOURCE FLAVOURS flavour... [ENVIRONMENT name=value...])
# It also runs on the virtual GPU under each seed's schedule.
function(add_seeded_program source)
  cmake_parse_arguments(PARSE_ARGV 1 seeded "" "" "FLAVOURS;ENVIRONMENT")
  add_program(${source} ${ARGN})
  cmake_path(GET source STEM name)
  list(REMOVE_ITEM seeded_FLAVOURS ${long_flavours} gcc clang)
  foreach(flavour IN LISTS seeded_FLAVOURS)
    foreach(seed IN LISTS seeds)
      ferry_test(virtual/${name}.${flavour}.seed${seed} MISSING ${${flavour}_missing} ${cuda_plugin_missing}
        COMMAND ${on_gpu} virtual ${run_program} gpu "${program_dir}/${name}.${flavour}"
        ENVIRONMENT FERRY_DISTURB_SEED=${seed} ${seeded_ENVIRONMENT})
    endforeach()
  endforeach()
endfunction()

add_seeded_program(acc-gangs-change-between-launches.c FLAVOURS ${gcc_gpu})
add_seeded_program(acc-second-thread-has-no-context.c FLAVOURS ${gcc_gpu} ENVIRONMENT FERRY_VIRTUAL_DEVICES=2)
add_seeded_program(omp-host-thread-loses-writes-to-global.c FLAVOURS ${gcc_gpu} ${clang_gpu})
add_seeded_program(omp-kernels-of-two-shapes-overlap.c FLAVOURS ${gcc_gpu} ${clang_gpu})
add_seeded_program(omp-link-variable-beside-others.c FLAVOURS ${gcc_gpu} ${clang_gpu})
add_seeded_program(omp-teams-bounds-from-environment.c FLAVOURS gcc ${gcc_gpu} ${clang_gpu}
  ENVIRONMENT OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=4 OMP_NUM_THREADS=16)

add_program(omp-device-works-at-exit.cpp FLAVOURS ${gcc_gpu} ${clang_gpu})
add_program(omp-indirect-functions.c FLAVOURS gcc14-ptx)
add_program(omp-teams-have-a-low-latency-heap.c FLAVOURS gcc14-ptx ARGUMENTS 4096)
add_program(clang-dynamic-shared-memory.c FLAVOURS ${clang_gpu} ARGUMENTS 60000 60000)
add_program(clang-rpc-client.c FLAVOURS ${clang_gpu})
add_program(acc-image-with-constructors.c FLAVOURS gcc NO_RUN)
add_programs_target(cuda_path_programs)

if(TARGET ferry_virtual_gpu)
  add_library(spying_driver MODULE spying-driver.c)
  # It has the name of the library behind it, which the loader must find first.
  target_link_libraries(spying_driver PRIVATE ${CMAKE_DL_LIBS} -Wl,--no-as-needed,--disable-new-dtags
    "-L${virtual_gpu_dir}" -lcuda "-Wl,-rpath,${virtual_gpu_dir}")
  add_dependencies(spying_driver ferry_virtual_gpu)
  set_target_properties(spying_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/spy/virtual")
endif()

# The environment of the other command tests.
get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
foreach(name virtual-device driver)
  ferry_test(cuda-path/${name} MISSING ${cuda_plugin_missing}
    COMMAND ${FERRY_BATS} --print-output-on-failure "${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats"
    ENVIRONMENT ${environment})
endforeach()
