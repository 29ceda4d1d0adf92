#!/usr/bin/env bats
# A rehearsal of the GPU kit on the virtual GPU. Its times mean nothing.
# shellcheck disable=SC2154
load helpers

pack() { XZ_PRESET=0 "$SOURCE_DIR/testsuite/gpu/pack" "$BUILD_DIR" "$@"; }

# The fastest compression makes the parts larger than they are when they travel.
setup_file() { KIT_MOST_MB=200 pack "$BATS_FILE_TMPDIR/kit"; }

# rehearse PART [STEP:SECOND]...: with steps, those take the place of its plan.
rehearse() {
  cp -r "$BATS_FILE_TMPDIR/kit/$1" part
  (($# == 1)) || printf '%s\n' "${@:2}" | tr : ' ' >part/plan.txt
  WORKLOADS_SHRINK=1000 WORKLOADS_RUNS=1 MOST_ROUNDS=1 FERRY_VIRTUAL_ARCH=$GPU_ARCH TIME_LIMIT=120 part/run --virtual results
}

@test "the first part runs its tests, and the benchmarks beside both stock runtimes" {
  run -0 rehearse first
  grep -E '^[1-9][0-9]+ passed, 0 failed' results/tests.txt
  grep -E '^[1-9][0-9]* passed, 0 failed' results/cuda_path.txt
  grep '^triad .* GB/s' results/floor.txt
  # Thirteen workloads and the start-up in three builds, and the two Fortran workloads.
  (($(grep -cE '^\| .[a-z0-9_]+. \| [0-9.]+ \| [0-9.]+ \|' results/gpu.md) == 44))
  grep -E '^\| .launch. (\| [^|]+ ){7}\|$' results/gpu.md
  grep -q '>deep_copy</text>' results/gpu.svg
  for file in results/*.{txt,md,svg}; do grep -q 'virtual GPU' "$file"; done
}

@test "the third part compares the tuner, and oversubscribes" {
  run -0 rehearse more
  (($(grep -cE '^\| (GCC|Clang).*( \| [0-9.]+){3} \|$' results/tuner.md) == 15))
  grep -E '^\| 16 arrays \| MiB moved( \| [0-9.]+){3} \|$' results/eviction.md
  grep 'Geometric mean over 11' results/gpu.md
}

@test "the second part runs libgomp's tests" {
  needs "$SOURCE_DIR/.deps/libgomp-tests"
  SAMPLE=40 "$SOURCE_DIR/testsuite/libgomp/build" cuda "$SOURCE_DIR/.deps/libgomp-tests" built
  PARTS=libgomp pack "$BATS_FILE_TMPDIR/kit" built
  run -0 rehearse libgomp
  grep -E '^run-tests on virtual: [1-9][0-9]+ of' results/libgomp.txt
  (($(wc -l <results/libgomp-outcomes.txt) == $(find built -name environment | wc -l)))
}

@test "a step that runs out of time keeps what it has written, and the next one runs" {
  # A part of its own, with the real scripts and steps that need no programs.
  mkdir -p part files/ferry/virtual
  cp -r "$BATS_FILE_TMPDIR"/kit/first/{run,xz} part
  cp "$SOURCE_DIR"/testsuite/{on-gpu,gpu/tabulate} files
  # shellcheck disable=SC2016
  printf '#!/bin/sh\necho "$1 has begun"\n[ "$1" != hanging ] || sleep 1000\n' >files/step
  chmod +x files/step
  tar --create --xz --directory files --file part/files.tar.xz .
  printf '%s\n' 'hanging 4' 'machine 100' >part/plan.txt
  run -1 part/run --virtual results
  grep 'hanging has begun' results/hanging.txt
  grep -E '^hanging .* FAILED: out of time$' results/steps.txt
  grep -E '^machine .* ok$' results/steps.txt
}

@test "without Python the kit keeps its samples, and their tables can be made at home" {
  PYTHON=false run -0 rehearse first machine:100 benchmarks_on_ferry:400
  grep 'The samples are in .*/results/gpu.samples' results/gpu.md
  (cd "$SOURCE_DIR" && testsuite/gpu/tabulate "$BATS_TEST_TMPDIR/results")
  (($(grep -cE '^\| .[a-z0-9_]+. \| \| [0-9.]+ \|' results/gpu.md) == 44))
}

@test "without a GPU the kit says so, and fails" {
  LD_LIBRARY_PATH=$VIRTUAL_GPU run -1 "$BATS_FILE_TMPDIR/kit/more/run" results
  grep 'no GPU that Ferry can use' results/steps.txt
}

@test "packing refuses a part that takes too long" {
  sed -E 's/^(more +benchmark_rounds +)[0-9]+/\1601/' "$SOURCE_DIR/testsuite/gpu/plan.txt" >plan
  KIT_PLAN=plan run -1 pack kit
  [[ $output == "pack: the part 'more' can take 601 s"* ]]
}

@test "packing refuses a part that is too large" {
  KIT_MOST_MB=10 run -1 pack kit
  [[ $output == "pack: the part 'first' has "*" bytes, but must fit 10 MB" ]]
}
