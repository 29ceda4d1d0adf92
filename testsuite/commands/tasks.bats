#!/usr/bin/env bats
# The examples of the task graph, built on their own against an installed tree.
# shellcheck disable=SC2154
load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  cmake --install "$BUILD_DIR" --prefix installed
  mv installed "moved tree"
  cp -r "$SOURCE_DIR/examples" .
  CC=$GCC CXX=$GXX cmake -G Ninja -S examples -B built -DCMAKE_PREFIX_PATH="$PWD/moved tree" -DCMAKE_BUILD_TYPE=None
  cmake --build built
}

example() { "$BATS_FILE_TMPDIR/built/$1" "${@:2}"; }
total() { jq ".totals | $1" profile.json; }

@test "both pass on one device and on two" {
  for devices in 1 2; do
    [[ $(FERRY_HOST_DEVICES=$devices example task_fibonacci) == "fibonacci(24) = 46368"*ok ]]
    [[ $(FERRY_HOST_DEVICES=$devices FERRY_PROFILE=profile.json example tiled_cholesky) == *ok ]]
    [[ $(total .launches) == 816 ]]
  done
  [[ $(jq -r '.sites[0].location' profile.json) == *tiled_cholesky.cpp:[0-9]* ]]
}

@test "the factorisation passes in half its matrix's memory, with eviction and without" {
  for evicts in on off; do
    [[ $(FERRY_MEMORY_LIMIT=2176K FERRY_OVERSUBSCRIBE=$evicts FERRY_PROFILE=profile.json example tiled_cholesky) == *"4456448 bytes"*ok ]]
    [[ $(total '.peak_device_bytes <= 4456448 / 2') == true ]]
  done
  FERRY_MEMORY_LIMIT=70K run -1 example tiled_cholesky
  [[ $output == *"the task 'gemm' from"*"out of device memory"* ]]
}

@test "the trace has each task with its edges, and so has the Graphviz file" {
  FERRY_TRACE=trace.json example tiled_cholesky --graphviz >graph.dot
  local edges
  edges=$(grep -c -- '->' graph.dot)
  ((edges > 1500 && $(grep -c label= graph.dot) == 816))
  [[ $(jq -c '[.traceEvents[] | select(.cat == "task")] | group_by(.ph) | map(length)' trace.json) == "[816,$edges,$edges]" ]]
}
