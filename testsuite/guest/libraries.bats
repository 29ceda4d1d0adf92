#!/usr/bin/env bats
# The `declare target` variables of libraries that come and go; GCC's on the host device, at first.
# shellcheck disable=SC2154,SC2030,SC2031
load ../commands/helpers

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local sources=$SOURCE_DIR/testsuite/guest value
  for value in 3 5; do build_as $value.so "$sources/library.c" -DVALUE=$value -fPIC -shared; done
  build_as user "$sources/library-user.c" -pthread -ldl
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp "$BATS_FILE_TMPDIR"/{3.so,5.so} .
}

# prints OUTPUT COMMAND...: for the commands of library-user.c.
prints() {
  run -0 "$FERRY" run --device host -- "$BATS_FILE_TMPDIR/user" "${@:2}"
  [[ $output == "$1" ]]
}

@test "they keep device values after the program has changed its directory" {
  prints "3 4 done" open ./3.so chdir / run run
  LD_LIBRARY_PATH=. LD_PRELOAD=3.so prints "3 done" chdir / open 3.so run
}

@test "another file that has the library's name there is not taken for it" {
  mkdir other
  cp 5.so other/3.so
  prints "3 done" open ./3.so chdir other run
}

@test "they keep device values after the file has been deleted or replaced" {
  [[ $(printf '5.13\n%s\n' "$(uname -r)" | sort -V | head -n 1) == 5.13 ]] || skip "needs Linux 5.13"
  cp 3.so gone.so
  prints "3 4 done" open ./gone.so remove gone.so run run
  prints "3 done" install 3.so open "$PWD/plugin.so" install 5.so run
}

@test "a library that is opened again starts afresh, rebuilt or not" {
  prints "3 4 3 done" open ./3.so run run close open ./3.so run
  prints "3 5 done" install 3.so open ./plugin.so run close install 5.so open ./plugin.so run
}

@test "so does one that is linked with Ferry, in a program that is not" {
  local sources=$SOURCE_DIR/testsuite/guest
  "$FERRY" cc --device host "$GCC" -fopenmp -fPIC -shared "$sources/library.c" -o linked.so
  "$GCC" "-I$SOURCE_DIR/testsuite/programs" "$sources/library-user.c" -pthread -ldl -o user
  run -0 ./user open ./linked.so run run close open ./linked.so run
  [[ $output == "3 4 3 done" ]]
}

@test "a library that stays loaded after a dlclose keeps its values" {
  prints "3 4 done" open ./3.so open ./3.so run close run
}

@test "one thread opens and closes a library while another launches" {
  prints "done" race ./5.so ./3.so 600
}

@test "likewise with Clang's images" {
  local sources=$SOURCE_DIR/testsuite/guest
  build_as clang "$sources/library.c" -fPIC -shared
  cp clang first.so
  mv clang clang.so
  build_as clang "$sources/library-user.c" -pthread -ldl
  run -0 "$FERRY" run --device host -- ./clang race ./first.so ./clang.so 150
  [[ $output == "done" ]]
}

@test "and with GCC's on a GPU" {
  needs_cuda_plugin
  needs "$PROGRAMS/omp-exit-from-handler.gcc-ptx"
  local sources=$SOURCE_DIR/testsuite/guest
  export FERRY_DEVICE=virtual
  "$FERRY" cc "$GCC" -fopenmp -fPIC -shared "$sources/library.c" -o gpu.so
  "$FERRY" cc "$GCC" -fopenmp "-I$SOURCE_DIR/testsuite/programs" "$sources/library-user.c" -pthread -ldl -o user
  cp gpu.so first.so
  run -0 "$FERRY" run -- ./user race ./first.so ./gpu.so 60 open ./gpu.so run close open ./gpu.so run
  [[ $output == "3 3 done" ]]
}
