# The part `scale` of benchmarks/run.
# shellcheck disable=SC2154 # That script sets here, ferry and scratch.

# kernels_source COUNT: half have a function each, and half share one.
kernels_source() {
  local kernel=$'\n#pragma acc serial copy(p[0:1])\n  p[0] += 1;\n' index
  for ((index = 0; index < $1 / 2; index++)); do echo "void f$index(int* p) { $kernel }"; done
  echo 'int main(void) { int count = 0, *p = &count;'
  for ((index = 0; index < $1 / 2; index++)); do echo "f$index(p); $kernel"; done
  echo "return count != $1; }"
}

# copy_for_ranks FILE COUNT: fills the directory FILE-COUNT.
copy_for_ranks() {
  local contents rank
  contents=$(jq --compact-output . "$1")
  mkdir "$1-$2"
  for ((rank = 0; rank < $2; rank++)); do echo "${contents/\"rank\":null/\"rank\":$rank}" >"$1-$2/$rank.json"; done
}

prepare_scale() {
  local count file
  gcc -O1 -g -fopenacc -foffload=disable "$here/scale.c" -o "$scratch/scale"
  for count in 50 400 4000; do
    kernels_source $count | gcc -g -fopenacc -foffload=disable -x c - -o "$scratch/kernels-$count"
  done
  "$ferry" run --device host --profile="$scratch/profile" --trace "$scratch/trace" -- "$scratch/kernels-50"
  for file in profile trace; do
    for count in 100 1000; do copy_for_ranks "$scratch/$file" $count; done
  done
}

with_mappings() { "$ferry" run --device host -- "$scratch/scale" "$@"; }
with_tiles() { "$ferry" run --device host --oversubscribe --memory-limit $(($2 * 4))K -- "$scratch/scale" "$@"; }
with_updates() { "$ferry" run --device host --profile="$scratch/out.json" -- "$scratch/scale" updates "$1"; }
with_kernels() { "$ferry" run --device host "$1=$scratch/out.json" -- "$scratch/kernels-$2"; }
with_ranks() { "$ferry" merge --output "$scratch/out.json" "$scratch/$1-$2"/*.json; }

# processor_time NAME COMMAND...: in ms, of the whole process.
processor_time() {
  local TIMEFORMAT='%3U %3S' seconds
  { seconds=$({ time "${@:2}" >/dev/null 2>&3; } 2>&1); } 3>&2 || return
  awk -v name="$1" '{ print name, 1000 * ($1 + $2), "ok" }' <<<"$seconds"
}

# tenfold CASE COUNT COMMAND...: the command gets the count as its last word, and then ten times that.
tenfold() {
  sample "$1" small processor_time "$2" "${@:3}" "$2"
  sample "$1" large processor_time "$2" "${@:3}" $(($2 * 10))
}

sample_scale() {
  export LC_ALL=C
  tenfold Mappings_in_ascending_order 20000 with_mappings ascending
  tenfold Mappings_in_descending_order 20000 with_mappings descending
  tenfold Mappings_at_random 2000 with_mappings random
  tenfold Lookups_by_device_address 2000 with_mappings addresses
  tenfold Tiles_in_a_sweep 2000 with_tiles sweep
  tenfold Tiles_at_random 2000 with_tiles shuffle
  tenfold Updates_in_a_profile 4000 with_updates
  tenfold Kernels_in_a_profile 400 with_kernels --profile
  tenfold Kernels_in_a_trace 400 with_kernels --trace
  tenfold "Ranks'_profiles" 100 with_ranks profile
  tenfold "Ranks'_traces" 100 with_ranks trace
}
