#!/usr/bin/env bats
# An installed tree works after it has been moved.
# shellcheck disable=SC2154
load helpers

install_and_move_to() {
  cmake --install "$BUILD_DIR" --prefix installed
  mv installed "$1"
}

@test "run and cc work from a path with a space" {
  install_and_move_to "moved tree"
  [[ -z $(find "moved tree" -name 'libcuda*') ]]
  all_workloads_pass host "moved tree/bin/ferry" run -- "$PROGRAMS/omp-workloads.clang"
  "moved tree/bin/ferry" cc --device host "$GCC" -fopenmp "$SOURCE_DIR/examples/dot.c" -o dot
  [[ $(./dot) == "On device 0 of 1,"* && $(ldd ./dot) == *"moved tree"* ]]
}

@test "pkg-config links Ferry, even ahead of the objects" {
  install_and_move_to moved
  local flags
  read -ra flags < <(pkg-config --cflags --libs "$(find "$PWD/moved" -name ferry.pc)")
  "$GCC" "${flags[@]}" -fopenmp -foffload=disable "$SOURCE_DIR/examples/dot.c" -o dot
  [[ $(./dot) == "On device 0 of 1,"* ]]
}

@test "the CMake package links Ferry" {
  install_and_move_to moved
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(user C)
find_package(Ferry 0.1 REQUIRED)
add_executable(heat "$SOURCE_DIR/examples/heat.c")
target_link_libraries(heat PRIVATE Ferry::ferry)
END
  CC=$GCC CFLAGS="-fopenacc -foffload=disable" cmake -G Ninja -B user -DCMAKE_PREFIX_PATH="$PWD/moved"
  cmake --build user
  [[ $(user/heat) == "On Ferry host device,"* ]]
}
