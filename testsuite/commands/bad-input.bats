#!/usr/bin/env bats
# Mistakes in a program end it with an error that names the cause and the ranges.
# shellcheck disable=SC2154
load helpers

range() { echo "\[0x[0-9a-f]+, 0x[0-9a-f]+\) \($1 bytes\)"; }

# refuses PROGRAM MISTAKE PATTERN: in every build, on the host device and on the virtual GPU.
refuses() {
  local program device
  needs "$PROGRAMS/$1.gcc"
  for program in "$PROGRAMS/$1".*; do
    [[ $2 != absent || $program != */omp-*.gcc* ]] || continue # GCC 12 lacks `present`.
    device=host
    [[ $program != *-ptx && $program != *-cuda1? && $program != *-bitcode ]] || device=cuda
    [[ $device == host || -e $BUILD_DIR/$LIB_DIR/ferry/ferry-plugin-cuda.so ]] || continue
    LD_LIBRARY_PATH=$VIRTUAL_GPU fails_with "$3" "$FERRY" run --device $device --memory-limit 4M -- "$program" "$2"
    [[ $output == "table unchanged" ]]
  done
}

@test "absent data under present" {
  refuses acc-bad-input absent "$(range 256) is not present on (host|cuda):0"
  refuses omp-bad-input absent "$(range 256) is not present"
  refuses acc-bad-input update-absent "\+0x[0-9a-f]+: acc update: 'absent' $(range 256) is not present"
  refuses acc-bad-input use-device-absent "host_data: .* is not present"
}

@test "a static variable that cannot be read does not stop the naming of others" {
  refuses acc-bad-input absent-beside-guard-page "acc update: 'absent' $(range 256) is not present"
}

@test "partly present data" {
  local overlap
  overlap="is only partly present .* overlaps the mapping of 'mapped' $(range 128), mapped at main\+0x"
  refuses acc-bad-input partly-present "$(range 128) $overlap"
  refuses acc-bad-input partly-present-exit "acc_copyout: 'mapped' $(range 192) $overlap"
  refuses omp-bad-input partly-present "$(range 128) $overlap"
  refuses omp-bad-input partly-present-update "update: 'mapped' $(range 128) $overlap"
}

@test "data that is mapped twice" {
  refuses acc-bad-input mapped-twice "$(range 64) cannot be mapped twice: .* already has 'mapped' $(range 128)"
  refuses acc-bad-input device-memory-mapped-twice "device memory $(range 128) on .* cannot be mapped twice"
}

@test "freeing device memory that is still mapped" {
  refuses acc-bad-input free-mapped "acc_free: .*$(range 64) .* is still mapped to '[a-z]+' $(range 64)"
  refuses acc-bad-input free-copied-in "is still mapped to '[a-z]+' $(range 128)"
  refuses omp-bad-input free-mapped "omp_target_free: .* is still mapped to '[a-z]+' $(range 64)"
}

@test "other misuse of device memory and queues" {
  refuses acc-bad-input free-twice "was freed before"
  refuses acc-bad-input unmap-copied-in "$(range 128), mapped at .*, was not mapped to device memory of the"
  refuses acc-bad-input copy-past-end "runs past the end of the allocation $(range 256)"
  refuses acc-bad-input bad-queue "-7 is not a queue"
}

@test "running out of device memory" {
  local pattern
  pattern="out of device memory .* 8 MiB more .*$(range 8388608).* of 4 MiB that FERRY_MEMORY_LIMIT"
  refuses acc-bad-input out-of-memory "$pattern"
  refuses omp-bad-input out-of-memory "$pattern"
}

@test "a GPU that runs out of memory" {
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_MEMORY=8M fails_with "out of device memory on cuda:0.* of 8 MiB on the device" \
    "$FERRY" run -- "$PROGRAMS/acc-bad-input.gcc-ptx" out-of-memory
  [[ $output == "table unchanged" ]]
}

@test "a device that the program asks for is missing" {
  refuses acc-bad-input missing-number "device 99 was asked for, but there is only 1"
  refuses omp-bad-input missing-number "device 99 was asked for, but there is only 1"
  refuses acc-bad-input missing-type "type radeon was asked for"
}
