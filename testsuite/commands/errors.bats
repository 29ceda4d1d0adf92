#!/usr/bin/env bats
# What errors and dumps say of the source.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

source_file=mistakes-with-lines.c
at() { line_of "$1" "$source_file"; }

# names_both_lines BUILD NAME
names_both_lines() {
  local model=${1/clang/omp}
  fails_with "^ferry: error: $(at "$model-second") in map_all: .*: '$2' .* is only partly present on host:0
ferry:   it overlaps the mapping of '.*\(256 bytes\), mapped at $(at "$model-first") in .*
ferry:   try: " "$FERRY" run -- "./$1" partly "${3:-heap}"
}

@test "a partly present array names both lines and the variable" {
  local level build
  for level in -O0 -O2; do
    for build in acc omp; do
      build_as $build $source_file $level
      names_both_lines $build grid static
      names_both_lines $build local stack
      names_both_lines $build '(data|heap)'
    done
    build_as clang $source_file $level
    names_both_lines clang 'data\[0:64\]'
  done
}

@test "absent data under present names its line" {
  build_as acc $source_file -O2
  fails_with "error: $(at acc-absent) in need: acc compute region: 'grid' .* is not present" "$FERRY" run -- ./acc absent static
  build_as clang $source_file -O2
  fails_with "error: $(at omp-absent) in need: omp target: 'data\[0:64\]' .* is not present" "$FERRY" run -- ./clang absent heap
}

@test "GCC 16's errors have lines too" {
  local GCC=$SOURCE_DIR/.deps/gcc16/bin/x86_64-conda-linux-gnu-gcc
  needs "$GCC"
  build_as omp $source_file -O2 "-Wl,-rpath,$SOURCE_DIR/.deps/gcc16/lib"
  names_both_lines omp local stack
  fails_with "error: $(at omp-absent) in need: .* is not present" "$FERRY" run -- ./omp absent heap
}

@test "Fortran's errors name lines and allocatables" {
  local source_file=mistakes-with-lines.f90 build
  for build in omp acc; do
    build_as $build $source_file "$LIBRARY"
    names_both_lines $build rho
  done
  fails_with "error: $(at acc-absent) in need: .*'scratch' .* is not present" "$FERRY" run -- ./acc absent
  run -0 "$FERRY" run -- ./acc dump
  [[ $output == *"1 mapping"*"'rho' "*"(256 bytes), mapped at $(at acc-first)"* ]]
}

@test "without -g an error has symbols, and without those offsets" {
  build_as acc $source_file -g0
  fails_with "error: map_all\+0x[0-9a-f]+: .*'grid'.*mapped at map_half\+0x.*build with -g" "$FERRY" run -- ./acc partly static
  strip acc
  fails_with "error: acc\+0x[0-9a-f]+: .*mapped at acc\+0x" "$FERRY" run -- ./acc partly static
}

@test "an error has the MPI rank" {
  build_as acc $source_file
  OMPI_COMM_WORLD_RANK=3 fails_with "^ferry: error: rank 3: $(at acc-second)" "$FERRY" run -- ./acc partly heap
}

@test "a fault in a kernel names the kernel, its launch and the line" {
  local build
  for build in acc omp clang; do
    build_as $build $source_file -O1
    fails_with "error: $(at store) in .*: fault in a kernel: Segmentation fault at the address 0x10
ferry:   .* kernel '[^']*fault[^']*', launched at $(at "${build/clang/omp}-launch") in fault$" \
      "$FERRY" run --trace trace.json -- ./$build fault heap
    jq --exit-status '.traceEvents | any(.cat == "copy")' trace.json
  done
}

@test "other faults, and the program's own handler, are left alone" {
  build_as omp $source_file
  run -139 "$FERRY" run -- ./omp host-fault heap
  [[ -z $output ]]
  run -111 "$FERRY" run -- ./omp host-fault handled
  [[ -z $output ]]
  run -111 "$FERRY" run -- ./omp fault handled
  [[ $output == *"fault in a kernel"* ]]
}

@test "a fault that the driver reports names the kernel and its launch" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/acc-kernels-that-fault.gcc-ptx"
  local kernel
  for kernel in waited queued reducing; do
    fails_with "CUDA error 700.*
ferry:   not known to have finished: the kernel '$kernel._omp_fn.0', launched at $kernel\+0x" \
      "$FERRY" run -- "$PROGRAMS/acc-kernels-that-fault.gcc-ptx" $kernel
  done
}

@test "the dump has the mappings, the pool and the totals" {
  build_as clang $source_file
  run -0 "$FERRY" run -- ./clang dump heap
  [[ ${lines[0]} == "ferry: host:0: 1 mapping" ]]
  [[ ${lines[1]} == *"'data[0:32]' "*"mapped at $(at omp-first) in map_half; device 0x"*", structured 0, dynamic 1" ]]
  [[ ${lines[2]} == *"pool: 256 bytes in use, 256 bytes at the peak"* ]]
  [[ ${lines[3]} == *"0 launches, 256 bytes to the device, 0 bytes to the host" ]]
}

@test "odd bytes in a file's name stay text in every output" {
  local name=$'a"b\nferry: \\ \e[0m;\xff é.c' build
  cp "$SOURCE_DIR/testsuite/programs/$source_file" "$name"
  for build in acc clang; do
    build_as $build "$name"
    run -1 "$FERRY" run --log=mappings --profile --trace trace.json -- ./$build partly heap
    [[ $output == *'error: a"b\x0aferry: \ \x1b[0m;\xff é.c:'* && $output != *[$'\e\xff']* ]]
    run -1 "$FERRY" run --profile=profile.json -- ./$build partly heap
    jq --exit-status '.sites[0].file == "a\"b\nferry: \\ \u001b[0m;\ufffd é.c"' profile.json
    jq --exit-status '.traceEvents | any(.args.location // "" | startswith("a\"b\nferry"))' trace.json
  done
}
