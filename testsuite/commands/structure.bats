#!/usr/bin/env bats
# The layers, and what the library shows to the outside.
load helpers

# includes_only DIRECTORY PATTERN: what it includes of the project matches the pattern.
includes_only() {
  local included
  included=$(grep -rhoE '#include "[^"]+"' "$SOURCE_DIR/$1")
  run -1 grep -vE "\"($2)" <<<"$included"
}

exports() { nm --dynamic --defined-only --without-symbol-versions "$1" | awk '$2 != "A" { print $3 }' | sort -u; }

@test "includes run one way" {
  includes_only threads 'threads/'
  includes_only cache 'cache/'
  includes_only llvm-helper 'llvm-helper/'
  includes_only mapping 'mapping/'
  includes_only runtime/base 'threads/|mapping/address|runtime/base/'
  includes_only runtime/settings 'runtime/(base|settings)/'
  includes_only runtime/binary 'mapping/address|runtime/(base|binary)/'
  includes_only runtime/source 'mapping/address|runtime/(base|binary|source)/'
  includes_only runtime/memory 'mapping/|runtime/(base|memory)/'
  includes_only runtime/events 'mapping/|runtime/(base|events)/'
  local below='mapping/|runtime/(base|settings|binary|source|events)/'
  includes_only runtime/device "$below|runtime/(memory|device)/"
  includes_only runtime/device/backend "$below|runtime/device/backend/"
  includes_only runtime/platform "$below|runtime/(device|platform)/"
  includes_only runtime/observers "$below|runtime/observers/"
  includes_only runtime/tasks "$below|threads/|runtime/(device|platform|tasks)/"
  includes_only runtime/frontends/abi 'mapping/address|runtime/events/'
  includes_only runtime/check "$below|runtime/(observers|check|frontends/abi)/"
  includes_only runtime/check/shadow "$below|runtime/check/"
  includes_only plugins/host 'threads/|plugins/(host|common)/'
  includes_only plugins/cuda 'threads/|cache/|plugins/(cuda|common)/'
  includes_only virtual-gpu/ptx 'virtual-gpu/ptx/'
  includes_only virtual-gpu/machine 'virtual-gpu/(ptx|machine)/'
  includes_only virtual-gpu/watch 'virtual-gpu/(ptx|machine|watch)/|runtime/events/gpu_watcher'
  includes_only virtual-gpu/driver 'threads/|virtual-gpu/|plugins/cuda/driver_api\.hpp|runtime/(base|binary)/|runtime/events/gpu_watcher'
}

@test "only the backend touches the plugin's table" {
  cd "$SOURCE_DIR"
  run -0 grep -rlE '\bFerryPlugin\b|open_device\.hpp|plugin(\(\)|_)?(\.|->)table\b' runtime cli
  run -1 grep -v '^runtime/device/backend/' <<<"$output"
}

@test "no folder of the product has more than 24 files" {
  cd "$SOURCE_DIR"
  # shellcheck disable=SC2016
  run -0 awk '$1 > 24' < <(find cache cli include llvm-helper mapping plugins runtime threads virtual-gpu -type f -printf '%h\n' | sort | uniq -c)
  [[ -z $output ]]
}

@test "mapping takes no lock and does no input or output" {
  run -1 grep -rE '#include <(mutex|atomic|thread|c?stdio(\.h)?|[a-z]*stream|unistd\.h)>' "$SOURCE_DIR/mapping"
}

@test "the library exports no C++ and loads no runtime that could clash with the program's" {
  [[ $(exports "$LIBRARY") == *acc_copyin* && $(exports "$LIBRARY") != *_Z* ]]
  [[ ! $(ldd "$LIBRARY") =~ stdc\+\+|fmt|omp|LLVM|cuda ]]
  [[ $(ldd "$FERRY" "$BUILD_DIR/$LIB_DIR"/ferry/*.so) != *libLLVM* ]]
}

@test "it defines every OpenACC routine that GCC's header declares" {
  local declared
  declared=$(grep -oE '\bacc_[a-z_]+ ?(\(|$)' "$("$GCC" -print-file-name=include/openacc.h)" | tr -d ' (' | sort -u)
  [[ $declared == *acc_get_property_string* ]]
  run -0 comm -23 <(echo "$declared") <(exports "$LIBRARY")
  [[ -z $output ]]
}

@test "it defines every offload entry point of each libgomp" {
  local libgomp theirs
  for libgomp in "$("$GCC" -print-file-name=libgomp.so)" "$SOURCE_DIR"/.deps/gcc*/lib/libgomp.so; do
    [[ -e $libgomp ]] || continue
    theirs=$(exports "$libgomp" | grep -E '^(acc_|GOACC_|GOMP_(target|offload|interop)|omp_.*(device|target|interop|mapped))')
    run -0 comm -23 <(echo "$theirs") <(exports "$LIBRARY")
    [[ $theirs == *acc_copyin_array_h_* && -z $output ]]
  done
}

@test "it defines every routine that its own headers and Fortran module declare" {
  local declared
  declared=$(
    grep -ohE '\b(acc|ferry)_[a-z0-9_]+\(' "$SOURCE_DIR"/include/{openacc,acc_prof,ferry/ferry,ferry/tasks_abi}.h | tr -d '('
    "$GFORTRAN" -E "$SOURCE_DIR/include/ferry/openacc.F90" | grep -oE '\bacc_[a-z0-9_]+_h\b' | sed 's/$/_/'
  )
  run -0 comm -23 <(sort -u <<<"$declared" | grep -vx acc_query_fn) <(exports "$LIBRARY")
  [[ $declared == *acc_wait_any_h_* && -z $output ]]
}

@test "it defines every offload entry point of libomptarget" {
  local theirs
  theirs=$(exports "$LLVM_LIB_DIR/libomptarget.so" | grep -v '^_Z')
  run -0 comm -23 <(echo "$theirs") <(exports "$LIBRARY")
  [[ -z $output ]]
}

# A name that leaves the list breaks programs that use it.
@test "the exported symbols are those that are listed" {
  diff "$SOURCE_DIR/testsuite/commands/exported-symbols.txt" <(exports "$LIBRARY" | LC_ALL=C sort)
  for plugin in "$BUILD_DIR/$LIB_DIR"/ferry/ferry-plugin-*.so; do [[ $(exports "$plugin") == ferry_plugin_query ]]; done
}
