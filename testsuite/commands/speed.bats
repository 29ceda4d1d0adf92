#!/usr/bin/env bats
# What makes Ferry fast, in counts and never in times. None of this is a result from a real GPU.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

# calls_at_most PROGRAM WORKLOAD:CALLS...
calls_at_most() {
  needs "$PROGRAMS/$1"
  local limits=("${@:2}") limit
  WORKLOADS_COUNT_CALLS=1 WORKLOADS_RUNS=1 \
    run -0 "$FERRY" run --device cuda -- "$PROGRAMS/$1" "${limits[@]%:*}"
  for limit in "${limits[@]}"; do
    awk -v name="${limit%:*}" -v most="${limit#*:}" '$1 == name && $2 <= most + 0.05 { found = 1 } END { exit !found }' <<<"$output"
  done
}

@test "driver calls per operation" {
  ((LONG_SUITE)) || export WORKLOADS_SHRINK=16
  use_virtual_gpu_as_cuda
  calls_at_most acc-workloads.gcc-ptx launch:3 launch_queued:2 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
  calls_at_most acc-descriptors.gcc-ptx descriptors:2
  calls_at_most omp-workloads.gcc-ptx launch:3 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
  calls_at_most omp-workloads.clang-cuda12 launch:2 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
}

@test "a region with three arrays of 8 MiB sends each in four chunks" {
  use_virtual_gpu_as_cuda
  calls_at_most omp-workloads.clang-cuda12 region_8m:20
}

@test "a launch takes at most half of libgomp's instructions in Fortran and two thirds in C, and an eighth of libomptarget's" {
  only_in_the_long_suite
  needs_cuda_plugin
  command -v valgrind || skip "needs valgrind"
  LD_LIBRARY_PATH=$LLVM_LIB_DIR run -0 "$SOURCE_DIR/benchmarks/run" work
  awk -F'|' '$4 + 0 > 0 { rows++; over += $5 * ($2 ~ /Clang/ ? 8 : $3 ~ /Fortran/ ? 2 : 1.5) > $4 + 0 } END { exit rows != 5 || over }' <<<"$output"
}

@test "a launch takes nothing from the heap" {
  local program
  for program in acc-launch-allocates-nothing.gcc omp-launch-allocates-nothing.{gcc,clang}; do
    "$FERRY" run --device host -- "$PROGRAMS/$program"
  done
  use_virtual_gpu_as_cuda
  for program in acc-launch-allocates-nothing.gcc-ptx omp-launch-allocates-nothing.{gcc-ptx,clang-cuda12}; do
    needs "$PROGRAMS/$program"
    "$FERRY" run --device cuda -- "$PROGRAMS/$program"
  done
}

# record_launches FLAVOUR
record_launches() {
  use_made_up_clock
  needs "$PROGRAMS/omp-open-and-fixed-shapes.$1"
  FERRY_VIRTUAL_LAUNCHES=record "$FERRY" run --device cuda -- "$PROGRAMS/omp-open-and-fixed-shapes.$1"
}

# grids KERNEL: those that it was launched with, without repeats in a row.
grids() { awk -v kernel="$1" '$1 ~ kernel { print $3 }' record | uniq | xargs; }

@test "an open number of teams is found by timing, and a clause always wins" {
  FERRY_TUNE=on CLOCKED_BEST_GRID=2 record_launches gcc-ptx
  [[ $(grids open_teams) == "8 "*" 2" && $(grids fixed_teams) == 5 ]]
  FERRY_TUNE=on CLOCKED_BEST_GRID=8192 record_launches clang-cuda12
  [[ $(grids open_teams) == "3200 "*" 8192" && $(grids fixed_teams) == 5 ]]
  FERRY_TUNE=" Off" CLOCKED_BEST_GRID=2 record_launches gcc-ptx
  [[ $(grids open_teams) == 8 ]]
}

@test "an open number of gangs is found by timing, also for queued kernels" {
  use_made_up_clock
  needs "$PROGRAMS/acc-workloads.gcc-ptx"
  FERRY_TUNE=on FERRY_VIRTUAL_LAUNCHES=record CLOCKED_BEST_GRID=32 WORKLOADS_SHRINK=32 WORKLOADS_RUNS=12 \
    "$FERRY" run --device cuda -- "$PROGRAMS/acc-workloads.gcc-ptx" launch_queued
  [[ $(grids launch_queued) == "128 "*" 32" ]]
}

@test "independent nowait kernels from GCC have soft stacks of their own" {
  # If the pool had to grow, Ferry would first ask whether the earlier kernel has ended.
  FERRY_MEMORY_RESERVE=64M record_launches gcc-ptx
  (($(awk '$1 ~ /queued/ { print $10 }' record | sort -u | wc -l) == 2))
}

links() {
  FERRY_VIRTUAL_CALLS=calls "$FERRY" run --device cuda -- "$PROGRAMS/acc-start-up.gcc-ptx" || return
  grep -c cuLinkComplete calls || true
}

@test "PTX is linked once for each image and GPU" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/acc-start-up.gcc-ptx"
  export XDG_CACHE_HOME="$PWD/my cache"
  [[ $(FERRY_KERNEL_CACHE=off links) == 1 && ! -e "my cache" ]]
  [[ $(links) == 1 && $(links) == 0 && $(FERRY_VIRTUAL_ARCH=sm_86 links) == 1 ]]
  truncate --size=-1 "my cache"/ferry/*.cubin
  [[ $(links) == 1 && $(links) == 0 ]]
  touch file
  [[ $(XDG_CACHE_HOME=$PWD/file links) == 1 ]]
}

@test "the benchmark command prints its table and draws its chart" {
  export LD_LIBRARY_PATH=$LLVM_LIB_DIR
  ROUNDS=1 WORKLOADS_SHRINK=1000 CHART=chart.svg run -0 "$SOURCE_DIR/benchmarks/run" host
  (($(grep -cE '^\| .[a-z0-9_]+. \| [0-9.]+ \| [0-9.]+ \|' <<<"$output") == 14))
  (($(grep -c '<g id="bar-' chart.svg) == 14))
  FERRY=false ROUNDS=1 WORKLOADS_SHRINK=1000 run -1 "$SOURCE_DIR/benchmarks/run" host
}

@test "the benchmark of the virtual GPU has a ratio for each build, and the start-up" {
  needs "$PROGRAMS/omp-large-loop.clang-cuda12"
  needs_cuda_plugin
  ROUNDS=1 WORKLOADS_SHRINK=64 run -0 "$SOURCE_DIR/benchmarks/run" virtual
  (($(grep -cE '^\| (GCC Open(ACC|MP)|Clang)( \| [0-9]+\.[0-9]+){3} \|' <<<"$output") == 3))
  [[ ${lines[-1]} =~ starts\ and\ ends\ in\ [0-9.]*[1-9] ]]
}

@test "the benchmark of a profile has a cost for each build" {
  ROUNDS=2 WORKLOADS_SHRINK=1000 run -0 "$SOURCE_DIR/benchmarks/run" profile
  (($(grep -cE '^\| (Clang|GCC OpenACC) \| [0-9.]+ \| -?[0-9.]+% \| ±[0-9.]+ \|$' <<<"$output") == 2))
}

@test "a wrong result fails the benchmark with Python and without" {
  printf '%s\n' '# host device' 'Clang stock halo   2.0 ok' 'Clang ferry halo   1.0 ok' >samples
  export ROUNDS=0 SAMPLES=samples
  PYTHON=false run -0 "$SOURCE_DIR/benchmarks/run" host
  [[ $output == *"The samples are in samples." ]]
  echo 'Clang ferry halo 0.1 WRONG' >>samples
  PYTHON=false run -1 "$SOURCE_DIR/benchmarks/run" host
  run -1 "$SOURCE_DIR/benchmarks/run" host
  [[ $output == *"| 2.00 | 1.00 | 2.00 |"* && ${lines[-1]} == "benchmarks: failed: Clang ferry halo 0.1 WRONG" ]]
  PYTHON=false SAMPLES='' run -1 "$SOURCE_DIR/benchmarks/run" host
  [[ $output == *"need Python 3.8"* ]]
}

@test "a trace is drawn with a row for each track" {
  run -0 --separate-stderr "$SOURCE_DIR/scripts/draw-trace" "$BATS_TEST_DIRNAME/version-0.1/trace.1.json" 0 2
  [[ $output == *"main thread</text>"* && $output == *", mapped</text>"* && $output == *"fill: #7fc494"* ]]
  run -2 "$SOURCE_DIR/scripts/draw-trace" "$BATS_TEST_FILENAME" 0 2
  [[ $output == *"is not a trace" ]]
}
