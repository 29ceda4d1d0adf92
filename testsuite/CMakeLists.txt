find_package(Catch2 2 REQUIRED)
include(Tests.cmake)
include(Compilers.cmake)

add_library(catch_main OBJECT unit/main.cpp)
target_link_libraries(catch_main PUBLIC Catch2::Catch2 ferry_core)
# Optimising Catch2 takes longer than the tests run.
target_compile_options(catch_main PUBLIC -O0)

if(TARGET ferry-plugin-cuda)
  add_subdirectory(standin)
endif()
add_subdirectory(unit)
add_subdirectory(plugins)
add_subdirectory(programs)
add_subdirectory(commands)
