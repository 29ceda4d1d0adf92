#!/usr/bin/env bats
# What Clang's programs get beyond running: OMPT, and the set-up of GPU images.
# shellcheck disable=SC2154
load helpers

# The runtimes order the operations within a construct differently. The lines start with its number.
events() { OMP_TOOL_LIBRARIES=$PROGRAMS/ompt-tool.clang-plain timeout 30 "$@" "$PROGRAMS/clang-operations-for-tools.clang" | sort; }

same_events() {
  LD_LIBRARY_PATH=$LLVM_LIB_DIR OMP_TARGET_OFFLOAD=mandatory events env >stock
  FERRY_HOST_DEVICES=4 events "$FERRY" run --device host -- >ours
  # libomptarget has four host devices, and starts the unused ones too. Its older callback gives the
  # operations of an `enter data` an identifier other than their construct's.
  diff <(sed '/^device [1-3]/d; s/ inside .//' stock) <(sed 's/ inside .//' ours)
  (($(grep -c 'inside 0' ours) == 4))
  (($(grep -c ' region ' ours) == 14 && $(grep -c ' launch ' ours) == 2 && $(grep -c ' data ' ours) > 15))
}

@test "an OMPT tool sees what it sees on libomptarget" { same_events; }
@test "so does one with OpenMP 5.1's callbacks" { TOOL_EMI=1 same_events; }

@test "a GPU image's constructors run first, and its destructors last" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/clang-device-constructors.clang-cuda12"
  FERRY_VIRTUAL_LAUNCHES=record "$FERRY" run -- "$PROGRAMS/clang-device-constructors.clang-cuda12"
  [[ $(cut -d' ' -f1 record | xargs) == nvptx?device?init\ __omp_*\ __omp_*\ nvptx?device?fini ]]
}

# The virtual GPU cannot reach all of the host's memory, so the program's region stays on the host.
@test "under unified shared memory, omp_target_alloc gives managed memory on a GPU" {
  use_virtual_gpu_as_cuda
  needs "$PROGRAMS/clang-shared-allocation.clang-cuda12"
  FERRY_VIRTUAL_CALLS=calls "$FERRY" run --device cuda -- "$PROGRAMS/clang-shared-allocation.clang-cuda12" on host
  [[ $(grep -E '^cuMem(Alloc|Free_)' calls | xargs) == "cuMemAllocManaged 1 cuMemFree_v2 1" ]]
}
