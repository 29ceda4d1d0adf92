#!/usr/bin/env bats
# Which device a program gets. It never falls back to the host without a word.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

# runs_on DEVICE [OPTION]... -- PROGRAM
runs_on() {
  local device=$1
  shift
  run -0 --separate-stderr "$FERRY" run --log=summary "$@" halo
  [[ $stderr == "ferry: $device: "* ]]
}

@test "without a GPU the host device is the default, and asking for CUDA is an error" {
  export LD_LIBRARY_PATH=$VIRTUAL_GPU FERRY_VIRTUAL_DEVICES=0
  runs_on host:0 -- "$PROGRAMS/acc-workloads.gcc-ptx"
  local program
  for program in acc-workloads.gcc-ptx omp-workloads.gcc omp-workloads.clang; do
    fails_with "the device 'cuda' is not available" "$FERRY" run --device cuda -- "$PROGRAMS/$program"
  done
  ACC_DEVICE_TYPE=nvidia fails_with "the device 'cuda' is not available" \
    "$FERRY" run -- "$PROGRAMS/acc-workloads.gcc-ptx"
}

@test "a GPU is the default only for a program that has code for it" {
  use_virtual_gpu_as_cuda
  runs_on cuda:0 -- "$PROGRAMS/acc-workloads.gcc-ptx"
  runs_on host:0 -- "$PROGRAMS/acc-workloads.gcc"
  runs_on host:0 -- "$PROGRAMS/omp-workloads.clang"
  runs_on host:0 --device host -- "$PROGRAMS/omp-workloads.gcc-ptx"
}

@test "a constructor that maps data before GCC has registered its PTX still gets the GPU" {
  use_virtual_gpu_as_cuda
  run -0 "$FERRY" run --log=summary -- "$PROGRAMS/acc-constructor-maps-data.gcc-ptx"
  [[ $output == "ferry: cuda:0: 1 launches"* ]]
}

@test "a GPU is chosen by number or by rank" {
  use_virtual_gpu_as_cuda
  export FERRY_VIRTUAL_DEVICES=3
  runs_on cuda:2 --device CUDA:2 -- "$PROGRAMS/omp-workloads.gcc-ptx"
  SLURM_LOCALID=4 runs_on cuda:1 --device cuda:rank -- "$PROGRAMS/acc-workloads.gcc-ptx"
  ACC_DEVICE_NUM=1 runs_on cuda:1 -- "$PROGRAMS/acc-workloads.gcc-ptx"
  OMP_DEFAULT_DEVICE=2 runs_on cuda:2 -- "$PROGRAMS/omp-workloads.gcc-ptx"
  fails_with "'cuda:3' is not available: the highest number is 2" \
    "$FERRY" run --device cuda:3 -- "$PROGRAMS/acc-workloads.gcc-ptx"
}

@test "a driver that is there but broken is an error" {
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_INIT_ERROR=803 fails_with "CUDA plugin does not work: cuInit.*803.*--device host" \
    "$FERRY" run -- "$PROGRAMS/acc-workloads.gcc-ptx"
}

@test "a program without code for the GPU is an error" {
  use_virtual_gpu_as_cuda
  fails_with "no code for cuda:0" "$FERRY" run --device cuda -- "$PROGRAMS/acc-workloads.gcc"
  fails_with "no code for cuda:0.*not for an NVIDIA GPU" \
    "$FERRY" run --device cuda -- "$PROGRAMS/omp-workloads.clang"
  FERRY_VIRTUAL_ARCH=sm_70 fails_with "no code for cuda:0 \(sm_70\): its PTX needs sm_80" \
    "$FERRY" run -- "$PROGRAMS/acc-workloads.gcc-ptx"
}

cubin_is_refused() {
  needs "$PROGRAMS/$1"
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_ARCH=sm_61 fails_with "no code for cuda:0 \(sm_61\): its image is for $GPU_ARCH" "$FERRY" run -- "$PROGRAMS/$1"
  fails_with "no code for host:0.*is for an NVIDIA GPU" "$FERRY" run --device host -- "$PROGRAMS/$1"
}

@test "a CUDA 12 cubin for another device is an error" { cubin_is_refused omp-workloads.clang-cuda12; }
@test "a CUDA 13 cubin for another device is an error" { cubin_is_refused omp-workloads.clang-cuda13; }

@test "the standard variables can ask for the plain host" {
  local program
  export ACC_DEVICE_TYPE=Host OMP_TARGET_OFFLOAD=disabled
  for program in acc-workloads.gcc omp-workloads.gcc omp-workloads.clang; do
    # Only a device with memory of its own passes `halo`.
    WORKLOADS_SHRINK=64 run -1 --separate-stderr "$FERRY" run --log -- "$PROGRAMS/$program" reduce halo
    [[ ${lines[0]} == reduce*ok && ${lines[1]} == halo*WRONG && -z $stderr ]]
  done
}
