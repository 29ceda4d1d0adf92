#!/usr/bin/env bats
# Building with Flang, and what Ferry says of its programs.
# shellcheck disable=SC2154
load ../commands/helpers

sources=$SOURCE_DIR/testsuite/flang
export FERRY_DEVICE=host
flang() { "$FERRY" cc "$FLANG" "$@"; }
at() { line_of "$1" mistakes.f90; }

@test "errors and profiles give Fortran's lines and names" {
  local level mark
  cp "$sources/mistakes.f90" .
  for level in -O0 -O2; do
    flang -g $level mistakes.f90 -o mistakes
    fails_with "^ferry: error: $(at second) in map_all: omp target: 'rho' .* is only partly present on host:0
ferry:   it overlaps the mapping of 'rho\(1:32\)' .*\(256 bytes\), mapped at $(at first) in MISTAKES" ./mistakes partly
    fails_with "^ferry: error: $(at absent) in need: omp target: 'rho\(40:50\)' .* is not present" ./mistakes absent
    fails_with "^ferry: error: $(at store) in fault: fault in a kernel: Segmentation fault at the address 0x10
ferry:   .* launched at $(at launch) in fault$" ./mistakes fault
    run -0 ./mistakes dump
    [[ $output == *"2 mappings"*"'rho(1:32)' "*"(256 bytes), mapped at $(at first)"* ]]
    run -0 "$FERRY" run --profile -- ./mistakes
    for mark in first update plain region last; do [[ $output == *" $(at $mark) in MISTAKES (omp target"* ]]; done
    for mark in deferred later; do [[ $output == *" $(at $mark) in defer (omp target"* ]]; done
  done
}

@test "ferry cc has loops inlined, and a program that is only linked with Ferry calls them" {
  local name
  run -0 grep -ac ferry_flang_begin_loop "$PROGRAMS/omp-worksharing.flang"
  run -1 grep -ac _static_loop_ "$PROGRAMS/omp-worksharing.flang"
  for name in omp-teams-and-threads omp-worksharing; do
    "$FLANG" -fopenmp -fopenmp-version=52 -fopenmp-targets=x86_64-pc-linux-gnu "$sources/$name.f90" -o plain \
      "-L$BUILD_DIR/$LIB_DIR"{/ferry/stubs,} "-L$LLVM_LIB_DIR" "-Wl,-rpath,$BUILD_DIR/$LIB_DIR" -lferry
    run -0 grep -ac _static_loop_ plain
    OMP_NUM_THREADS=4 KMP_BLOCKTIME=0 FERRY_LOG=summary run -0 ./plain
    [[ $output == "ferry: host:0: "[1-9]* ]]
  done
}

@test "objects of Flang and Clang share an image" {
  flang -O2 -c "$sources/mixed-main.f90"
  "$FERRY" cc --device host "$CLANG22" "-I$BUILD_DIR/testsuite/omp19" -O2 -c "$sources/mixed-library.c"
  flang mixed-main.o mixed-library.o -o mixed
  FERRY_LOG=summary run -0 ./mixed
  [[ $output == "ferry: host:0: 4 launches, "* && $(ldd ./mixed) != *omptarget* ]]
}

@test "a library whose imports are read-only keeps its deferred descriptors" {
  sed 's/^program .*/subroutine run() bind(c)/; s/^end program/end subroutine/' \
    "$SOURCE_DIR/testsuite/programs/omp-nowait-outlives-descriptors.f90" >library.f90
  flang -shared -fPIC -Wl,-z,now,-z,relro -Xoffload-linker -znow library.f90 -o library.so
  echo 'void run(void); int main(void) { run(); }' >main.c
  "$GCC" main.c ./library.so -o main
  run -0 "$FERRY" run --device host --log=summary -- ./main
  [[ $output == "ferry: host:0: 2 launches, "* ]]
}

@test "what Flang cannot build is refused with the reason" {
  fails_with "--check needs .* which Flang lacks" "$FERRY" cc --check "$FLANG" a.f90
  mkdir -p llvm/lib/clang/{19,22}
  cat >some-flang <<END
#!/bin/sh
if [ "\$1" = --version ]; then echo "flang version \$VERSION"; else echo "$PWD/llvm/lib/clang/\$VERSION"; fi
END
  chmod +x some-flang
  VERSION=19 fails_with "needs Flang 22" "$FERRY" cc --device host ./some-flang a.f90
  VERSION=22 fails_with "cannot build for a GPU: .*libompdevice.a" "$FERRY" cc --device virtual ./some-flang a.f90
  mkdir llvm/lib/nvptx64-nvidia-cuda
  touch llvm/lib/nvptx64-nvidia-cuda/libompdevice.a
  VERSION=22 run -0 "$FERRY" cc --show --device virtual ./some-flang a.f90
  [[ $output == *" --offload-arch=sm_"* ]]
}
