find_program(FERRY_PYTHON python3 HINTS /usr/bin REQUIRED)
# -S leaves out all installed packages: the tables must do without them.
ferry_test(benchmarks/report
  COMMAND ${FERRY_PYTHON} -B -S -m unittest discover --start-directory "${CMAKE_CURRENT_SOURCE_DIR}"
  ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/benchmarks/report")
