# Ferry in somebody else's process: its threads, signals, stacks, libraries and end.
add_program(acc-main-thread-exits.c)
add_program(acc-queue-thread-takes-signal.c)
add_program(omp-worker-outlives-main.c FLAVOURS gcc clang clang22)
add_program(omp-nowait-update-then-parallel.c FLAVOURS gcc gcc14 gcc16 gcc-ptx clang)
add_program(omp-region-sees-host-team.c FLAVOURS gcc gcc14 gcc16 clang clang22)
add_program(omp-teams-exceed-environment-bound.f90 FLAVOURS gcc gcc14 gcc16 ENVIRONMENT OMP_NUM_THREADS=4)

add_program(acc-large-frame-on-queues.c FLAVOURS gcc NO_RUN)
add_program(omp-large-frame.c FLAVOURS gcc clang NO_RUN)
add_program(omp-exit-from-handler.c FLAVOURS gcc gcc-ptx clang NO_RUN)
add_programs_target(guest_programs)

# The environment of the other command tests.
get_directory_property(environment DIRECTORY ../commands DEFINITION environment)
foreach(name libraries process stacks)
  ferry_test(guest/${name} COMMAND ${FERRY_BATS} --print-output-on-failure
    "${CMAKE_CURRENT_SOURCE_DIR}/${name}.bats" ENVIRONMENT ${environment})
endforeach()
