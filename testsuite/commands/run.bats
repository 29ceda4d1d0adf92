#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016
load helpers

@test "a good run prints nothing of Ferry's" {
  run -0 "$FERRY" run -- "$PROGRAMS/omp-zero-length-section-fails.clang"
  [[ -z $output ]]
}

@test "the program keeps its process, arguments, status and signals" {
  run -0 bash -c 'echo $$; exec "$FERRY" run -- bash -c "echo \$\$"'
  [[ ${lines[0]} == "${lines[1]}" ]]
  run -0 "$FERRY" run --log printf '<%s>' --device '' 'a b' -- '$(x)'
  [[ $output == '<--device><><a b><--><$(x)>' ]]
  run -42 "$FERRY" run -- sh -c 'exit 42'
  run -143 "$FERRY" run -- sh -c 'kill $$'
}

@test "a script's children run on Ferry too" {
  all_workloads_pass host "$FERRY" run -- sh -c 'cd / && "$0"; true' "$PROGRAMS/omp-workloads.clang"
}

@test "what the user preloads stays first" {
  LD_PRELOAD=libm.so.6 run -0 "$FERRY" run -- printenv LD_PRELOAD
  [[ $output == libm.so.6:*/libferry.so.1:* ]]
}

@test "--log has a line for each launch, transfer and allocation" {
  run -0 "$FERRY" run --log -- "$PROGRAMS/omp-unmatched-pointer-becomes-null.clang"
  [[ $output == *"host:0: allocate "*"host:0: launch '__omp_offloading_"*"host:0: download ["*"(8 bytes)"* ]]
  [[ ${lines[-1]} == "ferry: host:0: 1 launches, 0 bytes to the device, 8 bytes to the host, 1 allocations" ]]
}

@test "--blocking waits after every queued launch" {
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_CALLS=counted WORKLOADS_SHRINK=100 "$FERRY" run --blocking -- "$PROGRAMS/acc-workloads.gcc-ptx" launch_queued
  (($(awk '/cuStreamSynchronize/ { print $2 }' counted) >= 80))
}

@test "mistakes on the command line are named" {
  fails_with "which command" "$FERRY"
  fails_with "which program" "$FERRY" run --device host
  fails_with "--frobnicate" "$FERRY" run --frobnicate -- true
  fails_with "FERRY_MEMORY_LIMIT is 'lots', but must be a size" "$FERRY" run --memory-limit lots -- true
  fails_with "FERRY_DEVICE is 'a.x0ab'" "$FERRY" run --device $'a\nb' -- true
  fails_with "the device 'abacus' is not available" "$FERRY" run --device abacus -- "$PROGRAMS/acc-workloads.gcc"
  run -127 "$FERRY" run -- ./nothing
  [[ $output == "ferry: error: cannot run './nothing': No such file or directory" ]]
}

@test "a program that preloading cannot reach is refused" {
  "$GCC" -static -fopenacc -foffload=disable "$SOURCE_DIR/examples/heat.c" -o heat 2>/dev/null
  fails_with "has libgomp linked in statically" "$FERRY" run -- ./heat
}
