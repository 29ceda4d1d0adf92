#!/usr/bin/env bats
# An installed tree works after it has been moved.
# shellcheck disable=SC2154
load helpers

install_and_move_to() {
  cmake --install "$BUILD_DIR" --prefix installed
  mv installed "$1"
}

# The virtual GPU has the name of NVIDIA's driver, and no program must find it by accident.
drivers_are_out_of_the_way() {
  [[ $(find "$1" -name 'libcuda*' -printf '%h\n' | sed 's#.*/\(.*/\)#\1#' | uniq) == ferry/virtual ]]
}

@test "the virtual GPU works from a moved tree, for Ferry and for libgomp" {
  needs_cuda_plugin
  needs "$PROGRAMS/acc-start-up.gcc-ptx"
  install_and_move_to "moved tree"
  FERRY="moved tree/bin/ferry" FERRY_DEVICE=virtual "$SOURCE_DIR/testsuite/run-program" gpu "$PROGRAMS/acc-start-up.gcc-ptx"
  LD_LIBRARY_PATH="moved tree/$LIB_DIR/ferry/virtual" "$SOURCE_DIR/testsuite/run-stock" "$PROGRAMS/acc-start-up.gcc-ptx"
}

@test "run and cc work from a path with a space" {
  install_and_move_to "moved tree"
  drivers_are_out_of_the_way "moved tree"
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

@test "an example builds and runs from the .deb" {
  cpack --config "$BUILD_DIR/CPackConfig.cmake" -B "$PWD"
  [[ $(dpkg-deb --field ferry_*.deb Depends) == *libffi8* ]]
  dpkg-deb --extract ferry_*.deb root
  [[ -s root/usr/share/man/man1/ferry.1 && -z $(find root -name '*failing*') ]]
  drivers_are_out_of_the_way root
  [[ -z $(find root -name 'ferry-llvm-*') || $(dpkg-deb --field ferry_*.deb Suggests) == libllvm* ]]
  [[ $(dpkg-deb --field ferry_*.deb Depends) != *llvm* ]]
  root/usr/bin/ferry cc "$GCC" -fopenacc root/usr/share/doc/Ferry/examples/heat.c -o heat
  [[ $(./heat) == "On Ferry host device,"* && $(ldd heat) == *root/usr/lib* ]]
}

@test "FetchContent takes Ferry from a git URL, and builds none of its tests" {
  only_in_the_long_suite
  mkdir "the source"
  (cd "$SOURCE_DIR" && cp -r CMakeLists.txt LICENSE cache cli cmake docs examples include llvm-helper mapping plugins runtime threads virtual-gpu "$OLDPWD/the source")
  git -C "the source" init --quiet --initial-branch main
  git -C "the source" add .
  git -C "the source" -c user.name=test -c user.email=test@example.invalid commit --quiet --message Ferry
  cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(user C)
include(CTest)
include(FetchContent)
FetchContent_Declare(Ferry GIT_REPOSITORY "file://$PWD/the source" GIT_TAG main)
FetchContent_MakeAvailable(Ferry)
add_executable(heat "$SOURCE_DIR/examples/heat.c")
target_compile_options(heat PRIVATE -fopenacc -foffload=disable)
target_link_options(heat PRIVATE -fopenacc -foffload=disable)
target_link_libraries(heat PRIVATE Ferry::ferry)
END
  CC=$GCC CXX=$GXX cmake -G Ninja -B "user build" -DCMAKE_BUILD_TYPE=None -DFERRY_LLVM=OFF
  cmake --build "user build" --target heat
  [[ $("user build/heat") == "On Ferry host device,"* ]]
}

@test "the man page has every command and option" {
  local word words
  words=$(for command in "" run cc info inspect merge; do "$FERRY" ${command:+"$command"} --help; done | grep -oE -- '--[a-z-]+' | sort -u)
  [[ $words == *--oversubscribe* ]]
  for word in $words; do grep -qF -- "${word//-/\\-}" "$SOURCE_DIR/docs/ferry.1"; done
}
