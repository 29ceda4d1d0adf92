#!/usr/bin/env bats
# A rehearsal of the GPU kit on the stand-in driver. Its times mean nothing.
load helpers

@test "the kit runs its tests, and the benchmarks beside both stock runtimes" {
  needs "$STANDIN/libcuda.so.1"
  needs "$PROGRAMS/omp-workloads.clang-cuda12"
  XZ_OPT=-0 "$SOURCE_DIR/testsuite/gpu/pack" "$BUILD_DIR" kit
  WORKLOADS_SHRINK=1000 WORKLOADS_RUNS=1 ROUNDS=1 run -0 kit/run --standin "$STANDIN" results
  grep -E '^[1-9][0-9]+ passed, 0 failed' results/tests.txt
  # Eleven workloads and the start-up in three builds, and the Fortran workload.
  (($(grep -cE '^\| .[a-z0-9_]+. \| [0-9.]+ \| [0-9.]+ \|' results/benchmarks.md) == 37))
  grep -E '^\| .launch. (\| [^|]+ ){6}\|$' results/benchmarks.md
  grep -q '>deep_copy</text>' results/gpu.svg
}
