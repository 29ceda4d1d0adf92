#!/usr/bin/env bats
# Limits, reserves, and data that outgrows the device.
# shellcheck disable=SC2154
load helpers

short() { "$FERRY" run --oversubscribe --memory-limit 4M "${@:2}" -- "$PROGRAMS/acc-memory-runs-short.gcc" "$1"; }
total() { jq ".totals | $1" profile.json; }

# stays_within_the_limit DEVICE PROGRAM
stays_within_the_limit() {
  local unlimited
  unlimited=$("$FERRY" run --device "$1" --profile=profile.json -- "$PROGRAMS/$2" unlimited)
  [[ $(total '.evictions == 0 and .peak_device_bytes >= 64 * 1048576') == true ]]
  run -0 "$FERRY" run --device "$1" --profile=profile.json -- "$PROGRAMS/$2"
  [[ $output == "$unlimited" ]]
  [[ $(total '.evictions > 0 and .peak_device_bytes <= 16 * 1048576 and .bytes_needed > .bytes_fetched / 2') == true ]]
}

@test "four times the limit gives the unlimited result on the host device" {
  for program in acc-outgrows-the-device.gcc omp-outgrows-the-device.{gcc,clang}; do stays_within_the_limit host "$program"; done
}

@test "four times the limit gives the unlimited result on the virtual GPU" {
  needs "$PROGRAMS/acc-outgrows-the-device.gcc-ptx"
  use_virtual_gpu_as_cuda
  stays_within_the_limit cuda acc-outgrows-the-device.gcc-ptx
}

@test "a device that has less than the limit is oversubscribed all the same" {
  needs "$PROGRAMS/acc-sweep.gcc-ptx"
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_MEMORY=16M "$FERRY" run --device cuda --oversubscribe --profile=profile.json -- "$PROGRAMS/acc-sweep.gcc-ptx" 12 2
  [[ $(total '.evictions > 0') == true ]]
}

@test "addresses, workspaces and large data regions work" {
  for name in addresses returned region workspaces; do short "$name"; done
}

@test "read-only data is written back once at most" {
  short writable --profile=profile.json
  [[ $(total '.bytes_written_back > 32 * 1048576') == true ]]
  short read-only --profile=profile.json
  [[ $(total '.bytes_written_back < 5 * 1048576 and .bytes_fetched > 32 * 1048576') == true ]]
}

@test "a cyclic sweep moves less than half of what plain LRU does" {
  local moved=()
  for eviction in " LRU " cycles; do
    FERRY_EVICTION=$eviction "$FERRY" run --oversubscribe --memory-limit 8.1M --profile=profile.json -- "$PROGRAMS/acc-sweep.gcc" 10 1
    moved+=("$(total '.bytes_to_device + .bytes_to_host')")
  done
  ((2 * moved[1] < moved[0]))
}

@test "without the flag, the error lists the largest mappings and names it" {
  fails_with "out of device memory.*the largest mappings:.*1048576 bytes.*--oversubscribe" \
    "$FERRY" run --memory-limit 4M -- "$PROGRAMS/acc-memory-runs-short.gcc" region
}

@test "what cannot fit at once is an error with the sizes" {
  fails_with "this one kernel does not fit.*takes 5.004 MiB, and the limit is 4 MiB" short too-much
  fails_with "ferry_advise: .*must stay on the device does not fit.*beside 4 MiB that are pinned" short pin-all
  [[ $stderr == *"pinned by ferry_advise at "* && $stderr != *host_data* ]]
  fails_with "99 is none of the FERRY_ADVISE_ values" short bad-advice
}

@test "the error says what use_device has pinned, and unpinning mends it" {
  local build compiler model advice
  cp "$SOURCE_DIR/testsuite/programs/pinned-by-use-device.c" .
  export FERRY_OVERSUBSCRIBE=on FERRY_MEMORY_LIMIT=4M
  for build in "$GCC -fopenacc" "$GCC -fopenmp" "$CLANG -fopenmp"; do
    read -r compiler model <<<"$build"
    "$FERRY" cc --device host "$compiler" "$model" -g "-I$SOURCE_DIR/benchmarks" "-I$SOURCE_DIR/testsuite/programs" pinned-by-use-device.c -o program
    local place="pinned-by-use-device.c:[0-9]+ in hand_over"
    advice="3 mappings \(3 MiB\) are pinned because they were once in .host_data. or a .use_device. clause.*ferry_advise\(data, 0, FERRY_ADVISE_UNPIN, device\)"
    fails_with "this one kernel does not fit.*its address was handed out by .use_device. at $place.*$advice" ./program
    ./program unpin
  done
}

@test "a pointer that Ferry cannot see faults, with a hint" {
  fails_with "fault in a kernel.*may have been evicted" short unseen
}

@test "the dump has the statistics, and the log what was left at the end" {
  run -0 short dump --log
  [[ $output == *", evicted"* && $output =~ resident:\ 3[.0-9]*\ MiB\ of\ 4\ MiB && $output == *"kernels needed 4 MiB"* ]]
  [[ $(grep -c 'leak: .*never unmapped' <<<"$output") == 16 && $(grep -c 'is discarded' <<<"$output") == 4 ]]
}

@test "a limit can be a share, and a reserve is one allocation" {
  "$FERRY" run --memory-limit " 50 % " --memory-reserve 16M --profile=profile.json -- "$PROGRAMS/acc-sweep.gcc" 10 1
  [[ $(total '.driver_allocations == 1 and .peak_device_bytes == 16 * 1048576') == true ]]
  fails_with "FERRY_MEMORY_LIMIT is '120%'" "$FERRY" run --memory-limit 120% -- true
  fails_with "RESERVE asks for 16 MiB .* allows 8 MiB" "$FERRY" run --memory-limit 8M --memory-reserve 16M -- "$PROGRAMS/acc-sweep.gcc" 1 1
  fails_with "cannot go with" "$FERRY" run --oversubscribe --memory-reserve 16M -- true
}
