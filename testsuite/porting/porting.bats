#!/usr/bin/env bats
# What Ferry says of this directory's programs.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

@test "a pointer with no clause gets one warning for each kernel, with its mends" {
  local source=$BATS_TEST_DIRNAME/acc-implicit-pointer.c
  build_as acc "$source" -O2
  ALSO_UNMAPPED=1 run -1 --separate-stderr "$FERRY" run -- ./acc
  (($(grep -c 'warning: ' <<<"$stderr") == 2))
  [[ $stderr == *"$(line_of advance "$source" | xargs basename) in advance"*"no clause names"* ]]
  [[ $stderr =~ it\ points\ into\ \'(even|odd)\' && $stderr == *"present("*"--rules nvidia"* ]]
  ALSO_UNMAPPED=1 run -0 "$FERRY" run --rules " NVidia" -- ./acc
  [[ -z $output ]]
}

@test "a strided dummy is an error that names the flag" {
  fails_with "only partly present.*--rules nvidia" \
    "$FERRY" run -- "$PROGRAMS/acc-strided-dummy-of-present-array.gcc"
}

@test "an update from C that is too long stays an error, also beside Fortran" {
  "$GFORTRAN" -fopenacc -foffload=disable -c "$BATS_TEST_DIRNAME/acc-update-noncontiguous-face.f90" -o faces.o
  objcopy --localize-symbol=main faces.o
  build_as acc "$BATS_TEST_DIRNAME/acc-update-past-the-end.c" faces.o -lgfortran
  fails_with "only partly present" "$FERRY" run --rules nvidia -- ./acc
  [[ $stderr != *nvidia* ]]
}

@test "an attachment that cannot be made gets a warning, and a fault repeats it" {
  build_as omp "$BATS_TEST_DIRNAME/omp-scalar-and-pointer-members.c" -O0
  run --separate-stderr "$FERRY" run -- ./omp
  [[ $stderr == "ferry: warning: "*"pointer to 'values'"*" in 't', is not mapped"*"map the whole of 't'"* ]]
  needs "$PROGRAMS/omp-scalar-and-pointer-members.gcc-ptx"
  run -1 --separate-stderr "$FERRY" run --device virtual -- "$PROGRAMS/omp-scalar-and-pointer-members.gcc-ptx"
  [[ $stderr == *"warning: "*"cannot be attached"*"error: "*"it had this warning: "*"cannot be attached"* ]]
}

@test "the checker follows declared allocatables, and sees a kernel leave its mapping" {
  needs "$BUILD_DIR/$LIB_DIR/libferry-check.so"
  "$FERRY" cc --check "$GFORTRAN" -fopenacc -O1 -w "$BATS_TEST_DIRNAME/acc-declare-create-allocatables.f90" -o declared
  sed 's/do i = 1, size(v)/do i = 1, size(v) + 1/' "$BATS_TEST_DIRNAME/acc-strided-dummy-of-present-array.f90" >overrun.f90
  "$FERRY" cc --check "$GFORTRAN" -fopenacc -O1 -w overrun.f90 -o overrun
  # It changes each side on purpose, but to deallocate such an array is no mistake.
  run -66 ./declared
  [[ $(grep -o '\[[a-z-]*\]$' <<<"$output" | sort -u | xargs) == "[stale-device-read] [stale-host-read]" ]]
  FERRY_RULES=nvidia run -66 ./overrun
  [[ $output == *outside-section* ]]
}
