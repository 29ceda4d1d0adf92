#!/usr/bin/env bats
# The virtual GPU as a whole process sees it, and with what real compilers emit.
# shellcheck disable=SC2154 # bats' run sets stderr.
load ../commands/helpers

driver_user() { "$BUILD_DIR/testsuite/virtual-gpu/driver_user" "$@"; }

# for_each_build FUNCTION NAME
for_each_build() {
  local flavour tried=0
  needs_cuda_plugin
  for flavour in gcc-ptx gcc14-ptx clang-cuda12 clang-cuda13; do
    [[ -e $PROGRAMS/$2.$flavour ]] || continue
    echo "$flavour"
    "$1" "$PROGRAMS/$2.$flavour"
    tried=1
  done
  ((tried)) || skip "needs a compiler for NVIDIA GPUs"
}

names_each_fault() {
  local fault line pattern
  while read -r fault pattern; do
    line=$(line_of "$fault" "$BATS_TEST_DIRNAME/omp-kernel-faults.c")
    [[ $fault != recursion ]] || line='omp-kernel-faults.c:[0-9]+'
    fails_with "kernel [^ ]*main[^ ]* at [^ ]*${line##*/}[:,].*thread [(0-9].* of block [0-9]+ $pattern" \
      "$FERRY" run --device virtual -- "$1" "$fault"
  done <<'FAULTS'
host-pointer writes 4 bytes at 0x[0-9a-f]+, which is host memory
out-of-bounds writes 4 bytes at 0x[0-9a-f]+, outside device memory
misaligned touches 4 bytes at 0x[0-9a-f]+, which is misaligned
recursion overflows its stack
FAULTS
  run -1 "$FERRY" run --device virtual -- "$1" assertion
  line=$(line_of assertion "$BATS_TEST_DIRNAME/omp-kernel-faults.c")
  [[ $output == *"data[0] == 1"* && $output == *"ferry: error: "*"${line##*/}"* ]]
}

@test "a kernel's fault ends the program with the kernel, the thread and the line" {
  for_each_build names_each_fault omp-kernel-faults
}

agrees_with_the_host() {
  "$FERRY" run --device virtual -- "$1" >printed || { cat printed && false; }
  [[ $(wc -l <printed) == 4 ]]
  diff <(head -2 printed) <(tail -2 printed)
}

@test "printf, malloc and the mathematical functions do what the host's do" {
  for_each_build agrees_with_the_host omp-device-library
}

@test "so do they in unoptimised code" {
  for_each_build agrees_with_the_host omp-device-library-O0
}

@test "a cubin without its PTX is refused with the flag that keeps it" {
  needs_cuda_plugin
  needs "$PROGRAMS/omp-without-ptx.clang-cuda12"
  fails_with 'holds no PTX.*-Xcuda-ptxas -lineinfo' \
    "$FERRY" run --device virtual -- "$PROGRAMS/omp-without-ptx.clang-cuda12"
  # The driver says so too, to a runtime that takes it for a GPU.
  LD_LIBRARY_PATH=$VIRTUAL_GPU fails_with 'only machine code.*-Xcuda-ptxas -lineinfo' \
    "$FERRY" run --device cuda -- "$PROGRAMS/omp-without-ptx.clang-cuda12"
}

@test "a seed decides the schedule" {
  local seed schedules=()
  for seed in 1 2 3; do
    schedules+=("$(FERRY_DISTURB_SEED=$seed driver_user tickets)")
    [[ $(FERRY_DISTURB_SEED=$seed driver_user tickets) == "${schedules[-1]}" ]]
  done
  [[ ${schedules[0]} =~ ^([0-9]+\ ){8}tickets:\ no\ error ]]
  [[ ${schedules[0]} != "${schedules[1]}" && ${schedules[1]} != "${schedules[2]}" ]]
}

@test "work is done late, so that a missing wait shows" {
  FERRY_DISTURB_SEED=1 run -0 driver_user
  FERRY_DISTURB_SEED=1 run -1 driver_user no-wait
}

@test "a broken rule of cuda.h is an error, and in strict mode the end" {
  local mistake rule
  while read -r mistake rule; do
    run -70 driver_user "$mistake"
    [[ $output == *"virtual GPU: in cu"*": $rule"* ]]
    FERRY_VIRTUAL_STRICT=off run driver_user "$mistake"
    [[ $status != 70 && $output != *"virtual GPU: in"* ]]
    [[ $mistake == leak || $output == "copy: $rule"* ]]
  done <<'RULES'
no-context this thread has no current context
freed-memory the address is not in device memory
destroyed-stream the handle was never made
out-of-bounds the range runs past the end
leak the context is released with memory
RULES
}

@test "the driver ends in an exit handler, and is not a child's to use" {
  run -0 driver_user at-exit
  [[ ${lines[1]} == "late handler: no error" && ${lines[2]} == "early handler: the driver has shut down" ]]
  run -0 driver_user fork
  [[ ${lines[0]} == "child: the driver has not been started in this process" ]]
}

@test "its settings are read as people type them, or refused by name" {
  FERRY_VIRTUAL_MEMORY=' 1.5 gb ' FERRY_VIRTUAL_ARCH=SM_80 FERRY_VIRTUAL_DEVICES='' run -0 driver_user
  FERRY_VIRTUAL_MEMORY=lots run -2 driver_user
  [[ $output == "start: FERRY_VIRTUAL_MEMORY is 'lots', but must be a size such as 8G" ]]
  FERRY_VIRTUAL_DEVICES=65 run -2 driver_user
  [[ $output == *"must be a number from 0 to 64" ]]
}

@test "it needs no library beyond the C library's" {
  run -0 readelf --dynamic "$VIRTUAL_GPU/libcuda.so"
  [[ $output == *libc.so* ]]
  run -1 grep -vE 'libc\.so|libm\.so|libgcc_s|ld-linux' < <(grep NEEDED <<<"$output")
}
