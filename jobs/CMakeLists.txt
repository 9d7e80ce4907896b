add_library(quern_jobs STATIC top_courses/top_courses.cpp secondary_sort/secondary_sort.cpp)
target_include_directories(quern_jobs PUBLIC .)
target_link_libraries(quern_jobs PUBLIC quern::quern)

add_executable(quern_program main.cpp)
target_link_libraries(quern_program PRIVATE quern_jobs quern::cli)
set_target_properties(quern_program PROPERTIES OUTPUT_NAME quern)
