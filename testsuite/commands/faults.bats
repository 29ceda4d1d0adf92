#!/usr/bin/env bats
# Plugins that fail, forks, and the ways in which a process ends.
# shellcheck disable=SC2154
load helpers

# sweep PROGRAM [OPTION]...: each of the plugin's calls fails in turn.
sweep() {
  export FERRY_PLUGIN_PATH=$BUILD_DIR/testsuite/plugins/failing FAILING_INNER=$BUILD_DIR/$LIB_DIR/ferry/ferry-plugin-host.so
  local call status errors=0
  for ((call = 1; ; call++)); do
    status=0
    FAILING_AT=$call timeout -s KILL 20 "$FERRY" run --device failing "${@:2}" -- "$PROGRAMS/$1" >out 2>err || status=$?
    if ((status == 1)) && [[ $(<err) == "ferry: error: "*"an injected failure"* ]]; then
      errors=$((errors + 1))
    elif ((status != 0)) || [[ -s err ]]; then
      echo "$*: call $call: status $status: $(cat out err)"
      return 1
    fi
    [[ $(<out) != "no failure" ]] || break
  done
  ((errors > 15))
}

ends() { timeout -s KILL 60 "$FERRY" run --device host -- "$PROGRAMS/$1" "$2"; }
builds=(acc-process-ends.gcc omp-process-ends.gcc omp-process-ends.clang)

@test "any plugin call that fails gives a clear error or the prescribed value, and spares the host's data" {
  for program in acc-every-construct.gcc omp-every-construct.{gcc,clang}; do
    sweep "$program"
    sweep "$program" --oversubscribe --memory-limit 100K --profile=/dev/null
  done
}

@test "a child that is forked before the first use has devices of its own" {
  for program in "${builds[@]}"; do ends "$program" fork-first; done
}

@test "a child that is forked later gets an error if it uses one, and the parent goes on" {
  for program in "${builds[@]}"; do
    run -0 ends "$program" fork-later
    [[ $(grep -c "^ferry: error: .*forked after its parent had begun to use a device" <<<"$output") == 10 ]]
  done
}

@test "errors on some threads end the process, with one message, while others are at work" {
  for program in "${builds[@]}"; do
    for _ in 1 2 3; do fails_with "only partly present" ends "$program" errors; done
  done
}

@test "an exit with work still queued is clean" {
  for program in acc-process-ends.gcc omp-process-ends.gcc; do
    FERRY_DISTURB_SEED=1 run -0 ends "$program" queued
    [[ -z $output ]]
  done
  LIBOMP_USE_HIDDEN_HELPER_TASK=0 ends omp-process-ends.clang queued
  needs "$PROGRAMS/acc-process-ends.gcc-ptx"
  use_virtual_gpu_as_cuda
  run -0 "$FERRY" run --device cuda --log=summary -- "$PROGRAMS/acc-process-ends.gcc-ptx" queued
  [[ $output == *"201 launches"* ]]
}

@test "a misspelt variable gets one suggestion, and one that is the user's own gets none" {
  run -0 env FERRY_MEMORY_LIMT=1G ferry_log=on FERRY_ROOT=/opt "$FERRY" run -- "$PROGRAMS/acc-every-construct.gcc"
  [[ ${#lines[@]} == 2 && $output == *"FERRY_MEMORY_LIMT is not a setting"*"did you mean FERRY_MEMORY_LIMIT?"* && $output == *"mean FERRY_LOG?"* ]]
  run -0 env FERRY_DEVCIE=host LD_PRELOAD="$LIBRARY" "$PROGRAMS/acc-every-construct.gcc"
  [[ $output == *"did you mean FERRY_DEVICE?" ]]
}
