#!/usr/bin/env bats
# The device `virtual` in the commands, and `ferry cc` for GPUs.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

sources=$SOURCE_DIR/testsuite/cuda-path
program=$PROGRAMS/omp-link-variable-beside-others.gcc-ptx

needs_ptxas() {
  PATH=$PATH:$SOURCE_DIR/.deps/cuda/bin
  command -v ptxas || skip "needs ptxas"
}

@test "it is chosen by name, number or rank, and never by default" {
  needs "$program"
  export FERRY_LOG=summary
  run -0 "$FERRY" run --device ' Virtual' -- "$program"
  [[ $output == "ferry: virtual:0: 1 launches, "* ]]
  run -0 "$FERRY" run --device virtual:2 -- "$program"
  [[ $output == "ferry: virtual:2: "* ]]
  FERRY_VIRTUAL_DEVICES=2 SLURM_LOCALID=3 run -0 "$FERRY" run --device virtual:rank -- "$program"
  [[ $output == "ferry: virtual:1: "* ]]
  run -0 "$FERRY" run -- "$program"
  [[ $output == "ferry: "* && $output != *virtual* ]]
}

@test "mistakes are named" {
  needs "$program"
  FERRY_VIRTUAL_DEVICES=1 fails_with "'virtual:1' is not available.*FERRY_VIRTUAL_DEVICES" \
    "$FERRY" run --device virtual:1 -- "$program"
  FERRY_VIRTUAL_DEVICES=0 fails_with "'virtual' is not available: it found no device" \
    "$FERRY" run --device virtual -- "$program"
  fails_with "needs --device virtual.*ferry cc --check" "$FERRY" run --check --device host -- "$program"
  FERRY_VIRTUAL_MEMORI=1G run -0 "$FERRY" run -- true
  [[ $output == *FERRY_VIRTUAL_MEMORI*FERRY_VIRTUAL_MEMORY* ]]
}

@test "the program's own CUDA calls find the same driver" {
  LD_LIBRARY_PATH=/elsewhere run -0 "$FERRY" run --device virtual -- printenv LD_LIBRARY_PATH
  [[ ${output%%:*} -ef $VIRTUAL_GPU && $output == *:/elsewhere ]]
}

@test "ferry info lists it" {
  run -0 "$FERRY" info
  [[ $output == *"virtual:0  Ferry virtual GPU, "*"virtual  ready"* ]]
}

@test "it runs code for a newer GPU than itself" {
  needs "$program"
  FERRY_VIRTUAL_ARCH=sm_70 "$FERRY" run --device virtual -- "$program"
}

@test "ferry cc keeps Clang's PTX, without a warning from any step" {
  needs_ptxas
  local cc=("$FERRY" cc --device virtual "$CLANG" -Wno-unknown-cuda-version "-I$SOURCE_DIR/testsuite/programs")
  run -0 "${cc[@]}" -O2 -c "$sources/clang-rpc-client.c" -o part.o
  [[ -z $output ]]
  run -0 "${cc[@]}" part.o -o kept
  [[ -z $output ]]
  "$FERRY" inspect --json kept | jq --exit-status '.images[0].lacks_ptx == false'
  FERRY_DEVICE=virtual ./kept
  run -0 "${cc[@]}" -O0 -g -c "$sources/clang-rpc-client.c" -o part.o
  [[ -z $output ]]
}

@test "a cubin without its PTX is explained, by inspect and at the launch" {
  needs_ptxas
  "$CLANG" -w -O2 -fopenmp --offload-arch=sm_80 "--libomptarget-nvptx-bc-path=$LLVM_LIB_DIR" \
    "$SOURCE_DIR/examples/dot.c" -o bare
  run -0 "$FERRY" inspect bare
  [[ $output == *"virtual:0  cannot run it: its cubin holds no PTX"*-lineinfo* ]]
  fails_with "holds no PTX.*ferry cc --device virtual" "$FERRY" run --device virtual -- ./bare
}

@test "ferry cc starts the driver only for what the command leaves open" {
  use_virtual_gpu_as_cuda
  export FERRY_VIRTUAL_CALLS=calls FERRY_VIRTUAL_ARCH=sm_75
  "$FERRY" cc --show --device cuda "$CLANG" --offload-arch=sm_80 a.c
  "$FERRY" cc --show --device cuda "$GCC" -foffload-options=nvptx-none=-misa=sm_80 a.c
  [[ ! -e calls ]]
  run -0 "$FERRY" cc --show --device cuda "$CLANG" a.c
  [[ $output == *--offload-arch=sm_75* ]]
  grep cuInit calls
}
