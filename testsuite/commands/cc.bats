#!/usr/bin/env bats
# shellcheck disable=SC2154
load helpers

workloads=$SOURCE_DIR/benchmarks/workloads.c

@test "the workloads pass when linked for the host device, in all three ways" {
  "$FERRY" cc --device host "$GCC" -O2 -fopenacc "$workloads" -o acc
  "$FERRY" cc --device host "$GCC" -O2 -fopenmp "$workloads" -o omp -lgomp
  "$FERRY" cc --device host "$CLANG" -O2 -fopenmp "$workloads" -o clang
  local program
  for program in acc omp clang; do all_workloads_pass host ./$program; done
  [[ $(ldd ./clang) != *omptarget* ]]
  all_workloads_pass host "$FERRY" run -- ./clang
}

@test "GCC's workloads pass when linked for CUDA" {
  use_virtual_gpu_as_cuda
  "$FERRY" cc --device cuda "$GCC" -O2 -fopenacc "$workloads" -o acc
  "$FERRY" cc "$GCC" -O2 -fopenmp "$workloads" -o omp
  all_workloads_pass cuda ./acc
  all_workloads_pass cuda ./omp
}

@test "Clang's workloads pass when linked for CUDA" {
  use_virtual_gpu_as_cuda
  command -v ptxas || skip "needs ptxas on the path"
  "$FERRY" cc "$CLANG" -w -O2 "$workloads" -o clang
  all_workloads_pass cuda ./clang
}

@test "compiling and linking apart gives no warning, in C, C++ and Fortran" {
  local sources=$SOURCE_DIR/testsuite/programs compiler source model
  while read -r compiler model source; do
    run -0 "$FERRY" cc --device host "$compiler" "$model" -Werror -c "$sources/$source" -o part.o
    [[ -z $output ]]
    run -0 "$FERRY" cc --device host "$compiler" "$model" part.o -o program
    [[ -z $output ]]
    FERRY_LOG=summary run -0 ./program
    [[ $output == "ferry: host:0: "* ]]
  done <<END
$GFORTRAN -fopenacc acc-dummy-arguments.f90
$GFORTRAN -fopenmp omp-fortran-routines.f90
$GXX -fopenmp omp-static-destructor-finds-runtime-gone.cpp
$CLANG -fopenmp omp-zero-length-section-fails.c
END
}

@test "acc_on_device tells a region from the host, with Ferry's header" {
  cat >where.c <<END
#include <openacc.h>
int main(void) {
  int inside = 0;
#pragma acc serial copyout(inside)
  inside = acc_on_device(acc_device_not_host) + acc_on_device(acc_device_ferry_host) - acc_on_device(acc_device_host);
  return !(inside == 2 && acc_on_device(acc_device_host) && acc_get_device_type() == acc_device_ferry_host);
}
END
  "$FERRY" cc --device host "$GCC" -O2 -fopenacc where.c -o c
  ./c
  "$FERRY" cc --device host "$GXX" -O2 -fopenacc -x c++ where.c -o c++
  ./c++
}

@test "the examples print their results" {
  "$FERRY" cc --device host "$GCC" -fopenacc "$SOURCE_DIR/examples/heat.c" -o heat
  run -0 ./heat
  [[ $output == "On Ferry host device, the middle of the rod is at 11.39 degrees after 2000 steps." ]]
  "$FERRY" cc --device host "$CLANG" "$SOURCE_DIR/examples/dot.c" -o dot
  run -0 ./dot
  [[ $output == "On device 0 of 1, the dot product is 9999900000." ]]
}

@test "the example gives the same result as GPU code on the virtual GPU" {
  needs_cuda_plugin
  "$FERRY" cc --device virtual "$GCC" -O2 -fopenacc "$SOURCE_DIR/examples/heat.c" -o heat
  run -0 "$FERRY" run --device virtual -- ./heat
  [[ $output == "On Ferry virtual GPU, the middle of the rod is at 11.39 degrees after 2000 steps." ]]
}

@test "--show prints a command that a shell runs as it is" {
  cp "$SOURCE_DIR/examples/dot.c" "it's a \$name.c"
  run -0 "$FERRY" cc --show --device host "$GCC" -fopenmp "it's a \$name.c" -o dot
  [[ ! -e dot ]]
  sh -c "$output"
  [[ $(./dot) == "On device 0 of 1,"* ]]
}

@test "an option for the offload compiler chooses no target" {
  [[ $("$FERRY" cc --show --device host "$GCC" -fopenacc -foffload=-lm a.c) == *" -foffload=disable "* ]]
  [[ $("$FERRY" cc --show --device virtual "$GCC" -fopenacc "-foffload=-lm -O3" a.c) == *" -foffload=nvptx-none "* ]]
  [[ $("$FERRY" cc --show --device host "$GCC" -fopenacc -foffload=nvptx-none=-lm a.c) != *disable* ]]
}

@test "CMake takes it as a compiler without an error" {
  printf 'cmake_minimum_required(VERSION 3.25)\nproject(user Fortran)\n' >CMakeLists.txt
  FC="$FERRY cc --device host $GFORTRAN" run -0 --separate-stderr cmake -G Ninja -B user
  [[ $output == *"identification is GNU"* && -z $stderr ]]
}

@test "mistakes are named, and the compiler's status is passed on" {
  fails_with "which compiler" "$FERRY" cc
  fails_with "cannot run 'no-such-cc'" "$FERRY" cc no-such-cc a.c
  fails_with "is neither GCC nor Clang" "$FERRY" cc jq a.c
  fails_with "must be host or cuda" "$FERRY" cc --device abacus "$GCC" a.c
  run -1 "$FERRY" cc "$GCC" missing.c
  [[ $output == *missing.c* ]]
}
