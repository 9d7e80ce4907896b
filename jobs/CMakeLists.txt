add_library(quern_jobs STATIC
  aggregate/aggregate.cpp
  aggregate/computation.cpp
  aggregate/results.cpp
  join/join.cpp
  join/join_layout.cpp
  join/lookup_table.cpp
  secondary_sort/secondary_sort.cpp
  sort/sort.cpp
  stream/child.cpp
  stream/command_line.cpp
  stream/configuration.cpp
  stream/key_fields.cpp
  stream/map_task.cpp
  stream/properties.cpp
  stream/stream.cpp
  stream/workplace.cpp
  top/top.cpp
  top_courses/top_courses.cpp
  word_count/word_count.cpp)
set_target_properties(quern_jobs PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(quern_jobs PUBLIC .)
target_link_libraries(quern_jobs PUBLIC quern_headers)

add_executable(quern_program main.cpp)
target_link_libraries(quern_program PRIVATE quern_jobs quern::cli)
set_target_properties(quern_program PROPERTIES OUTPUT_NAME quern EXPORT_NAME program)
add_executable(quern::program ALIAS quern_program)

quern_add_plugin(quern_top_courses top_courses/top_courses.cpp)
set_target_properties(quern_top_courses PROPERTIES OUTPUT_NAME top-courses PREFIX "")
