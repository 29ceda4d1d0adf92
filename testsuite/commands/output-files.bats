#!/usr/bin/env bats
# The profile, the trace and the checker's report, whatever the program does to its processes.
# shellcheck disable=SC2154,SC2016
load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local flags=(-g -fopenacc "-I$SOURCE_DIR/benchmarks" "$SOURCE_DIR/testsuite/programs/processes.c")
  "$FERRY" cc --device host "$GCC" "${flags[@]}" -o processes
  [[ ! -e $BUILD_DIR/$LIB_DIR/libferry-check.so ]] || "$FERRY" cc --check "$GCC" "${flags[@]}" -o checked
  PATH=$BATS_FILE_TMPDIR:$PATH
  ulimit -c 0
}

observed() { env --default-signal "$FERRY" run --device host --profile=p.json --trace t.json -- "$@"; }

# recorded LAUNCHES: what each process has, in rising order, in both kinds of file.
recorded() {
  [[ $(jq --slurp --compact-output 'map(.totals.launches) | sort' p*.json) == "$1" ]] &&
    [[ $(jq --slurp --compact-output 'map([.traceEvents[] | select(.cat == "kernel")] | length) | sort' t*.json) == "$1" ]]
}

@test "a process that is cut short leaves most of its work, in files that say so" {
  local ending file
  for ending in "raise 2" "raise 6" "raise 9" "raise 15" _exit exec; do
    # shellcheck disable=SC2086 # It has two words.
    observed processes 100 $ending || true
    jq --exit-status '.incomplete and .totals.launches >= 50 and .sites[0].function == "launch"' p.json
    jq --exit-status '.incomplete and ([.traceEvents[] | select(.cat == "kernel")] | length >= 50)' t.json
  done
  for file in p.json t.json; do
    run -0 --separate-stderr "$FERRY" merge --output merged.json $file
    [[ $output == *"$file (incomplete)"* && $stderr == "ferry: warning: '$file' is incomplete"* ]]
    jq --exit-status .incomplete merged.json
  done
}

@test "a long run's profile is brought up to date as time passes" {
  run -137 observed processes 69 sleep 1 raise 9
  jq --exit-status '.totals.launches == 70' p.json
}

@test "a whole run's files replace an earlier run's, and nothing is said of them" {
  observed processes 100 _exit
  run -0 observed processes 3
  [[ -z $output ]]
  recorded '[3]'
  run -0 "$FERRY" merge p.json
  [[ $output != *incomplete* && $(jq --slurp 'any(has("incomplete"))' p.json t.json) == false ]]
  FERRY_PROFILE=p.json FERRY_TRACE=t.json processes 4
  FERRY_PROFILE=p.json FERRY_TRACE=t.json processes 5
  recorded '[5]'
}

@test "each program of a script has files of its own, which merge" {
  run -0 observed sh -c 'processes 100; "$0" run -- processes 3; processes 20 & processes 21; wait' "$FERRY"
  [[ $output == *"note: the profile of 'processes' goes to '$PWD/p."[1-9]*".json'"* ]]
  recorded '[3,20,21,100]'
  run -0 "$FERRY" merge --json p*.json
  jq --exit-status '.totals.launches == 144' <<<"$output"

  observed processes 1
  run -0 --separate-stderr "$FERRY" merge p*.json
  [[ $stderr == *"is from another run than 'p.json'"* ]]
}

@test "linked programs are one run if a variable says so, and through exec" {
  export FERRY_PROFILE=p.json FERRY_TRACE=t.json
  FERRY_RUN_ID='job "7"' sh -c 'processes 1; processes 2'
  recorded '[1,2]'
  rm ./*.json
  processes 1 exec 1 exec 3
  [[ $(jq --slurp --compact-output 'map(.totals.launches) | sort' p*.json) == '[1,1,3]' && $(echo t*.json | wc -w) == 3 ]]
}

@test "the programs of one rank count as that rank" {
  PMI_RANK=0 observed sh -c 'processes 1; processes 2'
  PMI_RANK=1 observed processes 4
  local file
  for file in p.*.json; do jq '.totals.kernel_seconds = .totals.launches | .totals.copy_seconds = 0' "$file" >"timed-$file"; done
  run -0 "$FERRY" merge timed-*
  [[ $output == *"rank 0, process "[1-9]*"imbalance: rank 1 has 14% more"* ]]
  PMI_RANK=0 observed processes 1
  fails_with "are both rank 0, of different runs" "$FERRY" merge p.*.json
}

@test "a forked worker records its own work, and an idle child leaves no file" {
  mkdir elsewhere
  observed processes query fork fork 100
  recorded '[0,100]'
  rm ./*.json
  FERRY_PROFILE=p.json FERRY_TRACE=t.json processes query fork chdir elsewhere 7
  recorded '[0,7]'
  rm ./*.json
  observed processes 5 fork
  recorded '[5]'
  run -0 "$FERRY" run --device host --profile --trace /dev/null -- processes query fork 9
  [[ $output == *"warning: a forked process's work is not all recorded"*" 9 "*"in all"* ]]
}

@test "a program that closes all descriptors keeps its files, and so does Ferry" {
  mkdir elsewhere
  FERRY_PROFILE=p.json FERRY_TRACE=t.json processes 1 closefrom chdir elsewhere results 2
  [[ $(sort elsewhere/results.* | uniq --count) =~ ^\ *8\ my\ results$ ]]
  recorded '[3]'

  run -0 observed processes 1 remove p.json closefrom results 2
  [[ $output == *"could not write all of the profile"*"has closed it"* && $(sort --unique results.*) == "my results" ]]
  "$FERRY" run --device host --trace /dev/stdout -- processes 1 closefrom results 2 | cat >t.json
  [[ $(sort --unique results.*) == "my results" ]]
  jq --exit-status '[.traceEvents[] | select(.cat == "kernel")] | length == 3' t.json
}

@test "what a program prints to a closed output stays out of the files" {
  observed processes 1 print 1 >&-
  recorded '[2]'
  run -1 grep printed p.json t.json
}

@test "the checker's report survives the same" {
  needs "$BATS_FILE_TMPDIR/checked"
  export FERRY_CHECK_REPORT=report.json
  reports() { [[ $(jq --slurp --compact-output 'map([(.findings | length), .incomplete]) | sort' report*.json) == "$1" ]] && rm report*.json; }
  run -143 checked stale raise 15
  reports '[[1,true]]'
  run -0 "$FERRY" run -- sh -c 'checked stale; checked 1'
  reports '[[0,null],[1,null]]'
  run -66 checked query fork stale
  reports '[[0,null],[1,null]]'
  run -66 checked closefrom results stale
  [[ $(sort --unique results.*) == "my results" ]]
  run -66 checked stale
  reports '[[1,null]]'
}

@test "the files of version 0.1 merge whole" {
  local released=$SOURCE_DIR/testsuite/commands/version-0.1
  run -0 "$FERRY" merge --json "$released"/profile.*.json
  jq --exit-status --slurpfile first "$released/profile.0.json" '.totals.launches == 500 and (has("incomplete") | not)
    and (.sites | length) == ($first[0].sites | length) and (.advice | length) > 0' <<<"$output"
  run -0 "$FERRY" merge --json "$released"/trace.*.json
  jq --exit-status '([.traceEvents[] | select(.cat == "kernel").pid]) == [1, 1, 2, 2, 2]' <<<"$output"
}
