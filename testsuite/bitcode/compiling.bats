#!/usr/bin/env bats
# Building and compiling bitcode images, and what can be missing for that.
# shellcheck disable=SC2154,SC2030,SC2031
load common

without_toolkit=(--cuda-path=/nonexistent -fuse-ld=lld)

# build_bare COMPILER OUTPUT [FLAG]...: from C on the standard input, with neither Ferry nor a library.
build_bare() {
  cat >"$2.c"
  "$1" -O2 -fopenmp -fopenmp-target-jit -nogpulib "${without_toolkit[@]}" "-L$LLVM_LIB_DIR" "$2.c" -lm -o "$2" "${@:3}"
}

empty_region() { printf 'int main(void) {\n#pragma omp target\n;\n}\n'; }

@test "the workloads pass, and a second run compiles nothing" {
  count_starts
  local pass compiled=("ferry: virtual:0: compiled bitcode for $GPU_ARCH" "")
  for pass in 0 1; do
    WORKLOADS_SHRINK=64 WORKLOADS_RUNS=1 run -0 --separate-stderr "$FERRY" run --log=launches -- \
      "$PROGRAMS/omp-workloads.clang-bitcode"
    [[ $(grep -c ' ok$' <<<"$output") == 11 && $stderr == *"virtual:0: 618 launches"* ]]
    [[ $(grep -o '.*compiled bitcode for [^ ]*' <<<"$stderr") == "${compiled[pass]}" && $(starts) == 1 ]]
  done
}

@test "one binary serves GPUs that are older and newer than it was built for" {
  use_virtual_gpu_as_cuda
  local gpu target
  while read -r gpu target; do
    rm -f cache/ferry/*
    FERRY_VIRTUAL_ARCH=$gpu "$FERRY" run --device cuda -- "$PROGRAMS/clang-constructors.clang-bitcode"
    cached_ptx >"$gpu.ptx"
    grep -xE "\.target $target" "$gpu.ptx"
    [[ -z $TOOLKIT || $gpu == sm_130 ]] || "$TOOLKIT/bin/ptxas" --compile-only "-arch=$gpu" "$gpu.ptx" -o /dev/null
  done <<END
sm_60 sm_60
sm_89 sm_89
sm_130 sm_(90|12.)
END
}

@test "each GPU and level of optimisation has its own cached code" {
  count_starts
  for _ in 1 2; do
    "$FERRY" run -- "$small"
    FERRY_VIRTUAL_ARCH=sm_75 "$FERRY" run -- "$small"
    LIBOMPTARGET_JIT_OPT_LEVEL=0 "$FERRY" run -- "$small"
    [[ $(starts) == 3 ]]
  done
}

@test "of several images a GPU gets the nearest" {
  build_bare "$CLANG" two --offload-arch=sm_70 --offload-arch=sm_80 <<END
int main(void) {
  int built_for = 0;
#pragma omp target map(built_for)
  {
#ifdef __CUDA_ARCH__
    built_for = __CUDA_ARCH__;
#else
    built_for = 0;
#endif
  }
  return built_for / 10;
}
END
  FERRY_VIRTUAL_ARCH=sm_60 run -70 "$FERRY" run -- ./two
  FERRY_VIRTUAL_ARCH=sm_75 run -70 "$FERRY" run -- ./two
  FERRY_VIRTUAL_ARCH=sm_90 run -80 "$FERRY" run -- ./two
}

@test "ferry cc needs no CUDA toolkit, warns of nothing, and leaves no library to find" {
  cat >main.c <<END
int twice(int* place);
#pragma omp declare target(twice)
int main(int count, char** arguments) {
  int value = 21;
#pragma omp target map(value)
  value = twice(count > 1 ? 0 : &value);
  return value != 42;
}
END
  printf '#pragma omp declare target\nint twice(int* place) {\n  return "\\2"[*place / 22] * *place;\n}\n#pragma omp end declare target\n' >twice.c
  export FERRY_BITCODE_PATH=/nonexistent
  local level cc=("$FERRY" cc --device virtual "$CLANG" --cuda-path=/nonexistent -Werror)
  for level in "-O0 -g" -O1; do
    # shellcheck disable=SC2086
    run -0 "${cc[@]}" $level -c main.c twice.c
    [[ -z $output ]]
    # shellcheck disable=SC2086
    run -0 "${cc[@]}" $level main.o twice.o -o program
    [[ -z $output ]]
    FERRY_LOG=summary run -0 ./program
    [[ $output == "ferry: virtual:0: 1 launches"* ]]
    [[ $level == -O0* ]] || continue
    cached_ptx >debug.ptx
    [[ -z $TOOLKIT ]] || "$TOOLKIT/bin/ptxas" --compile-only "-arch=$GPU_ARCH" debug.ptx -o /dev/null
    fails_with "a kernel failed on virtual:0: .*twice.c:3" ./program stray
  done
}

@test "with a toolkit, ferry cc makes bitcode only when it is asked to" {
  needs "$TOOLKIT/bin/ptxas"
  local cc=("$FERRY" cc --show --device cuda "$CLANG" "--cuda-path=$TOOLKIT" a.c)
  [[ $("${cc[@]}") != *target-jit* ]]
  run -0 "${cc[@]}" -fopenmp-target-jit
  [[ $output == *--offload-arch=sm_70* && $output != *-nogpulib* && $output != *ptxas* ]]
}

@test "libdevice is linked if there is a toolkit, and otherwise named" {
  build_bare "$CLANG" sine --offload-arch=sm_80 <<END
#include <math.h>
int main(int count, char** arguments) {
  double value = count;
#pragma omp target map(value)
  value = sin(value) + sqrt(value);
  return fabs(value - sin(count) - 1) > 1e-15;
}
END
  fails_with "calls 'sin', which needs .*libdevice.10.bc in '/nonexistent/nvvm/libdevice'.*CUDA_HOME" "$FERRY" run -- ./sine
  run -0 "$FERRY" inspect sine
  [[ $output == *"virtual:0  cannot run it: the program's GPU code calls 'sin'"* ]]
  needs "$TOOLKIT/nvvm/libdevice"
  CUDA_HOME=$TOOLKIT "$FERRY" run -- ./sine
}

@test "OpenMP's library must be that of the image's LLVM" {
  mkdir libraries
  export FERRY_BITCODE_PATH=$PWD/libraries
  fails_with "needs LLVM 19's OpenMP library for GPUs.*/libraries'.*libomp-19-dev" "$FERRY" run -- "$small"
  if [[ -x $CLANG22 ]]; then
    "$CLANG22" -c -emit-llvm -x c /dev/null -o libraries/libomptarget-nvptx.bc
    fails_with "needs LLVM 19's OpenMP library" "$FERRY" run -- "$small"
  fi
  ln -s "$LLVM_LIB_DIR/libomptarget-nvptx-sm_70.bc" libraries
  "$FERRY" run -- "$small"
}

@test "a function that the GPU lacks is named" {
  build_bare "$CLANG" lacking --offload-arch=sm_80 <<END
#include <unistd.h>
int main(void) {
#pragma omp target
  getpid();
}
END
  fails_with "uses 'getpid', which nothing defines for the GPU" "$FERRY" run -- ./lacking
}

@test "bitcode from a newer LLVM is an error that says so" {
  needs "$CLANG22"
  ((LLVM_VERSION < 22)) || skip "needs a Ferry that was built with an older LLVM"
  empty_region | build_bare "$CLANG22" newer --offload-arch=sm_80 --cuda-feature=+ptx78 \
    -Xoffload-linker --plugin-opt=-mattr=+ptx78
  local words="LLVM 22 is newer than the LLVM $LLVM_VERSION that this Ferry was built with"
  fails_with "its image is bitcode, but $words" "$FERRY" run -- ./newer
  [[ $("$FERRY" inspect newer) == *"written by LLVM22."*"virtual:0  cannot run it: "*"$words"* ]]
  run -0 "$FERRY" cc --show "$CLANG22" --cuda-path=/nonexistent a.c
  [[ $output == "ferry: warning: "*"finds no CUDA toolkit"*"$words"* ]]
}

@test "an installed tree compiles bitcode after a move, and without its helper says why not" {
  cmake --install "$BUILD_DIR" --prefix installed
  mv installed "moved tree"
  FERRY="moved tree/bin/ferry"
  "$FERRY" run -- "$small"
  "$FERRY" info --json | jq --exit-status ".bitcode_compilers | map(.llvm) == [$LLVM_VERSION]"
  rm "moved tree/$LIB_DIR/ferry/${helper##*/}"
  fails_with "its image is bitcode, but this Ferry was built without LLVM" "$FERRY" run -- "$small"
  [[ $("$FERRY" inspect "$small") == *"virtual:0  cannot run it: "*"built without LLVM"* ]]
  [[ $("$FERRY" info) == *"none: this Ferry was built without LLVM"* ]]
}

@test "the host device runs no bitcode" {
  fails_with "its image is for an NVIDIA GPU.*--device virtual" "$FERRY" run --device host -- "$small"
  empty_region | build_bare "$CLANG" x86 -fopenmp-targets=x86_64-pc-linux-gnu
  fails_with "bitcode for 'x86_64-pc-linux-gnu'.*leave -fopenmp-target-jit out" "$FERRY" run --device host -- ./x86
}

@test "damaged bitcode is an error" {
  local start offset
  start=$(LC_ALL=C grep --text --byte-offset --only-matching $'BC\xc0\xde' "$small" | head -1 | cut -d: -f1)
  for offset in 8 36 1500; do
    cp "$small" damaged
    printf '\xff%.0s' {1..200} | dd of=damaged bs=1 seek=$((start + offset)) conv=notrunc status=none
    fails_with "its bitcode is damaged|could not compile the program's bitcode for sm_" "$FERRY" run -- ./damaged
  done
}

@test "ferry inspect lists it, and fills the cache" {
  count_starts
  "$FERRY" inspect --json "$small" | tee /dev/stderr | jq --exit-status '
    (.images | map([.kind, .architecture, .producer[:7], .lacks_ptx])) == [["bitcode", "sm_80", "LLVM19.", false]] and
    (.kernels | length) == 1 and (.devices | map({(.id): .can_run}) | add | .["virtual:0"] and (.["host:0"] | not))'
  rm starts
  "$FERRY" run -- "$small"
  [[ ! -e starts ]]
}
