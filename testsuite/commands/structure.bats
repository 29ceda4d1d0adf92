#!/usr/bin/env bats
# The layers, and what the library shows to the outside.
load helpers

library=$(dirname "$FERRY")/../$LIB_DIR/libferry.so

# includes_only DIRECTORY PATTERN: what it includes of the project matches the pattern.
includes_only() {
  local included
  included=$(grep -rhoE '#include "[^"]+"' "$SOURCE_DIR/$1")
  run -1 grep -vE "\"($2)" <<<"$included"
}

exports() { nm --dynamic --defined-only --without-symbol-versions "$1" | awk '$2 != "A" { print $3 }' | sort -u; }

@test "includes run one way" {
  includes_only mapping 'mapping/'
  includes_only runtime/base 'mapping/address|runtime/base/'
  includes_only runtime/memory 'mapping/|runtime/(base|memory)/'
  includes_only runtime/device 'mapping/|runtime/(base|memory|device)/'
  includes_only runtime/observers 'mapping/|runtime/(base|device|observers)/'
  includes_only plugins/host 'plugins/(host|common)/'
  includes_only plugins/cuda 'plugins/(cuda|common)/'
}

@test "mapping takes no lock and does no input or output" {
  run -1 grep -rE '#include <(mutex|atomic|thread|c?stdio(\.h)?|[a-z]*stream|unistd\.h)>' "$SOURCE_DIR/mapping"
}

@test "the library exports no C++ and loads no runtime that could clash with the program's" {
  [[ $(exports "$library") == *acc_copyin* && $(exports "$library") != *_Z* ]]
  [[ ! $(ldd "$library") =~ stdc\+\+|fmt|omp|LLVM|cuda ]]
}

@test "it defines every OpenACC routine that GCC's header declares" {
  local declared
  declared=$(grep -oE '\bacc_[a-z_]+ ?(\(|$)' "$("$GCC" -print-file-name=include/openacc.h)" | tr -d ' (' | sort -u)
  [[ $declared == *acc_get_property_string* ]]
  run -0 comm -23 <(echo "$declared") <(exports "$library")
  [[ -z $output ]]
}

@test "it defines every offload entry point of libomptarget" {
  local theirs
  theirs=$(exports "$LLVM_LIB_DIR/libomptarget.so" | grep -E '^(__tgt|__kmpc|llvm_omp|omp_target)_')
  run -0 comm -23 <(echo "$theirs") <(exports "$library")
  [[ -z $output ]]
}
