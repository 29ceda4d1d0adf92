add_library(ferry_mapping STATIC
  extended_ranges.cpp layout.cpp planner.cpp planner_entry.cpp planner_exit.cpp planner_placeholders.cpp
  planner_reach.cpp present_table.cpp
  replay/data_environment.cpp replay/recipe.cpp replay/recipe_notes.cpp replay/survey.cpp)
target_link_libraries(ferry_mapping PUBLIC ferry_options)
ferry_optimize_across_files(ferry_mapping)
ferry_compile_by_directory(ferry_mapping WHOLE)
