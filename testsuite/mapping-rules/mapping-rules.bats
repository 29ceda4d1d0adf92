#!/usr/bin/env bats
# Runs of this directory's programs in which Ferry's own words are judged too.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

@test "a section of length -1 is an error, and not taken for an iterator" {
  local build place
  for build in gcc clang gcc16; do
    needs "$PROGRAMS/omp-enter-data-negative-bound.$build"
    for place in heap stack; do
      fails_with "more than memory has; is a section's length negative" \
        "$FERRY" run -- "$PROGRAMS/omp-enter-data-negative-bound.$build" $place
    done
  done
}

# passes_the_checker SOURCE FLAG
passes_the_checker() {
  needs "$BUILD_DIR/$LIB_DIR/libferry-check.so"
  local compiler=$GCC
  [[ $1 != *.f90 ]] || compiler=$GFORTRAN
  "$FERRY" cc --check "$compiler" "$2" -O2 -w "-I$SOURCE_DIR/testsuite/programs" "$BATS_TEST_DIRNAME/$1" -o checked
  run -0 ./checked
  [[ -z $output ]]
}

@test "the checker finds nothing in scalars that a queued region leaves as they are" {
  passes_the_checker acc-async-loop-counter-inside-data-region.c -fopenacc
}

@test "the checker finds nothing in regions that have lost their depend clauses" {
  passes_the_checker omp-combined-depend.f90 -fopenmp
}

@test "the checker follows a struct that is mapped after its pointees" {
  passes_the_checker acc-struct-after-its-pointees.c -fopenacc
}

# evicts DEVICE LIMIT PROGRAM...
evicts() {
  local program
  for program in "${@:3}"; do
    needs "$PROGRAMS/$program"
    run -0 --separate-stderr "$FERRY" run --device "$1" --oversubscribe --memory-limit "$2" --log=summary -- \
      "$PROGRAMS/$program" 1 $((LONG_SUITE ? 10 : 1)) 2000000
    [[ $stderr =~ \ [1-9][0-9]*\ evictions ]]
  done
}

@test "random directives follow the model while the host device evicts" {
  FERRY_DISTURB_SEED=1 evicts host 6M acc-random-directives.gcc omp-random-directives.{gcc,clang}
}

@test "random directives follow the model while the virtual GPU evicts" {
  needs_cuda_plugin
  evicts virtual 8M acc-random-directives.gcc-ptx omp-random-directives.{gcc-ptx,clang-cuda12}
}
