#!/usr/bin/env bats
# shellcheck disable=SC2154
load helpers

# says FILE FILTER: the filter holds for the file's JSON.
says() { "$FERRY" inspect --json "$1" | tee /dev/stderr | jq --exit-status "$2"; }

@test "it lists a GCC program's PTX, kernels and globals" {
  needs "$PROGRAMS/acc-declared-globals.gcc-ptx"
  says "$PROGRAMS/acc-declared-globals.gcc-ptx" '
    (.images | map([.compiler, .kind, .architecture])) == [["GCC", "PTX", "sm_80"]] and
    (.kernels | index("run._omp_fn.0")) and (.globals | index({name: "table", bytes: 12}))'
  says "$PROGRAMS/acc-declared-globals.gcc" '.images == [] and (.globals | length) == 3 and .devices[0].can_run'
}

@test "it reads both of Clang's layouts, in programs and libraries" {
  local flavour
  for flavour in clang clang22; do
    [[ $flavour == clang || -e $PROGRAMS/omp-dlopen-library.$flavour ]] || continue
    says "$PROGRAMS/omp-declare-target-global-counted-or-stale.$flavour" '
      .images[0].architecture == "x86_64" and (.kernels | length) == 1 and (.kernels[0] | test("_ask_")) and
      (.globals | index({name: "fixed", bytes: 8})) and .devices[0] == {id: "host:0", can_run: true, reason: ""}'
    says "$PROGRAMS/omp-dlopen-library.$flavour" '.kernels[0] | startswith("__omp_offloading_")'
  done
}

@test "it says why a device cannot run a program" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/omp-workloads.clang-cuda12"
  FERRY_VIRTUAL_ARCH=sm_70 run -0 "$FERRY" inspect "$PROGRAMS/omp-workloads.clang-cuda12"
  [[ $output == *"Clang: cubin for $GPU_ARCH, "*"host:0  cannot run it: its image is for an NVIDIA GPU; rebuild"* ]]
  [[ $output == *"cuda:0  cannot run it: its image is for $GPU_ARCH; rebuild it with"* ]]
  FERRY_VIRTUAL_ARCH=sm_70 run -0 "$FERRY" inspect "$PROGRAMS/acc-workloads.gcc-ptx"
  [[ $output == *"host:0  can run it"*"cuda:0  cannot run it: its PTX needs sm_80"* ]]
  run -0 "$FERRY" inspect "$PROGRAMS/acc-workloads.gcc"
  [[ $output == *"cuda:0  cannot run it: it has no image for this device"* ]]
  FERRY_VIRTUAL_DEVICES=0 run -0 "$FERRY" inspect "$PROGRAMS/acc-workloads.gcc-ptx"
  [[ $output == *"cuda  cannot run it: the NVIDIA driver sees no GPU"* ]]
}

@test "a program without regions is no error" {
  run -0 "$FERRY" inspect "$FERRY"
  [[ $output == "The file has no offload regions."* ]]
}

@test "a missing, foreign or truncated file is an error" {
  local program=$PROGRAMS/omp-workloads.clang bytes
  fails_with "cannot read 'no.x0afile': No such file" "$FERRY" inspect $'no\nfile'
  fails_with "it is not a file" "$FERRY" inspect .
  touch empty
  fails_with "'empty': it is not an ELF executable" "$FERRY" inspect empty
  fails_with "it is not an ELF executable" "$FERRY" inspect "$SOURCE_DIR/README.md"
  "$GCC" -c "$SOURCE_DIR/examples/dot.c"
  fails_with "it is not a linked executable" "$FERRY" inspect dot.o
  for bytes in 20 64 5000 -1; do
    head --bytes $bytes "$program" >shortened
    fails_with "it is truncated" "$FERRY" inspect shortened
  done
}

@test "damage to any word of an image's wrapper gives a listing or an error" {
  local program=$PROGRAMS/omp-zero-length-section-fails.clang start offset errors=0
  start=$(LC_ALL=C grep --text --byte-offset --only-matching $'\x10\xff\x10\xad' "$program" | head -1 | cut -d: -f1)
  for ((offset = 8; offset < 112; offset += 8)); do
    cp "$program" damaged
    printf '\xff%.0s' {1..8} | dd of=damaged bs=1 seek=$((start + offset)) conv=notrunc status=none
    run "$FERRY" inspect damaged
    [[ $status == 0 || ($status == 1 && $output == *"it is damaged"*) ]]
    errors=$((errors + status))
  done
  ((errors >= 5))
}
