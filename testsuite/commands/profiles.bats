#!/usr/bin/env bats
# Profiles of real codes: advice that spans lines, kernel templates, and named ranges.
# shellcheck disable=SC2154,SC2016,SC2030,SC2031
load helpers

holds() { jq --exit-status "$@" >/dev/null || { cat "${@: -1}" && false; }; }

copy_sources() { cp -r "$SOURCE_DIR"/testsuite/programs/{kernel-library,kernel-templates.?pp,no-data-region.c,named-ranges.*} .; }

# link_for DEVICE COMPILER WORD...: makes ./program with -g, and has it run there.
link_for() {
  export FERRY_DEVICE=$1
  "$FERRY" cc --device "$1" "$2" -g -w "-I$SOURCE_DIR/testsuite/programs" "-I$SOURCE_DIR/benchmarks" "${@:3}" -o program
}

# advises_on_all_lines STEPS
advises_on_all_lines() {
  FERRY_PROFILE=profile.json ./program "$1"
  holds --argjson copies $((6 * $1 - 2)) --arg places "$(for mark in second third first; do line_of $mark no-data-region.c; done)" \
    '.kernels_on_cpu and (.advice | length == 1 and (.[0] | .kind == "round_trip" and .variables == ["field"]
      and .count == $copies and ([.lines[].location] | join("\n")) == $places))' profile.json
}

# Each row has a count of launches of its own.
has_rows_of_templates() {
  FERRY_PROFILE=profile.json FERRY_TRACE=trace.json ./program
  local source=kernel-templates.cpp execute inline
  execute=$(line_of execute kernel-library/detail/loop.hpp) inline=$(line_of each_inline kernel-library/library.hpp)
  diff - <(jq -r '.sites | sort_by(.launches)[]
    | [.launches, (., .within // empty | (.location | ltrimstr("./")), .function)] | join(" ")' profile.json) <<END
1 $(line_of first $source) main $execute library::Loop<Shift>::execute
2 $(line_of own_each $source) own_each<Shift>
3 $(line_of own_each $source) own_each<Scale>
4 $(line_of second $source) main $execute library::Loop<Shift>::execute
5 $(line_of solve kernel-templates.hpp) solve $execute library::Loop<Scale>::execute
6 $(line_of third $source) main $inline library::each_inline<Shift>
7 $(line_of fourth $source) main $inline library::each_inline<Scale>
8 $(line_of fifth $source) main $inline library::each_inline<Shift>
END
  holds 'all(.sites[]; .kernel_seconds > 0 and (.bytes_to_host / 800 | floor) == .launches)' profile.json
  holds '[.traceEvents[] | select(.cat == "kernel")] | [group_by(.name)[] | length] | sort == [range(1; 9)]' trace.json
}

@test "a port with no data region gets one piece of advice for all its lines" {
  copy_sources
  link_for host "$GCC" -fopenacc no-data-region.c
  advises_on_all_lines 50
  FERRY_PROFILE=on run -0 ./program 50
  [[ ${lines[-1]} == "ferry: advice (up to "*"% without kernels): no-data-region.c:"*", no-data-region.c:"*": 'field': fetched and sent back"* ]]
}

@test "each instantiation has a row, and a library's construct has its caller" {
  copy_sources
  link_for host "$GXX" -fopenmp -O2 kernel-templates.cpp
  has_rows_of_templates
  FERRY_PROFILE=on run -0 ./program
  [[ $output == *"  $(line_of second kernel-templates.cpp) in main, through "*"loop.hpp:"*" in library::Loop<Shift>::execute (omp target)"* ]]
  fails_with "loop.hpp:.*only partly present.*called from $(line_of first kernel-templates.cpp) in main" ./program mistake

  link_for host "$CLANG" --driver-mode=g++ -fopenmp -O2 kernel-templates.cpp
  has_rows_of_templates
  fails_with "called from $(line_of first kernel-templates.cpp) in main" ./program mistake

  for rank in 0 1; do PMI_RANK=$rank FERRY_PROFILE=p.json ./program; done
  run -0 "$FERRY" merge -o all.json p.?.json
  [[ $output == *" in own_each<Scale> (rank "* && $output == *" in solve, through "* ]]
  holds '([.sites[].launches] | sort == [range(2; 17; 2)]) and ([.sites[].within // empty] | length == 6)' all.json
}

@test "so they have without optimisation" {
  only_in_the_long_suite
  copy_sources
  link_for host "$GXX" -fopenmp kernel-templates.cpp
  has_rows_of_templates
  link_for host "$CLANG" --driver-mode=g++ -fopenmp kernel-templates.cpp
  has_rows_of_templates
}

@test "the virtual GPU gives the same advice and rows for GCC's code" {
  needs_cuda_plugin
  needs "$PROGRAMS/acc-workloads.gcc-ptx"
  copy_sources
  link_for virtual "$GCC" -fopenacc -O2 no-data-region.c
  advises_on_all_lines 20
  link_for virtual "$GXX" -fopenmp -O2 kernel-templates.cpp
  has_rows_of_templates
}

@test "the virtual GPU gives the same rows for Clang's code" {
  only_in_the_long_suite
  needs_cuda_plugin
  command -v ptxas || skip "needs ptxas on the path"
  copy_sources
  link_for virtual "$CLANG" --driver-mode=g++ -fopenmp -O2 kernel-templates.cpp
  has_rows_of_templates
}

@test "a range has the work that was queued in it, from C and from C++" {
  copy_sources
  local build
  for build in "$CLANG -fopenmp" "$GXX -fopenacc"; do
    # shellcheck disable=SC2086 # It is a compiler and its flag.
    link_for host $build named-ranges.c
    FERRY_PROFILE=profile.json FERRY_TRACE=trace.json ./program
    holds '(.ranges | map({key: (.path | join("/")), value: .}) | from_entries) as $named | (.ranges | length == 3)
      and ($named.step | .count == 3 and .launches == 6 and .bytes_to_host == 24000 and .bytes_to_device < 8000)
      and ($named.step.kernel_seconds - .totals.kernel_seconds | fabs < 1e-9)
      and ($named["step/advance"] | .name == "advance" and .count == 6 and .bytes_to_host == 0 and .seconds < $named.step.seconds)
      and ($named["left \"open\"\n"] | .count == 1 and .seconds > 0)' profile.json
    holds '[.traceEvents[] | select(.cat == "range")] | ([group_by(.name)[] | length] == [6, 1, 3]) and (.[2] as $step
      | $step.name == "step" and all(.[0, 1]; .ts >= $step.ts and .ts + .dur <= $step.ts + $step.dur + 0.01))' trace.json
  done
  # Clang's helper threads launch its queued kernels at some later time.
  holds '.ranges[] | select(.name == "advance") | .launches == 6 and .kernel_seconds > 0' profile.json
  FERRY_PROFILE=on run -0 ./program
  [[ $output == *"GB/s  range"*"  'step': "*", entered 3 times"$'\n'*"    'advance': "*", entered 6 times"* && $output == *"'left \"open\"\\x0a'"* ]]
  run -0 ./program
  [[ -z $output ]]
  fails_with "named-ranges.c:.* ferry_range_pop: this thread is in no range" ./program pop
  fails_with "ferry_range_push: the name is a null pointer" ./program null

  for rank in 0 1; do PMI_RANK=$rank FERRY_PROFILE=p.json ./program; done
  jq '(.ranges[] | select(.name == "advance").seconds) = 1 + 2 * .rank' p.0.json >fast.json
  jq '(.ranges[] | select(.name == "advance").seconds) = 1 + 2 * .rank' p.1.json >slow.json
  run -0 "$FERRY" merge -o all.json fast.json slow.json
  [[ $output == *"time in ranges:"*"1.00 s    3.00 s       50%  'step' > 'advance' (rank 1)"* ]]
  holds '.ranges | length == 3 and (.[0] | .count == 12 and .launches == 12 and .seconds == 4 and .imbalance == 0.5)' all.json
}

@test "Fortran names ranges too, and NVTX gets them" {
  copy_sources
  link_for host "$GFORTRAN" -fopenacc named-ranges.f90
  FERRY_PROFILE=profile.json ./program
  holds '[.ranges[] | [.path, .launches]] | sort == [[["check"], 0], [["time step"], 1], [["time step", "fill"], 1]]' profile.json

  needs "$SOURCE_DIR/.deps/cuda/lib/libnvToolsExt.so.1"
  "$GCC" -shared -fPIC "$SOURCE_DIR/testsuite/programs/nvtx-tool.c" -o tool.so
  mkdir lib && ln -s "$SOURCE_DIR/.deps/cuda/lib/libnvToolsExt.so.1" lib
  LD_LIBRARY_PATH=lib NVTX_INJECTION64_PATH=./tool.so run -0 ./program
  [[ ${lines[*]} == "push time step push fill push acc compute region at named-ranges.f90:"*" pop pop pop push check pop" ]]
}

@test "what is left mapped is one line of advice, and none after a fatal error" {
  copy_sources
  link_for host "$GCC" -fopenacc named-ranges.c
  FERRY_PROFILE=on run -0 ./program
  [[ $(grep 'still mapped' <<<"$output") == "ferry: advice: $(line_of larger named-ranges.c), $(line_of smaller named-ranges.c): 'other', 'field': still mapped at exit, in 2 mappings (23.44 KiB); add \`exit data\` if its memory is needed earlier" ]]
  local mistake
  for mistake in pop fault; do
    FERRY_PROFILE=on run -1 ./program $mistake
    [[ $output == *"ferry: error: "*"in all"* && $output != *"still mapped"* ]]
  done
}
