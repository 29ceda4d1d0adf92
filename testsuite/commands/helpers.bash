# What the command tests share. CMake sets FERRY, VIRTUAL_GPU, SOURCE_DIR, BUILD_DIR and the compilers.
# shellcheck disable=SC2154 # bats' run sets status, output and stderr.
bats_require_minimum_version 1.5.0

export PROGRAMS=$BUILD_DIR/testsuite/programs/bin
export FERRY_VIRTUAL_STRICT=on FERRY_VIRTUAL_ARCH=$GPU_ARCH
export LIBRARY=$BUILD_DIR/$LIB_DIR/libferry.so

setup() { cd "$BATS_TEST_TMPDIR" || return; }

needs() { [[ -e $1 ]] || skip "needs ${1##*/}, which this build lacks"; }

only_in_the_long_suite() { ((LONG_SUITE)) || skip "runs under scripts/test --all"; }

needs_cuda_plugin() { needs "$BUILD_DIR/$LIB_DIR/ferry/ferry-plugin-cuda.so"; }

# Ferry then sees a machine that has a GPU.
use_virtual_gpu_as_cuda() {
  needs_cuda_plugin
  export LD_LIBRARY_PATH=$VIRTUAL_GPU
}

# For tests of what Ferry does with a GPU's times; see clocked_plugin.cpp.
use_made_up_clock() {
  use_virtual_gpu_as_cuda
  export FERRY_PLUGIN_PATH=$BUILD_DIR/testsuite/plugins/clocked CLOCKED_INNER=$BUILD_DIR/$LIB_DIR/ferry/ferry-plugin-cuda.so
}

# fails_with PATTERN COMMAND...: it exits with 1, after one error that matches. The error's further
# lines are indented.
fails_with() {
  local pattern=$1
  shift
  run --separate-stderr "$@"
  echo "status $status; stdout: $output; stderr: $stderr"
  [[ $status == 1 && $stderr == "ferry: error: "* && ${stderr//$'\nferry:   '/} != *$'\n'* && $stderr =~ $pattern ]]
}

# build_as BUILD SOURCE [FLAG]...: makes ./BUILD with -g, as acc, omp or clang.
build_as() {
  local source=$2 compiler=$GCC
  [[ $source == /* ]] || { cp "$SOURCE_DIR/testsuite/programs/$source" . 2>/dev/null || true; }
  [[ $source != *.f90 ]] || compiler=$GFORTRAN
  [[ $source != *.cpp ]] || compiler=$GXX
  local flags=(-foffload=disable -fopenmp)
  [[ $1 != acc ]] || flags=(-foffload=disable -fopenacc)
  [[ $1 != clang ]] || compiler=$CLANG flags=(-fopenmp -fopenmp-targets=x86_64-pc-linux-gnu)
  "$compiler" "${flags[@]}" -g -w "-I$SOURCE_DIR/testsuite/programs" "-I$SOURCE_DIR/benchmarks" "$source" "${@:3}" -o "$1"
}

# line_of MARK FILE: "FILE:LINE" for the line after the comment that starts with MARK.
line_of() { echo "$2:$(awk -v mark="$1" '$0 ~ "(/\\*|!) " mark "( |$)" { print NR + 1; exit }' "$2")"; }

# all_workloads_pass DEVICE COMMAND...
all_workloads_pass() {
  local device=$1
  shift
  WORKLOADS_SHRINK=64 FERRY_LOG=summary run -0 --separate-stderr "$@"
  [[ $(grep -c ' ok$' <<<"$output") == 11 && $stderr == "ferry: $device:0: 1236 launches, "* ]]
}
