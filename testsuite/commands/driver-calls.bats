#!/usr/bin/env bats
# What the CUDA plugin asks of the driver. None of this is a result from a real GPU.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

# calls FILE PATTERN: how many calls went to the driver functions that match.
calls() { awk -v pattern="$2" '$1 ~ pattern { sum += $2 } END { print sum + 0 }' "$1"; }

# count_calls FILE RUNS PROGRAM [WORKLOAD]
count_calls() {
  FERRY_VIRTUAL_CALLS=$1 WORKLOADS_RUNS=$2 WORKLOADS_SHRINK=32 \
    "$FERRY" run --device cuda -- "$PROGRAMS/$3" "${@:4}"
}

is_steady() {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/$1"
  local workload
  for workload in $(count_calls all 1 "$1" | awk '$3 == "ok" { print $1 }'); do
    count_calls short 1 "$1" "$workload"
    count_calls long 5 "$1" "$workload"
    (($(calls short 'Alloc|Free') > 0))
    (($(calls long 'Alloc|Free|Create|Load') == $(calls short 'Alloc|Free|Create|Load')))
    (($(calls long 'Callback|HostFunc') == 0))
    touch "checked-$workload"
  done
  (($(find . -name 'checked-*' | wc -l) == 11))
}

@test "GCC OpenACC: no driver allocation in the steady state" { is_steady acc-workloads.gcc-ptx; }
@test "GCC OpenMP: no driver allocation in the steady state" { only_in_the_long_suite && is_steady omp-workloads.gcc-ptx; }
@test "Clang: no driver allocation in the steady state" { is_steady omp-workloads.clang-cuda12; }

@test "a launch with its scalars and small arrays takes one upload" {
  use_virtual_gpu_as_cuda
  local program
  for program in acc-workloads.gcc-ptx omp-workloads.gcc-ptx; do
    count_calls counted 1 $program region_8k
    (($(calls counted Launch) == 30))
    # One more tells the image its device number.
    (($(calls counted HtoD) <= 31))
  done
}

@test "a queued upload of 32 MiB goes in eight pieces, from a pool that doubles" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/acc-workloads.gcc-ptx"
  only_in_the_long_suite
  FERRY_VIRTUAL_CALLS=counted WORKLOADS_RUNS=1 "$FERRY" run --device cuda -- "$PROGRAMS/acc-workloads.gcc-ptx" uploads_queued
  # Two runs of ten uploads, each with its kernel's arguments.
  (($(calls counted HtoD) <= 2 * 10 * (8 + 1) + 20))
  (($(calls counted HostAlloc) <= 8))
}

@test "a copy between two GPUs goes directly, unless data can be evicted" {
  use_virtual_gpu_as_cuda
  local program=$PROGRAMS/omp-copies-between-devices.gcc-ptx
  needs "$program"
  export FERRY_VIRTUAL_DEVICES=2 FERRY_VIRTUAL_CALLS=counted
  "$FERRY" run --device cuda -- "$program"
  [[ "$(calls counted MemcpyPeer) $(calls counted EnablePeerAccess) $(calls counted DtoH)" == "3 1 3" ]]
  "$FERRY" run --device cuda --oversubscribe -- "$program"
  (($(calls counted Peer) == 0))
}

launches_follow_the_abi() {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/$1"
  FERRY_VIRTUAL_LAUNCHES=record run -0 --separate-stderr "$FERRY" run -- "$PROGRAMS/$1"
  local values=$output none=ffffffffffffffff launches
  cat record
  mapfile -t launches <record
  [[ ${launches[0]} == *_plain_l*" grid 1 block "*"x1 shared 0 parameters $none $values 1234" ]]
  [[ ${launches[1]} == *_clauses_l*" grid 7 block 64x1 shared 0 parameters $none $values" ]]
  [[ ${launches[2]} == *_short_loop_l*" grid 32 block 32x1 shared 0 parameters $none $values" ]]
  [[ ${launches[3]} == *_long_loop_l*" grid 1024 block 128x1 shared 0 parameters "*" $values" ]]
  [[ ${launches[3]} != *$none* ]]
}

@test "a CUDA 12 cubin gets its parameters and shapes" { launches_follow_the_abi clang-launch-shapes.clang-cuda12; }
@test "a CUDA 13 cubin gets its parameters and shapes" { launches_follow_the_abi clang-launch-shapes.clang-cuda13; }
