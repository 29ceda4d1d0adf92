#!/usr/bin/env bats
# Building and running with --check. testsuite/check has the bugs that it finds.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  needs "$BUILD_DIR/$LIB_DIR/libferry-check.so"
  cp "$SOURCE_DIR"/testsuite/check/{bugs.h,stale-host-read.c,freed-while-mapped.c,stale-array-printed.f90} "$SOURCE_DIR/benchmarks/directives.h" .
}

build() { "$FERRY" cc --check "$GCC" -fopenacc -O1 "$@" -o bug; }

@test "a finding has the access, the variable, the write, the mapping and the mend" {
  build stale-host-read.c
  local lines_named
  mapfile -t lines_named < <(awk '/named|reported/ { print "stale-host-read.c:" NR + 1 }' stale-host-read.c)
  run -66 --separate-stderr ./bug
  [[ -z $output && $stderr == "ferry: check: ${lines_named[2]}: reads 'rho' on the host, but the kernel at ${lines_named[1]} changed it on the device [stale-host-read]
ferry:   mapped at ${lines_named[0]} in main
ferry:   mend: add \`acc update self(rho[0:1000])\` before this line
ferry: check: 1 finding" ]]
  run -66 "$FERRY" run --profile -- ./bug
  [[ $output == *"stale-host-read]"*"in all"* ]]
}

@test "a mapping that is left at exit is only a note" {
  printf 'double a[9];\nint main(void) {\n#pragma acc enter data copyin(a)\n}\n' >left.c
  build left.c
  run -0 ./bug
  [[ $output == "ferry: note: left.c:3: 'a' is still mapped at exit [left-mapped]" ]]
}

@test "findings can be suppressed by kind, place, function or variable" {
  build stale-host-read.c
  local rule
  export FERRY_CHECK_SUPPRESS="my rules" FERRY_CHECK_REPORT=report.json
  for rule in stale-host-read " Stale_Host_Read : rho " '* main' 'stale-host-read stale-*.c' "*:$(line_of reported: stale-host-read.c)"; do
    printf '\xef\xbb\xbf# Meant.\r\n\r\n%s\r\n' "$rule" >"my rules"
    run -1 ./bug # The program's own verdict.
    [[ -z $output ]]
    jq --exit-status '.findings == [] and .suppressed == 1' report.json
  done
  for rule in missing-wait '* other' 'stale-host-read stale-host-read.c:1'; do
    echo "$rule" >"my rules"
    run -66 ./bug
    [[ $output == *"note: my rules:1: '$rule' matched no finding"* ]]
  done
  printf '\nstale rho\n' >"my rules"
  fails_with "my rules:2: 'stale' is no kind of finding; a line starts with stale-host-read, " ./bug
  FERRY_CHECK_SUPPRESS=nothing fails_with "cannot read the suppressions in 'nothing': No such file" ./bug
}

@test "each rank reports on its own" {
  build stale-host-read.c
  OMPI_COMM_WORLD_RANK=1 FERRY_CHECK_REPORT=report.json run -66 ./bug
  [[ $output == "ferry: check: rank 1: stale-host-read.c:"* ]]
  jq --exit-status '.format == 1 and .rank == 1 and .findings[0].variable == "rho"' report.1.json
  FERRY_CHECK_REPORT=no/such.json fails_with "cannot write the checker's report" ./bug
}

@test "what cannot go with it is refused by name" {
  fails_with "cannot go with --device cuda" "$FERRY" cc --check --device cuda "$GCC" -c stale-host-read.c
  fails_with "cannot go with -fsanitize=address" "$FERRY" cc --check "$GCC" -fsanitize=address -c stale-host-read.c
  build stale-host-read.c -flto
  run -66 ./bug
  FERRY_DEVICE=cuda fails_with "runs on the host device or the virtual GPU, but FERRY_DEVICE asks for 'cuda'" ./bug
}

@test "GCC 16 and Clang 22 can be checked too" {
  local gcc=$SOURCE_DIR/.deps/gcc16/bin/x86_64-conda-linux-gnu-gcc
  needs "$gcc"
  "$FERRY" cc --check "$gcc" -fopenmp -O2 stale-host-read.c "-Wl,-rpath,$SOURCE_DIR/.deps/gcc16/lib" -o bug
  run -66 ./bug
  run -0 ./bug mended
  needs "$PROGRAMS/omp-workloads.clang22"
  "$FERRY" cc --check clang-22 -O2 -w "-I$BUILD_DIR/testsuite/omp19" "-L$LLVM_LIB_DIR" stale-host-read.c -o bug
  run -66 ./bug
  run -0 ./bug mended
}

# builds_with_cmake LINES [OPTION]...: a project with these last lines has its bugs found.
builds_with_cmake() {
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(Bugs C Fortran)
add_compile_options(-fopenacc)
add_link_options(-fopenacc)
add_executable(in_c stale-host-read.c)
add_executable(in_fortran stale-array-printed.f90)
$1
END
  CC=$GCC FC=$GFORTRAN cmake -S . -B out -G Ninja "${@:2}"
  cmake --build out
  local program
  for program in in_c in_fortran; do
    run -66 out/$program
    [[ $output == *"[stale-host-read]"* ]]
    run -0 out/$program mended
  done
}

@test "CMake can use it as a launcher" {
  local launcher="$FERRY;cc;--check"
  builds_with_cmake "set_property(DIRECTORY PROPERTY RULE_LAUNCH_LINK \"$FERRY cc --check\")" \
    "-DCMAKE_C_COMPILER_LAUNCHER=$launcher" "-DCMAKE_Fortran_COMPILER_LAUNCHER=$launcher"
}

@test "CMake can link it as a target" {
  cmake --install "$BUILD_DIR" --prefix tree
  builds_with_cmake "find_package(Ferry REQUIRED)
    target_link_libraries(in_c Ferry::check)
    target_link_libraries(in_fortran Ferry::check)" "-DCMAKE_PREFIX_PATH=$PWD/tree"
  run -0 ninja -C out -t commands
  run -1 grep -v -e -foffload=disable -e cmake_ninja_d <<<"$output"
  [[ $(ninja -C out -t commands in_c) == *" -fno-builtin-acc_on_device "* ]]
}
