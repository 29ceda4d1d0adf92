#!/usr/bin/env bats
# What GCC's programs get beyond running: reports, tools, and errors from the newer routines.
# shellcheck disable=SC2154
load helpers

@test "the dump lists each queue's pending work, and does not wait for it" {
  run -0 --separate-stderr timeout 60 "$FERRY" run -- "$PROGRAMS/acc-reports.gcc" queues
  [[ $stderr == "ferry: host:0: queue 12:
ferry: host:0:   launch 'dump_queues._omp_fn.0', 8 bytes to the device, from "*"
ferry: host:0:   update, 1 KiB to the host, from "*"
ferry: host:0: the default queue:
ferry: host:0:   wait for other queues, from "*"
ferry: no work is pending" ]]
}

@test "the log points out a pointer whose struct is not mapped" {
  run -0 --separate-stderr "$FERRY" run --log -- "$PROGRAMS/acc-reports.gcc" attach
  [[ $stderr == *"note: the pointer at $output is not attached"* ]]
  run -0 --separate-stderr "$FERRY" run --log -- "$PROGRAMS/acc-fortran-routines.gcc"
  [[ $stderr != *"not attached"* ]]
}

@test "the log points out a constant that is not copied back" {
  run -0 --separate-stderr "$FERRY" run --log -- "$PROGRAMS/acc-constant-is-not-copied-back.gcc"
  [[ $stderr == *"(16 bytes) is read-only, so it is not copied back"* ]]
}

@test "ACC_PROFLIB starts each tool once, whether or not libgomp is loaded" {
  local program=$PROGRAMS/acc-reports.gcc events="init()enter(alloc create up())"
  ACC_PROFLIB=" $PROGRAMS/acc-tool.gcc ;" run -0 "$FERRY" run -- "$program" attach
  [[ $output == "started ${events}0x"*"exit " ]]
  ACC_PROFLIB=$PROGRAMS/acc-tool.gcc LD_PRELOAD="$LIBRARY libgomp.so.1" run -0 "$program" attach
  [[ $output == "started ${events}0x"*"exit " ]]
}

@test "a tool that cannot be used is an error" {
  local program=$PROGRAMS/acc-reports.gcc
  ACC_PROFLIB=missing.so fails_with "ACC_PROFLIB names 'missing.so', which cannot be loaded" \
    "$FERRY" run -- "$program" attach
  ACC_PROFLIB=libm.so.6 fails_with "does not define acc_register_library" "$FERRY" run -- "$program" attach
}

@test "a Fortran array with gaps is refused" {
  fails_with "acc_copyin: the array is not contiguous" "$FERRY" run -- "$PROGRAMS/acc-fortran-routines.gcc" gaps
}

@test "GCC 16: absent data under present is an error" {
  needs "$PROGRAMS/omp-additions-of-gcc-16.gcc16"
  fails_with "omp target update: .* is not present" "$FERRY" run -- "$PROGRAMS/omp-additions-of-gcc-16.gcc16" absent
}

@test "GCC 16: interop objects of the CUDA plugin" {
  needs "$PROGRAMS/omp-additions-of-gcc-16.gcc16"
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_DEVICES=2 run -0 "$FERRY" run --device cuda -- "$PROGRAMS/omp-additions-of-gcc-16.gcc16" cuda
}

@test "libgomp's rules make an unmatched pointer null" {
  run -1 "$FERRY" run --rules " LibGomp" -- "$PROGRAMS/omp-unmatched-pointer-becomes-null.gcc"
  [[ $output == *"got 0,"* ]]
  fails_with "FERRY_RULES is 'old', but must be standard, libgomp or nvidia" "$FERRY" run --rules old -- true
}

@test "ferry cc gives each gfortran Ferry's module, and keeps it from folding the device's answers" {
  local compiler
  cat >ask.f90 <<'END'
use openacc
use omp_lib
logical :: by_openacc, by_openmp
!$acc serial copyout(by_openacc)
by_openacc = acc_on_device(acc_device_ferry_host)
!$acc end serial
!$omp target map(from: by_openmp)
by_openmp = .not. omp_is_initial_device()
!$omp end target
print *, by_openacc, by_openmp, omp_get_num_devices() == 1
end
END
  for compiler in "$GFORTRAN" "$SOURCE_DIR"/.deps/gcc*/bin/*-gfortran; do
    [[ -e $compiler ]] || continue
    run -0 "$FERRY" cc --device host "$compiler" -O2 -fopenacc -fopenmp ask.f90 -o ask
    [[ -z $output && $(./ask) == " T T T" ]]
  done
}

@test "a program without regions gets the GPU that it asks for" {
  use_virtual_gpu_as_cuda
  echo 'int main(void) { acc_init(acc_device_nvidia); return !acc_get_current_cuda_context(); }' >ask.c
  "$GCC" -fopenacc -foffload=disable -include openacc.h ask.c -o ask
  run -0 "$FERRY" run -- ./ask
  FERRY_VIRTUAL_DEVICES=0 fails_with "type nvidia was asked for" "$FERRY" run -- ./ask
}
