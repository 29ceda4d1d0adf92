add_library(ferry_cache STATIC cached_code.cpp)
target_include_directories(ferry_cache SYSTEM PRIVATE ${XXHASH_INCLUDE_DIRS})
target_link_libraries(ferry_cache PRIVATE ferry_options)
