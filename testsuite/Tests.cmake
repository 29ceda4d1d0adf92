# Registers tests. One that this machine cannot run is listed as skipped, with the reason.
set(virtual_gpu_dir "${ferry_lib_dir}/ferry/virtual")
set(program_dir "${CMAKE_CURRENT_BINARY_DIR}/programs/bin")
set(run_program "${CMAKE_CURRENT_SOURCE_DIR}/run-program")
set(run_stock "${CMAKE_CURRENT_SOURCE_DIR}/run-stock")
set(on_gpu "${CMAKE_CURRENT_SOURCE_DIR}/on-gpu")

# The everyday suite takes every Nth of libgomp's tests, and of the programs that it builds again with
# --check. What it leaves out wholly is MISSING ${long_suite_missing}.
if(FERRY_TEST_ALL)
  set(libgomp_sample 1)
  set(checked_sample 1)
else()
  set(libgomp_sample 24)
  set(checked_sample 4)
  set(long_suite_missing "scripts/test --all")
endif()

# ferry_test(NAME [MISSING what] COMMAND word... [ENVIRONMENT name=value...])
function(ferry_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "MISSING;COMMAND;ENVIRONMENT")
  if(test_MISSING)
    list(JOIN test_MISSING " and " missing)
    set(test_COMMAND sh -c "echo \"skipped: needs $0\" && exit 77" "${missing}")
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set(environment "FERRY=${ferry_bin_dir}/ferry" "VIRTUAL_GPU=${virtual_gpu_dir}"
    "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache" ${test_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT "${environment}")
  # A first run knows no times, and would end with one long test beside an idle core.
  if(name MATCHES "^(commands|guest|cuda-path|bitcode)/|libgomp|no-false-alarms")
    set_tests_properties(${name} PROPERTIES COST 100)
  endif()
endfunction()

if(NOT TARGET ferry-plugin-cuda)
  set(cuda_plugin_missing "the CUDA plugin, which FERRY_CUDA has turned off")
endif()
