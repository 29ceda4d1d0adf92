# What the command tests share. CMake sets FERRY, SOURCE_DIR, BUILD_DIR and the compilers.
# shellcheck disable=SC2154 # bats' run sets status, output and stderr.
bats_require_minimum_version 1.5.0

export PROGRAMS=$BUILD_DIR/testsuite/programs/bin
export STANDIN=$BUILD_DIR/testsuite/standin
export LIBRARY=$BUILD_DIR/$LIB_DIR/libferry.so

setup() { cd "$BATS_TEST_TMPDIR" || return; }

needs() { [[ -e $1 ]] || skip "needs ${1##*/}, which could not be built here"; }

use_standin() {
  needs "$STANDIN/libcuda.so.1"
  export LD_LIBRARY_PATH=$STANDIN
}

# fails_with PATTERN COMMAND...: it exits with 1, after one error line that matches.
fails_with() {
  local pattern=$1
  shift
  run --separate-stderr "$@"
  echo "status $status; stdout: $output; stderr: $stderr"
  [[ $status == 1 && $stderr == "ferry: error: "* && $stderr != *$'\n'* && $stderr =~ $pattern ]]
}

# all_workloads_pass DEVICE COMMAND...
all_workloads_pass() {
  local device=$1
  shift
  WORKLOADS_SHRINK=64 FERRY_LOG=summary run -0 --separate-stderr "$@"
  [[ $(grep -c ' ok$' <<<"$output") == 11 && $stderr == "ferry: $device:0: 1236 launches, "* ]]
}
