#!/usr/bin/env bats
# Checking on the virtual GPU. testsuite/kernel-bugs has the bugs that it finds.
# shellcheck disable=SC2154,SC2030,SC2031
load helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  [[ -e $PROGRAMS/loops-c-acc-O2.gcc-ptx ]] || return 0
  cp "$SOURCE_DIR/examples/racy-sum.c" sum.c
  "$FERRY" cc --device virtual "$GCC" -g -O2 -fopenacc sum.c -o sum
}

setup() {
  cd "$BATS_FILE_TMPDIR" || return
  needs_cuda_plugin
  needs "$BUILD_DIR/$LIB_DIR/libferry-check.so"
  needs sum
  checked=("$FERRY" run --device virtual --check --)
}

@test "a race has the variable, both lines, both threads and the mend, also as JSON" {
  FERRY_CHECK_REPORT=report.json run -66 --separate-stderr "${checked[@]}" ./sum
  local thread='\(gang [0-9]+, vector lane [0-9]+\)'
  local line="^ferry: check: sum.c:10: $thread writes 'total' while $thread writes it at sum.c:10 .data-race.$"
  [[ ${stderr_lines[0]} =~ $line ]]
  [[ ${stderr_lines[1]} == "ferry:   in the kernel launched at sum.c:9 in main" && ${stderr_lines[-1]} == "ferry: check: 1 finding" ]]
  jq --exit-status '.format == 1 and (.findings | length == 1) and (.findings[0] | .kind == "data-race" and (.is_note | not) and
    .function == "main" and .variable == "total" and .element == "total" and .other == "sum.c:10" and (.threads | unique | length == 2))' report.json
}

@test "following the mend ends the race" {
  run -66 "${checked[@]}" ./sum
  [[ $output =~ reduction\([^\)]*\) ]]
  sed "s/copy(total)/& ${BASH_REMATCH[0]}/" sum.c >mended.c
  "$FERRY" cc --device virtual "$GCC" -O2 -fopenacc mended.c -o mended
  run -0 "${checked[@]}" ./mended
  [[ $output == 10000 ]]
}

@test "a race can be suppressed" {
  for pattern in total sum.c:10 main; do
    echo "data-race $pattern" >suppressions
    FERRY_CHECK_SUPPRESS=suppressions run -0 --separate-stderr "${checked[@]}" ./sum
    [[ -z $stderr ]]
  done
}

@test "a script around the program leaves its report alone" {
  FERRY_CHECK_REPORT=script.json run -0 "${checked[@]}" sh -c './sum; env true'
  jq --exit-status '.findings[0].kind == "data-race"' script.json
}

@test "a checked build for the virtual GPU has its host code checked in the same run" {
  sed 's/copy(total)/copyin(total)/' sum.c >both.c
  "$FERRY" cc --check --device virtual "$GCC" -O1 -fopenacc both.c -o both
  run -66 ./both
  [[ $output == *"both.c:10: "*"[data-race]"*"both.c:12: reads 'total' on the host, but the kernel at both.c:10 changed it"* ]]
  run -66 "${checked[@]}" ./both
  [[ $output == *"ferry: check: 2 findings"* ]]
}
