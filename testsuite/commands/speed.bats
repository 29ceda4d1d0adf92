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
  use_virtual_gpu_as_cuda
  calls_at_most acc-workloads.gcc-ptx launch:3 launch_queued:2 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
  calls_at_most acc-descriptors.gcc-ptx descriptors:2
  calls_at_most omp-workloads.gcc-ptx launch:3 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
  calls_at_most omp-workloads.clang-cuda12 launch:2 reduce:4 region_8k:4 scratch:0 halo:4 deep_copy:2
}

@test "a large region takes fewer driver calls than the 23 of libomptarget" {
  use_virtual_gpu_as_cuda
  calls_at_most omp-workloads.clang-cuda12 region_8m:20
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
  record_launches gcc-ptx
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
  (($(grep -c '^<rect x' chart.svg) == 14))
  FERRY=false ROUNDS=1 WORKLOADS_SHRINK=1000 run -1 "$SOURCE_DIR/benchmarks/run" host
}

@test "the benchmark of the virtual GPU has a ratio for each build, and the start-up" {
  needs "$PROGRAMS/omp-large-loop.clang-cuda12"
  needs_cuda_plugin
  ROUNDS=1 WORKLOADS_SHRINK=64 run -0 "$SOURCE_DIR/benchmarks/run" virtual
  (($(grep -cE '^\| (GCC Open(ACC|MP)|Clang)( \| [0-9]+\.[0-9]+){3} \|' <<<"$output") == 3))
  [[ ${lines[-1]} =~ starts\ and\ ends\ in\ [0-9.]*[1-9] ]]
}

@test "the cost of observers is taken round by round, whatever the machine's speed does" {
  local time parts=(-f "$SOURCE_DIR/benchmarks/samples.awk" -f "$SOURCE_DIR/benchmarks/tables.awk")
  # The last round's lucky time would make the ratio of the least times a gain.
  for time in 300:309 100:103 200:210 400:404 200:50; do
    printf 'Clang %s halo %s ok\n' ferry "${time#*:}" stock "${time%:*}" control "${time%:*}"
  done >samples
  PART=observers run -0 awk "${parts[@]}" samples
  [[ ${lines[2]} == '| Clang | '?halo?' | 200.00 | 0.0% ± 0.0 | 3.0% ± 40.0 |  |' ]]
}
