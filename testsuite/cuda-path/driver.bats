#!/usr/bin/env bats
# What Ferry asks of the driver, and what it makes of the answers. All of it on the virtual GPU.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

sources=$SOURCE_DIR/testsuite/cuda-path
export FERRY_DEVICE=virtual

# built PROGRAM: its path, in $program.
built() {
  program=$PROGRAMS/$1
  needs "$program"
}

# build_for_clang OUTPUT SOURCE [FLAG]...
build_for_clang() {
  PATH=$PATH:$SOURCE_DIR/.deps/cuda/bin
  command -v ptxas || skip "needs ptxas"
  "$FERRY" cc "$CLANG" -w -O2 "-I$SOURCE_DIR/testsuite/programs" "$sources/$2" "${@:3}" -o "$1"
}

# The tests of one file share it.
build_narrow_reduction() {
  built omp-link-variable-beside-others.gcc-ptx
  program=$BATS_FILE_TMPDIR/narrow
  [[ -e $program ]] || "$FERRY" cc "$GCC" -O2 -g -fopenmp "-I$SOURCE_DIR/testsuite/programs" \
    "$sources/omp-narrow-reduction.c" -o "$program"
}

@test "destructors use the device at exit, whoever started the driver, and after a fork" {
  local flavour first expected
  for flavour in gcc-ptx clang-cuda12; do
    built omp-device-works-at-exit.$flavour
    expected="static destructor"
    [[ $flavour == gcc-ptx ]] || expected+=$'\n'"device destructor after 2 launches"
    for first in ferry cuda; do
      rm -f calls
      FERRY_VIRTUAL_CALLS=calls run -0 "$FERRY" run -- "$program" $first
      [[ $output == "$expected" ]]
      # The driver's own handler writes this, so it still runs.
      grep -x 'cuLaunchKernel [23]' calls
    done
    run -0 "$FERRY" run -- "$program" fork
    [[ $output == "$expected"$'\n'"$expected" ]]
  done
}

@test "a module that brings Ferry along has its device destructors run while the driver lasts" {
  cat >module.cpp <<END
#include <cstdio>
#pragma omp declare target
struct Witness {
  ~Witness() { if (value == 1) printf("device destructor\n"); }
  int value = 0;
} witness, idle;
#pragma omp end declare target
extern "C" void work() {
#pragma omp target
  witness.value = 1;
}
END
  sources=$PWD build_for_clang module.so module.cpp -shared -fPIC -lstdc++
  "$GCC" -x c - -ldl -o loader <<END
#include <dlfcn.h>
int main(void) { ((void (*)(void))dlsym(dlopen("./module.so", RTLD_NOW), "work"))(); }
END
  run -0 ./loader
  [[ $output == "device destructor" ]]
}

@test "an image of GCC 15's has its constructors and destructors run, once" {
  built acc-image-with-constructors.gcc
  local model
  for model in openacc openmp; do
    run -0 "$FERRY" run -- "$program" $model
    [[ $output == $'value 42\nbye' ]]
  done
}

@test "link variables that only symbols tell apart are refused without them" {
  built omp-link-variable-beside-others.gcc-ptx
  strip "$program" -o stripped
  fails_with "cannot tell which variable.*do not strip" "$FERRY" run -- ./stripped
}

@test "an image with LLVM's C library is refused" {
  build_for_clang with-library clang-rpc-client.c -DC_LIBRARY
  fails_with "uses LLVM's C library for GPUs" ./with-library
}

@test "dynamic shared memory comes from the clause or the environment, up to the device's limit" {
  built clang-dynamic-shared-memory.clang-cuda12
  "$FERRY" run -- "$program" 200000 200000
  LIBOMPTARGET_SHARED_MEMORY_SIZE=' 64k' "$FERRY" run -- "$program" 16 65536
  fails_with "a kernel failed" "$FERRY" run -- "$program" 16 65536
  fails_with "asks for 300000 bytes of dynamic shared memory" "$FERRY" run -- "$program" 300000 4
}

@test "GOMP_NVPTX_LOWLAT_POOL sets the size of a team's heap" {
  built omp-teams-have-a-low-latency-heap.gcc14-ptx
  run -1 "$FERRY" run -- "$program" 60000
  [[ $output == "teams that got memory: got 0, wanted 3" ]]
  GOMP_NVPTX_LOWLAT_POOL=64K "$FERRY" run -- "$program" 60000
  GOMP_NVPTX_LOWLAT_POOL=0 run -1 "$FERRY" run -- "$program" 100
  [[ $output == "teams that got memory: got 0, wanted 3" ]]
}

@test "libgomp's settings reach the driver, and each level of its compiler has its own cached code" {
  built omp-link-variable-beside-others.gcc-ptx
  export FERRY_PLUGIN_PATH=$BUILD_DIR/testsuite/cuda-path/spy XDG_CACHE_HOME=$PWD
  GOMP_NVPTX_NATIVE_GPU_THREAD_STACK_SIZE=16384 LIBOMPTARGET_STACK_SIZE=4K run -0 "$FERRY" run -- "$program"
  [[ $output == "stack 16384" ]]
  local level
  for level in 0 3; do
    GOMP_NVPTX_JIT=-O$level run -0 "$FERRY" run -- "$program"
    [[ $output == "level $level" ]]
  done
  GOMP_NVPTX_JIT=-O0 run -0 "$FERRY" run -- "$program"
  [[ -z $output ]]
}

@test "no driver call fails in a good run" {
  local name
  for name in {acc,omp}-workloads.gcc-ptx omp-workloads.clang-cuda12; do
    built "$name"
    # Before a large copy, Ferry asks whether the memory is pinned.
    FERRY_VIRTUAL_CALLS=$name WORKLOADS_RUNS=1 "$FERRY" run -- "$program" region_8m
  done
  grep cuPointerGetAttributes ./*
  run -1 grep -h :failed ./*
}

@test "a reduction of a short links through ferry cc" {
  build_narrow_reduction
  "$program"
}

@test "a kernel's fault is not blamed on the call that learns of it" {
  build_narrow_reduction
  fails_with "omp target: a kernel failed on virtual:0: .*omp-narrow-reduction.c:[0-9]+.*\(CUDA error 700\)" \
    "$program" stray
  [[ $stderr != *"could not"* ]]
}

@test "memory that GCC's stacks need is not blamed on a variable" {
  build_narrow_reduction
  FERRY_MEMORY_LIMIT=1M fails_with "above all for the stacks of GCC's OpenMP threads.*try: fewer threads" "$program"
  FERRY_MEMORY_LIMIT=1M FERRY_OVERSUBSCRIBE=on FERRY_VIRTUAL_PAGE=64K \
    fails_with "with 1 MiB for the stacks of GCC's OpenMP threads" "$program"
}
