# What the tests of bitcode images share. Each has an empty cache, and no CUDA toolkit.
# shellcheck disable=SC2034
load ../commands/helpers

helper=$BUILD_DIR/$LIB_DIR/ferry/ferry-llvm-$LLVM_VERSION
small=$PROGRAMS/clang-host-of-the-helper.clang-bitcode
export FERRY_DEVICE=virtual CUDA_HOME=/nonexistent

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export XDG_CACHE_HOME=$PWD/cache
}

# replace_helper LINE...: Ferry gets a script in the helper's place.
replace_helper() {
  mkdir -p plugins
  printf '%s\n' '#!/bin/bash' "$@" >"plugins/${helper##*/}"
  chmod +x "plugins/${helper##*/}"
  export FERRY_PLUGIN_PATH=$PWD/plugins
}

# Each start of the helper adds a line to ./starts.
count_starts() { replace_helper "echo >>${PWD@Q}/starts" "exec ${helper@Q} \"\$@\""; }
starts() { wc -l <starts; }

# A cached file without its header.
cached_ptx() { tail --bytes=+49 cache/ferry/*.ptx | sed '1,/^ptx [0-9]*$/d'; }
