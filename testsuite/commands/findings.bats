#!/usr/bin/env bats
# What the checker's findings tell people, and that doing it helps.
# shellcheck disable=SC2154,SC2030,SC2031,SC2016
load helpers

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  needs "$BUILD_DIR/$LIB_DIR/libferry-check.so"
  export FERRY_CHECK_REPORT=report.json
}

# build CASE COMPILER [FLAG]...
build() {
  "$FERRY" cc --check "${@:2}" -w "-I$SOURCE_DIR"/{benchmarks,testsuite/programs} "$SOURCE_DIR/testsuite/check/cases/$1" -o bug
}

@test "the lines of one cause make one finding, and other causes stay apart" {
  build one-cause-many-lines.c "$GCC" -fopenacc
  local mistake=0 kind
  for kind in stale-host-read stale-host-read unwritten-read missing-wait; do
    run -66 ./bug $((++mistake))
    [[ $output == *"[$kind]"*"also shows at "*".c:"*", "*".c:"*$'\nferry: check: 1 finding' ]]
    jq --exit-status '[.findings[].also_at | length] == [2]' report.json
  done
  run -66 ./bug 5
  jq --exit-status '[.findings[] | .variable, .also_at] == ["rho", [], "out", [], "rho", []]' report.json
}

@test "a working copy and a copy loop come with the suppression that covers them" {
  build one-cause-many-lines.c "$GCC" -fopenacc
  run -66 ./bug 2
  [[ $output =~ working\ copy.*put\ \`([^\`]+)\`\ in\ the\ file ]]
  echo "${BASH_REMATCH[1]}" >rules
  FERRY_CHECK_SUPPRESS=rules run -0 ./bug 2
  jq --exit-status '.findings == [] and .suppressed == 1' report.json

  run -66 ./bug 3
  [[ $output =~ only\ copies.*put\ \`(unwritten-read\ ([^\`]+))\`\ in\ the\ file ]]
  local line=${BASH_REMATCH[2]}
  echo "${BASH_REMATCH[1]}" >rules
  FERRY_CHECK_SUPPRESS=rules run -66 ./bug 3
  jq --exit-status --arg line "$line" '.suppressed == 1 and .findings[0].location != $line' report.json
}

@test "a mend works as it is written" {
  local mistake=0 expected
  for expected in 'present(cells[0:8], marks[0:8])' 'copy(cells[0:8])' 'present(s.p[0:n])' 'acc update self(cells[2:6])'; do
    build mends.c "$GCC" -fopenacc -DMISTAKE=$((++mistake))
    run -66 ./bug
    [[ $output == *"mend: "*"\`$expected\`"*$'\nferry: check: 1 finding' ]]
    build mends.c "$GCC" -fopenacc -DMISTAKE=$mistake "-DMEND=$expected"
    run -0 ./bug
    [[ -z $output ]]
  done
}

@test "a mend says so if only a part of its variable is mapped" {
  printf 'int a[9];\nint main(void) {\n#pragma acc data copy(a[2:3])\n{\n#pragma acc serial present(a[2:3])\na[2] = 1;\na[0] = a[2];\n}\n}\n' >part.c
  "$FERRY" cc --check "$GCC" -fopenacc part.c -o bug
  run -66 ./bug
  [[ $output == *'add `acc update self(a)` before this line, for just the part that is mapped'* ]]
}

@test "the variables that contained procedures use have their names" {
  local level
  for level in -O0 -O1; do
    build names-in-contained.f90 "$GFORTRAN" -fopenacc $level
    run -66 ./bug
    jq --exit-status '[.findings[].variable] == ["grid", "other"]' report.json
  done
}

@test "a section that is too long ends in a summary, whatever it damages" {
  build beyond-and-back.c "$GCC" -fopenacc
  local summary=$'\nferry: check: 1 finding'
  run -66 ./bug
  [[ $output == *"[beyond-allocation]"*"started"*"stopped before a copy"*"$summary" ]]
  run -66 ./bug read
  [[ $output == *"[beyond-allocation]"*"crashed with SIGSEGV"*"$summary" ]]
  run -66 ./bug abort
  [[ $output == *"[beyond-allocation]"*"crashed with SIGABRT"*"$summary" ]]
  jq --exit-status '.incomplete and .findings[0].kind == "beyond-allocation"' report.json
}

@test "a taskwait that is all that needs libgomp, and two queues with one device pointer, are silent" {
  build taskwait-alone.c "$GCC" -fopenmp -Wl,--as-needed
  run -0 ./bug
  [[ -z $output ]]
  build deviceptr-on-two-queues.c "$GCC" -fopenacc
  run -0 ./bug
  [[ -z $output ]]
}

@test "under unified shared memory the host may use what omp_target_alloc gives" {
  build ../../programs/clang-shared-allocation.c "$CLANG"
  run -0 ./bug
  [[ -z $output ]]
  run -66 ./bug unwritten
  [[ $output == *"reads 'values' on the host, where it was never written [unwritten-read]"* ]]
}

@test "merge joins the ranks' reports" {
  build one-cause-many-lines.c "$GCC" -fopenacc
  local rank=0 mistake
  for mistake in 1 1 0 1 4; do PMI_RANK=$((rank++)) ./bug $mistake || true; done
  run -0 --separate-stderr "$FERRY" merge -o all.json report.*.json
  [[ $output == "check: ranks 0-1, 3: "*"[stale-host-read]"*"also at "*"mend: "*"check: rank 4: "*$'\ncheck: 2 findings in 5 ranks' ]]
  [[ $(jq -c '[.format, [.findings[] | .ranks, (.also_at | length)], [.ranks[].findings]]' all.json) == "[1,[[0,1,3],2,[4],2],[1,1,0,1,1]]" ]]

  # A rank that meets the lines in another order, and a report from before findings had several lines.
  jq '.rank = 5 | .findings[0] |= (.location = .also_at[0] | .also_at = ["new.c:1"])' report.0.json >turned.json
  jq '.rank = 6 | del(.findings[].also_at)' report.0.json >old.json
  [[ $("$FERRY" merge --json report.0.json turned.json old.json | jq -c '[.findings[] | .ranks, .also_at[2:]]') == '[[0,5,6],["new.c:1"]]' ]]

  jq '.findings |= map(. + {threads: [], variable: ("a", "b")})' old.json >races.json
  [[ $("$FERRY" merge --json races.json | jq -c '[.findings[].variable]') == '["a","b"]' ]]

  fails_with "merged already" "$FERRY" merge all.json
  "$FERRY" run --profile=profile.json -- true
  fails_with "one is a checker's report and one a profile" "$FERRY" merge profile.json old.json
  jq '.findings[0].kind = 3' old.json >wrong.json
  fails_with "lacks a field, or has a wrong one" "$FERRY" merge wrong.json
}
