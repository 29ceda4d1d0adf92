# One libFuzzer program for all parsers; FUZZ_PARSER chooses. Other builds list its source for
# scripts/lint, and the long suite compiles that.
if(NOT FERRY_SANITIZE STREQUAL address)
  add_library(fuzzed_parsers OBJECT parsers.cpp ptx.cpp)
  target_link_libraries(fuzzed_parsers PRIVATE ferry_core)
  set_target_properties(fuzzed_parsers PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${FERRY_TEST_ALL}>>)
  return()
endif()

# The parsers are compiled again, so that only they pay for coverage.
set(parsers cli/offload_contents.cpp cache/cached_code.cpp plugins/cuda/image_check.cpp
  runtime/frontends/llvm/bitcode/identity.cpp
  runtime/binary/elf_view.cpp runtime/settings/settings.cpp runtime/settings/spelling.cpp runtime/base/values.cpp
  runtime/check/report/suppressions.cpp virtual-gpu/driver/cubin.cpp virtual-gpu/driver/line_table.cpp)
get_target_property(ptx_sources ferry_ptx SOURCES)
list(TRANSFORM ptx_sources PREPEND virtual-gpu/)
list(APPEND parsers ${ptx_sources})
list(TRANSFORM parsers PREPEND "${PROJECT_SOURCE_DIR}/")
add_executable(fuzz_parsers parsers.cpp ptx.cpp ${parsers})
set_target_properties(fuzz_parsers PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)
target_link_libraries(fuzz_parsers PRIVATE ferry_core ferry_machine)

# What the real compilers emit is where the fuzzer of images starts.
set(program_dir "${CMAKE_CURRENT_BINARY_DIR}/images")
file(MAKE_DIRECTORY "${program_dir}")
foreach(flavour gcc gcc-ptx clang clang-cuda12 clang-bitcode)
  ferry_build_program(dot "${PROJECT_SOURCE_DIR}/examples/dot.c" ${flavour} omp)
endforeach()
get_property(images DIRECTORY PROPERTY ferry_programs)
# GCC's PTX for OpenACC has no library in it, and is the only long text in its program.
set(ptx_dir "${CMAKE_CURRENT_BINARY_DIR}/ptx")
configure_file(seed.ptx "${ptx_dir}/seed.ptx" COPYONLY)
if(NOT gcc-ptx_missing)
  set(heat "${CMAKE_CURRENT_BINARY_DIR}/heat")
  add_custom_command(OUTPUT "${ptx_dir}/heat.ptx"
    COMMAND ${FERRY_TEST_GCC} -fopenacc -O2 ${gcc-ptx_flags} "${PROJECT_SOURCE_DIR}/examples/heat.c" -lm -o "${heat}"
    COMMAND strings --include-all-whitespace --bytes=400 "${heat}" > "${ptx_dir}/heat.ptx" VERBATIM)
  list(APPEND images "${ptx_dir}/heat.ptx")
endif()
add_custom_target(fuzz_images DEPENDS ${images})
add_dependencies(fuzz_parsers fuzz_images)

foreach(parser settings images cache suppressions ptx)
  set(corpus "${CMAKE_CURRENT_BINARY_DIR}/corpus/${parser}")
  file(MAKE_DIRECTORY "${corpus}")
  set(start -max_len=256 "-dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict")
  if(parser STREQUAL images)
    set(start "${program_dir}")
  elseif(parser STREQUAL ptx)
    set(start "${ptx_dir}")
  endif()
  ferry_test(fuzz/${parser} COMMAND fuzz_parsers -seed=1 -runs=8000 -timeout=20 -verbosity=0 "${corpus}" ${start}
    ENVIRONMENT FUZZ_PARSER=${parser})
endforeach()
