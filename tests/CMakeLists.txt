include(GoogleTest)

add_library(quern_test_support STATIC
  support/files.cpp
  support/runs.cpp
  fuzz/number_property.cpp
  fuzz/reader_property.cpp
  fuzz/spill_property.cpp)
target_include_directories(quern_test_support PUBLIC .)
target_link_libraries(quern_test_support PUBLIC quern quern_internals)
set_source_files_properties(support/files.cpp PROPERTIES COMPILE_DEFINITIONS
  "QUERN_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";QUERN_BIN_DIR=\"$<TARGET_FILE_DIR:quern_program>\"")

function(quern_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE quern_test_support quern_jobs GTest::gmock GTest::gtest_main)
  # The tests' own code is most of what there is to compile, and none of what is slow to run.
  target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-Og>)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
endfunction()

quern_add_tests(quern_tests
  cli_test.cpp
  docs_test.cpp
  engine_test.cpp
  hadoop_jobs_test.cpp
  model_test.cpp
  oracle_test.cpp
  reader_test.cpp
  seeded_fuzz_test.cpp
  table_jobs_test.cpp)
target_include_directories(quern_tests PRIVATE ../engine/cli)
target_link_libraries(quern_tests PRIVATE quern::cli nlohmann_json::nlohmann_json spdlog::spdlog)
add_dependencies(quern_tests quern_program quern_tutorial)

add_executable(quern_tutorial ../docs/tutorial/visits.cpp)
target_link_libraries(quern_tutorial PRIVATE quern::cli)
set_target_properties(quern_tutorial PROPERTIES OUTPUT_NAME visits)

quern_add_tests(quern_fault_tests fault_test.cpp support/faults.cpp)
foreach(call open mkdir read pread write pwrite fsync rename renameat2 linkat mmap mremap munmap _Znwm)
  target_link_options(quern_fault_tests PRIVATE LINKER:--wrap=${call})
endforeach()

if(QUERN_SANITIZE MATCHES fuzzer)
  foreach(property reader number spill)
    add_executable(quern_fuzz_${property} fuzz/fuzzer.cpp)
    target_compile_definitions(quern_fuzz_${property} PRIVATE QUERN_PROPERTY=check_${property})
    target_link_libraries(quern_fuzz_${property} PRIVATE quern_test_support)
    target_link_options(quern_fuzz_${property} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
