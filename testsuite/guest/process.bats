#!/usr/bin/env bats
# A program under a debugger or a sanitizer, and the ways in which it ends.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016
load ../commands/helpers

one_region=$SOURCE_DIR/testsuite/guest/one-region.c

@test "gdb runs a Clang program on the host device, and stops in its kernel" {
  command -v gdb || skip "needs gdb"
  gdb -q -batch -ex run true | grep 'exited normally' || skip "gdb cannot trace here"
  build_as clang "$one_region" "-Wl,-rpath,$LLVM_LIB_DIR"
  run -0 timeout -s KILL 120 gdb -q -batch -iex 'set debuginfod enabled off' -ex 'set breakpoint pending on' \
    -ex 'break one-region.c:7' -ex run -ex 'info symbol $pc' -ex delete -ex continue \
    --args "$FERRY" run --device host -- ./clang </dev/null
  [[ $output == *"__omp_offloading"*" of /proc/"*"exited normally"* ]]
}

@test "GCC's AddressSanitizer starts, also from a script, and keeps its options and its eyes" {
  build_as omp "$one_region" -fsanitize=address
  ./omp || skip "AddressSanitizer does not work here"
  run -0 "$FERRY" run --device host --log=summary -- sh -c ./omp
  [[ $output == "ferry: host:0: 1 launches"* ]]
  ASAN_OPTIONS=exitcode=9 run -9 "$FERRY" run --device host -- ./omp beyond
  [[ $output == *heap-buffer-overflow* ]]
}

@test "a program that never reaches Ferry gets a warning if a device was named" {
  "$CLANG" -fopenmp "$one_region" "-Wl,-rpath,$LLVM_LIB_DIR,--no-as-needed" -o plain
  run -0 --separate-stderr "$FERRY" run --device host -- ./plain
  [[ $stderr == "ferry: warning: the device 'host' was asked for, but no construct or routine of 'plain'"*-fopenmp-targets ]]
  run -0 "$FERRY" run -- ./plain
  [[ -z $output ]]
}

@test "one that does reach it gets none, nor do the script and the commands around it" {
  build_as omp "$one_region"
  run -0 "$FERRY" run --device host -- bash -c './omp && ls omp'
  [[ $output == omp ]]
}

@test "an error ends a program in which only a library needs Ferry, so that glibc comes first" {
  "$FERRY" cc --device host "$GCC" -fopenmp -fPIC -shared -Dmain=start "$one_region" -o libregion.so
  echo 'int start(int, char**); int main(int n, char** words) { return start(n, words); }' >main.c
  "$GCC" main.c -L. -lregion "-Wl,-rpath,$PWD" -o main
  [[ $(ldd main) == *libc.so*libferry.so* ]]
  FERRY_LOG=summary run -0 ./main
  [[ $output == "ferry: host:0: 1 launches"* ]]
  FERRY_DEVICE=host:x fails_with FERRY_DEVICE ./main
}

# exits_from_handler DEVICE FLAVOUR: the delays spread the signal over the parts of a construct.
exits_from_handler() {
  local program=$PROGRAMS/omp-exit-from-handler.$2 delay
  needs "$program"
  for delay in $(seq 100 137 $((LONG_SUITE ? 20000 : 2000))); do
    run -7 timeout 60 "$FERRY" run --device "$1" -- "$program" "$delay"
    [[ $output == $'started\ngoodbye' ]]
  done
  for delay in 100 300 500; do
    run -7 --separate-stderr timeout 60 "$FERRY" run --device "$1" -- "$program" $delay save
    [[ $output == $'started\nsaved\ngoodbye' && -z $stderr || $output == started* && $stderr == *"exit was cut short"* ]]
  done
}

@test "exit in a signal handler ends a GCC program with its status" { exits_from_handler host gcc; }

@test "and a Clang program" { exits_from_handler host clang; }

@test "and one on a GPU" {
  needs_cuda_plugin
  exits_from_handler virtual gcc-ptx
}
