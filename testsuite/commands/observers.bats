#!/usr/bin/env bats
# The log, the profile, the trace and NVTX.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016
load helpers

holds() { jq --exit-status "$@" >/dev/null || { cat "${@: -1}" && false; }; }

@test "the profile's totals are exact, and its advice finds the repeated inputs" {
  local build line
  line=$(grep -n 'LOOP(IN(a' "$SOURCE_DIR/benchmarks/workloads.c" | cut -d: -f1)
  for build in acc omp clang; do
    build_as $build "$SOURCE_DIR/benchmarks/workloads.c" -O2
    run -0 --separate-stderr "$FERRY" run --profile=profile.json -- ./$build region_8k
    [[ -z $stderr ]]
    holds '.format == 1 and (.totals | .launches == 2000 and .bytes_to_host == 16384000 and .evictions == 0
      and .driver_allocations == 1 and .peak_device_bytes == 8388608 and .kernel_seconds > 0 and .copy_seconds > 0)' profile.json
    holds --argjson line "$line" '[.sites[] | [.line, .function, .launches]] == [[$line, "region", 2000]]' profile.json
    [[ $build == acc ]] || holds '.totals.bytes_to_device == 32768000' profile.json
    # On a busy machine the kernels take so long that the copies rightly do not matter.
    OMP_NUM_THREADS=1 "$FERRY" run --profile=profile.json -- ./$build region_8k
    holds --argjson line "$line" '.advice | any(.kind == "unchanged_upload" and .line == $line and .count > 3990)' profile.json
    [[ $build != clang ]] || holds '.advice | any(.variables == ["a[0:n]", "b[0:n]"])' profile.json

    WORKLOADS_SHRINK=8 "$FERRY" run --profile=profile.json -- ./$build solver
    holds '.totals.launches == 720 and ([.sites[] | select(.launches > 0).line] as $kernels
      | all(.advice[]; .line | IN($kernels[]) | not))' profile.json
  done
}

@test "each kind of waste is found at its line, and needed copies are not" {
  local build waste
  for build in acc clang; do
    build_as $build wasteful-copies.c -O1
    for waste in round_trip unchanged_download unused_upload mapped_in_a_loop left_mapped; do
      OMP_NUM_THREADS=1 "$FERRY" run --profile=profile.json -- ./$build $waste steps-only
      holds --arg at "$(line_of $waste wasteful-copies.c)" --arg kind $waste \
        '.advice | all(.kind == $kind) and any(.location == $at and (.variables[0] | test("field|input")))' profile.json
    done
    "$FERRY" run --profile=profile.json -- ./$build none steps-only
    holds '.advice == []' profile.json
  done
}

@test "the table goes to stderr at exit" {
  build_as acc wasteful-copies.c
  FERRY_PROFILE=" True " run -0 --separate-stderr "$FERRY" run -- ./acc round_trip
  [[ -z $output && $stderr == *"launches   in call"*" 300 "*"in advance (acc compute region)"*"in all"*"advice (up to "*"'field'"* ]]
}

@test "a GPU's profile and trace have the same totals, and times from the device" {
  use_made_up_clock
  needs "$PROGRAMS/acc-workloads.gcc-ptx"
  "$FERRY" run --profile=profile.json --trace trace.json -- "$PROGRAMS/acc-workloads.gcc-ptx" region_8k launch_queued
  # By that clock, kernels take 10 microseconds each.
  holds '.totals | .launches == 10000 and .bytes_to_host == 16416768 and (.kernel_seconds * 1000 | round) == 100' profile.json
  holds '[.traceEvents[] | select(.cat == "kernel")] | length == 10000' trace.json
}

@test "the trace has a track for each thread and queue, slices that do not overlap, and memory" {
  WORKLOADS_SHRINK=100 "$FERRY" run --trace "my trace.json" -- "$PROGRAMS/acc-workloads.gcc" launch_queued halo
  holds '[.traceEvents[] | select(.name == "thread_name").args.name] | sort
    == ["host: main thread", "host:0: a synchronous call (0)", "host:0: queue 1"]' "my trace.json"
  holds '[.traceEvents[] | select(.ph == "X")] | group_by(.tid)
    | all(sort_by(.ts) | [.[:-1], .[1:]] | transpose | all(.[0].ts + .[0].dur <= .[1].ts + 0.01))' "my trace.json"
  holds '.traceEvents | ([.[] | select(.cat == "kernel")] | length) == 80 and any(.name == "acc wait")
    and ([.[] | select(.ph == "C").args.mapped] | max >= 8192 and last == 0)' "my trace.json"

  LIBOMPTARGET_PROFILE=threads.json "$FERRY" run -- "$PROGRAMS/acc-threads-corrupt-present-table.gcc"
  holds '[.traceEvents[] | select(.args.name == "host: thread")] | length > 1' threads.json
}

@test "the trace is streamed, and is whole even if the process is killed" {
  WORKLOADS_RUNS=99 "$FERRY" run --trace trace.json -- "$PROGRAMS/acc-workloads.gcc" halo launch triad &
  local program=$!
  until (($(stat --format=%s trace.json 2>/dev/null || echo 0) > 1000000)); do sleep 0.01; done
  # A write that is under way ends before the process stops.
  kill -STOP $program
  until [[ $(cut -d' ' -f3 /proc/$program/stat) == T ]]; do sleep 0.01; done
  kill -KILL $program
  wait $program || true
  holds '.traceEvents | length > 1000' trace.json
}

@test "a trace can go to a pipe" {
  WORKLOADS_SHRINK=100 "$FERRY" run --trace /dev/stderr -- "$PROGRAMS/acc-workloads.gcc" launch 2>&1 >/dev/null | cat >piped.json
  holds '.traceEvents | any(.cat == "kernel")' piped.json
}

@test "a file that cannot be written is an error before the program starts" {
  fails_with "cannot write the profile to 'no/such.json': No such file" "$FERRY" run --profile=no/such.json -- echo started
  [[ -z $output ]]
  fails_with "cannot write the trace to '.': Is a directory" "$FERRY" run --trace . -- echo started
  fails_with "cannot both go to 'a'" "$FERRY" run --trace a --profile=a -- true
  FERRY_TRACE=no/such.json fails_with "cannot write the trace" "$PROGRAMS/acc-runtime-routines.gcc"
  FERRY_TRACE=on fails_with "FERRY_TRACE is 'on', but must be a file" "$FERRY" run -- true

  echo kept >earlier.json
  run -127 "$FERRY" run --profile=earlier.json -- ./nothing
  [[ $(<earlier.json) == kept ]]
  "$FERRY" run --profile=earlier.json -- true
  holds '.totals.launches == 0' earlier.json
  WORKLOADS_SHRINK=100 run -0 "$FERRY" run --trace /dev/full -- "$PROGRAMS/acc-workloads.gcc" launch
  [[ $output == *"could not write all of the trace to '/dev/full': No space"*" ok" ]]
}

@test "each rank has its own files, wherever it goes" {
  mkdir elsewhere
  PMI_RANK=2 WORKLOADS_SHRINK=100 "$FERRY" run --profile=p.json --trace t -- sh -c 'cd elsewhere && "$0" launch' "$PROGRAMS/acc-workloads.gcc"
  holds '.rank == 2 and .totals.launches == 80' p.2.json
  [[ -s t.2 && ! -e p.json ]]
}

@test "the profile has what static destructors do" {
  "$FERRY" run --profile=profile.json -- "$PROGRAMS/omp-static-destructor-finds-runtime-gone.gcc"
  holds '.advice == [] and (.sites | any(.function | test("~")))' profile.json
}

@test "each level of the log adds lines, with their places" {
  build_as clang wasteful-copies.c
  local level counts=()
  for level in summary launches operations mappings; do
    run -0 "$FERRY" run --log=$level -- ./clang none
    counts+=(${#lines[@]})
  done
  [[ ${counts[*]} == "1 302 905 907" ]]
  [[ $output == *"host:0: upload 'field' ["*", from $(line_of left_mapped wasteful-copies.c)"* ]]
  LIBOMPTARGET_INFO=0x10 run -0 "$FERRY" run -- ./clang none
  ((${#lines[@]} == 302))
}

@test "a tool that listens to NVTX gets a range for each directive" {
  needs "$SOURCE_DIR/.deps/cuda/lib/libnvToolsExt.so.1"
  "$GCC" -shared -fPIC "$SOURCE_DIR/testsuite/programs/nvtx-tool.c" -o tool.so
  mkdir lib && ln -s "$SOURCE_DIR/.deps/cuda/lib/libnvToolsExt.so.1" lib
  build_as acc wasteful-copies.c
  LD_LIBRARY_PATH=lib NVTX_INJECTION64_PATH=./tool.so run -0 "$FERRY" run -- ./acc unchanged_download
  [[ ${lines[0]} == "push acc enter data at $(line_of left_mapped wasteful-copies.c)" && ${lines[1]} == pop && ${#lines[@]} == 604 ]]
}
