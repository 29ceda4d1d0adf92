#!/usr/bin/env bats
# The stacks of kernels on the host device.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

export FERRY_DEVICE=host OMP_NUM_THREADS=2
queues=$PROGRAMS/acc-large-frame-on-queues.gcc

# under LIMITS COMMAND...: on Ferry, after `ulimit LIMITS`.
under() { bash -c "ulimit $1"' && exec "$@"' - "$FERRY" run -- "${@:2}"; }

needs_unlimited_stack() { [[ $(ulimit -Hs) == unlimited ]] || skip "needs an unlimited stack"; }

@test "a queue's thread has the stack that OMP_STACKSIZE asks for" {
  OMP_STACKSIZE=" 24 m " under "-s 8192" "$queues" 2 20
}

@test "so has a thread that helps with teams" {
  needs_unlimited_stack
  OMP_STACKSIZE=300M under "-s unlimited" "$PROGRAMS/omp-large-frame.gcc" teams 270
}

@test "under an unlimited stack a queue has a large one, but not 1 GiB" {
  needs_unlimited_stack
  under "-s unlimited" "$queues" 1 100
  run -0 under "-s unlimited" "$queues" 4 1
  ((output < 2048))
}

@test "many queues fit a limit on address space, whatever stacks are asked for" {
  needs_unlimited_stack
  export MALLOC_ARENA_MAX=4
  under "-s unlimited -v 3000000" "$queues" 32 1
  OMP_STACKSIZE=500M under "-s unlimited -v 3000000" "$queues" 32 1
}

@test "an overflow is reported on a queue's thread" {
  fails_with "fault in a kernel" under "-s 8192" "$queues" 1 20
  [[ $stderr == *"stack overflow: its thread has 8"*"MiB; raise OMP_STACKSIZE"* ]]
}

@test "and on the program's thread, and on a worker of the region's" {
  local flavour
  for flavour in gcc clang; do
    needs "$PROGRAMS/omp-large-frame.$flavour"
    fails_with "stack overflow: .*raise .ulimit -s." under "-s 8192" "$PROGRAMS/omp-large-frame.$flavour" caller 20
    OMP_STACKSIZE=2M fails_with "stack overflow: .*raise OMP_STACKSIZE" \
      under "-s 8192" "$PROGRAMS/omp-large-frame.$flavour" worker 20
  done
}
