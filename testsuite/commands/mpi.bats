#!/usr/bin/env bats
# Open MPI jobs on this machine, and `ferry merge`.
# shellcheck disable=SC2154
load helpers

# job RANKS ARG...
job() {
  command -v mpirun >/dev/null || skip "needs Open MPI"
  timeout -s KILL 120 mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,tcp \
    --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo --mca plm isolated -n "$1" "$FERRY" run "${@:2}" </dev/null
}

@test "2 and 4 ranks give the answer of one, with a profile and a trace each, which merge" {
  local halo=$BUILD_DIR/examples/mpi_halo alone
  needs "$halo"
  alone=$(job 1 -- "$halo")
  [[ $alone == "checksum "[1-9]* ]]
  [[ $(job 2 --profile=two.json -- "$halo") == "$alone" ]]
  [[ $(job 4 --profile=four.json --trace trace.json -- "$halo") == "$alone" ]]
  [[ $(echo two*) == "two.0.json two.1.json" && $(jq -sc 'map([.rank, .totals.launches])' four.*.json) == "[[0,200],[1,200],[2,200],[3,200]]" ]]

  run -0 "$FERRY" merge --output all.json four.*.json
  [[ $output == *"rank 3"*"in all"*"imbalance: rank "[0-3]* ]]
  [[ $(jq -c '[.format, .totals.launches, (.ranks | length), ([.sites[].launches] | add)]' all.json) == "[1,800,4,800]" ]]
  "$FERRY" merge -o timeline.json trace.*.json
  [[ $(jq -c '[.traceEvents[] | select(.cat == "kernel").pid] | [length, unique]' timeline.json) == "[800,[1,2,3,4]]" ]]
}

@test "an error names its rank" {
  run ! job 2 --memory-limit 1K -- "$PROGRAMS/acc-every-construct.gcc"
  [[ $output =~ ferry:\ error:\ rank\ [01]:\  ]]
}

@test "cuda:rank gives each rank its own GPU" {
  needs "$PROGRAMS/acc-sweep.gcc-ptx"
  use_virtual_gpu_as_cuda
  FERRY_VIRTUAL_DEVICES=2 run -0 job 2 --device cuda:rank --log=summary -- "$PROGRAMS/acc-sweep.gcc-ptx" 1 1
  [[ $output == *"rank 0: cuda:0: 20 launches"* && $output == *"rank 1: cuda:1: 20 launches"* ]]
}

@test "merge finds the slow rank, and refuses what does not belong together" {
  PMI_RANK=0 "$FERRY" run --profile=p.json --trace t.json -- "$PROGRAMS/acc-every-construct.gcc"
  jq '.totals.kernel_seconds = 1 | .totals.copy_seconds = 0' p.0.json >fast.json
  jq '.rank = 1 | .totals.kernel_seconds = 3' fast.json >slow.json
  [[ $("$FERRY" merge slow.json fast.json) == *"imbalance: rank 1 has 50% more"* ]]
  [[ $("$FERRY" merge --json slow.json fast.json | jq .imbalance) == 0.5 ]]
  fails_with "one is a profile and one a trace" "$FERRY" merge p.0.json t.0.json
  fails_with "are both rank 0" "$FERRY" merge p.0.json fast.json
  fails_with "would be lost" "$FERRY" merge -o ./slow.json fast.json slow.json
  head -c 100 slow.json >cut.json
  fails_with "'cut.json' is not JSON, or is cut short" "$FERRY" merge cut.json
  fails_with "cannot read 'absent'" "$FERRY" merge absent
  jq 'del(.totals.launches)' slow.json >hollow.json
  echo kept >out.json
  fails_with "lacks a field" "$FERRY" merge -o out.json hollow.json
  [[ $(cat out.json*) == kept ]]
}
