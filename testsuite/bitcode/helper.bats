#!/usr/bin/env bats
# Starting the helper from somebody else's process, and from many at once.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016
load common

@test "it starts only for bitcode, and LLVM stays out of the program" {
  count_starts
  "$FERRY" run --device host -- "$PROGRAMS/omp-start-up.clang"
  [[ ! -e starts ]]
  LD_DEBUG=files run -0 "$FERRY" run -- "$small"
  [[ $(starts) == 1 && $output == *libferry* && $output != *libLLVM* ]]
}

@test "the program may ignore SIGCHLD, reap all children, signal its group or close its streams" {
  local way
  for way in ignores reaps signals closes; do
    FERRY_KERNEL_CACHE=off FERRY_PROFILE=$way.json "$FERRY" run -- "$small" $way
    jq --exit-status '.totals.launches == 1' $way.json
  done
  [[ ! -e cache ]]
}

@test "it inherits neither what is preloaded, nor a rank, nor open files" {
  replace_helper "{ cat /proc/\$\$/environ; ls /proc/\$\$/fd; } | tr '\\0' '\\n' >${PWD@Q}/inherited" "exec ${helper@Q} \"\$@\""
  OMPI_COMM_WORLD_RANK=0 "$FERRY" run -- "$small" 77</dev/null
  grep '^LD_LIBRARY_PATH=' inherited
  run -1 grep -E '^(LD_PRELOAD|OMPI|FERRY|77$)' inherited
}

@test "of many ranks that start at once, one compiles" {
  command -v mpirun >/dev/null || skip "needs Open MPI"
  count_starts
  FERRY_VIRTUAL_DEVICES=2 run -0 timeout -s KILL 120 mpirun --allow-run-as-root --oversubscribe --bind-to none \
    --mca oob_tcp_if_include lo --mca plm isolated -n 8 "$FERRY" run --device virtual:rank --log=summary -- "$small" </dev/null
  [[ $(grep -c ' 1 launches' <<<"$output") == 8 && $(starts) == 1 ]]
  [[ $(cd cache/ferry && echo *.ptx*) =~ ^[0-9a-f]{32}\.ptx$ ]]
}

@test "a damaged file is compiled again, and a cache that cannot be made is no error" {
  count_starts
  "$FERRY" run -- "$small"
  truncate --size=-10 cache/ferry/*.ptx
  "$FERRY" run -- "$small"
  [[ $(starts) == 2 ]]
  XDG_CACHE_HOME=$PWD/starts "$FERRY" run -- "$small"
}

@test "a helper that fails is reported, whatever becomes of its status, and nothing is cached" {
  replace_helper 'kill -KILL $$'
  fails_with "LLVM $LLVM_VERSION could not compile .*: it was ended by signal 9" "$FERRY" run -- "$small"
  replace_helper "echo 'libLLVM.so: cannot open shared object file' >&2" "exit 127"
  fails_with "could not compile .*: libLLVM.so: cannot open" "$FERRY" run -- "$small" ignores
  replace_helper "printf 'ptx 100\\n.version 7.8'"
  fails_with "could not compile .*: it ended without a word" "$FERRY" run -- "$small" ignores
  chmod -x plugins/*
  fails_with "cannot run '.*ferry-llvm-$LLVM_VERSION': Permission denied" "$FERRY" run -- "$small"
  [[ $(ls cache/ferry) == lock ]]
}

@test "a program that is killed while it compiles leaves no helper and no lock behind" {
  mkfifo input output
  replace_helper "exec ${helper@Q} \"\$@\" <${PWD@Q}/input >${PWD@Q}/output"
  "$FERRY" run -- "$small" 3>&- &
  local program=$! to_helper from_helper
  exec {to_helper}>input {from_helper}<output
  # More than a pipe holds: the helper has begun to read, and waits for the rest.
  head --bytes=1M /dev/zero >&"$to_helper"
  kill -KILL "$program"
  timeout 60 cat <&"$from_helper"
  FERRY_PLUGIN_PATH='' timeout 60 "$FERRY" run -- "$small"
}
