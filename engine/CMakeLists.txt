# A plug-in is stamped with a hash of the headers that it was compiled against.
file(GLOB_RECURSE quern_public_headers CONFIGURE_DEPENDS include/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${quern_public_headers})
set(quern_headers_hash "")
foreach(header ${quern_public_headers})
  file(SHA256 ${header} hash)
  string(SHA256 quern_headers_hash "${quern_headers_hash}${hash}")
endforeach()
string(SUBSTRING ${quern_headers_hash} 0 8 quern_headers_hash)
configure_file(cmake/build_stamp.h.in include/quern/detail/build_stamp.h @ONLY)

add_library(quern_headers INTERFACE)
target_compile_features(quern_headers INTERFACE cxx_std_20)
target_include_directories(quern_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The engine's own headers and what they include, for the command line, tests and benchmarks.
add_library(quern_internals INTERFACE)
target_include_directories(quern_internals INTERFACE src)
target_link_libraries(quern_internals INTERFACE quern_headers fmt::fmt hwy::hwy quern_xxhash Threads::Threads)

add_library(quern_objects OBJECT
  src/base/arena.cpp
  src/base/cancellation.cpp
  src/base/decimal.cpp
  src/base/error.cpp
  src/base/key_codec.cpp
  src/base/outbox.cpp
  src/base/spelling.cpp
  src/base/text.cpp
  src/base/trace.cpp
  src/base/units.cpp
  src/os/executor.cpp
  src/os/file.cpp
  src/os/machine.cpp
  src/os/memory.cpp
  src/os/paths.cpp
  src/os/process.cpp
  src/os/staged_directory.cpp
  src/os/staged_file.cpp
  src/input/decoders.cpp
  src/input/foreign_formats.cpp
  src/input/head.cpp
  src/input/input_set.cpp
  src/input/item_splitter.cpp
  src/input/job_errors.cpp
  src/input/kernels.cpp
  src/input/layout.cpp
  src/input/number.cpp
  src/input/record_reader.cpp
  src/input/relay.cpp
  src/input/row.cpp
  src/input/scalar_reader.cpp
  src/input/scanner.cpp
  src/input/source.cpp
  src/input/splitter.cpp
  src/input/stretch.cpp
  src/input/table.cpp
  src/input/whole_file.cpp
  src/shuffle/block.cpp
  src/shuffle/checker.cpp
  src/shuffle/collector.cpp
  src/shuffle/combiner.cpp
  src/shuffle/exchange.cpp
  src/shuffle/group_stream.cpp
  src/shuffle/key_sorter.cpp
  src/shuffle/pages.cpp
  src/shuffle/partitioner.cpp
  src/shuffle/record_buffer.cpp
  src/shuffle/run_store.cpp
  src/shuffle/run_writer.cpp
  src/shuffle/slicer.cpp
  src/shuffle/spool.cpp
  src/shuffle/word_sort.cpp
  src/output/named_outputs.cpp
  src/output/ordered_writer.cpp
  src/output/outlet.cpp
  src/output/output.cpp
  src/output/sinks.cpp
  src/output/target.cpp
  src/tables/filter.cpp
  src/tables/group_key.cpp
  src/tables/group_numbers.cpp
  src/tables/schema.cpp
  src/tables/selection.cpp
  src/tables/sort_key.cpp
  src/tables/value_forms.cpp
  src/runtime/arguments.cpp
  src/runtime/engine.cpp
  src/runtime/file_roles.cpp
  src/runtime/job_run.cpp
  src/runtime/map_phase.cpp
  src/runtime/memory_plan.cpp
  src/runtime/merge.cpp
  src/runtime/merged_by_group.cpp
  src/runtime/monitor.cpp
  src/runtime/partition_outputs.cpp
  src/runtime/plan.cpp
  src/runtime/reduce_phase.cpp
  src/runtime/run.cpp
  src/runtime/setup_host.cpp
  src/runtime/shuffle_outbox.cpp
  src/runtime/side_files.cpp
  src/runtime/stats.cpp
  src/runtime/type_checks.cpp
  src/steps/parcels.cpp
  src/steps/steps.cpp
  src/steps/tasks.cpp
)
if(QUERN_SANITIZE STREQUAL "thread")
  target_sources(quern_objects PRIVATE src/os/thread_pool_plain.cpp)
else()
  target_sources(quern_objects PRIVATE src/os/thread_pool_tbb.cpp)
endif()
# Or GCC copies Highway's lookup tables to the stack at each use, which doubles the time of a sort.
# AddressSanitizer would take the merged tables for stack variables.
if(NOT QUERN_SANITIZE)
  set_source_files_properties(src/shuffle/word_sort.cpp PROPERTIES COMPILE_OPTIONS -fmerge-all-constants)
endif()
set_target_properties(quern_objects PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(quern_objects PRIVATE -fno-semantic-interposition)
target_link_libraries(quern_objects PUBLIC quern_internals
  PRIVATE TBB::tbb nlohmann_json::nlohmann_json quern_gmp quern_isal quern_utf8proc quern_zstd)

# Shared, so that a program and its plug-ins have one copy of the engine.
add_library(quern SHARED)
target_link_libraries(quern PUBLIC quern_headers PRIVATE $<BUILD_INTERFACE:quern_objects>)

add_library(quern_cli SHARED
  cli/cli.cpp
  cli/common_options.cpp
  cli/console.cpp
  cli/launch.cpp
  cli/manuals.cpp
  cli/parser.cpp
  cli/plugins.cpp
  cli/signal_watch.cpp
  cli/step_tool.cpp
  cli/sweep/charts.cpp
  cli/sweep/measurements.cpp
  cli/sweep/report.cpp
  cli/sweep/summaries.cpp
  cli/sweep/sweep.cpp
  cli/sweep/trial.cpp
  cli/tools.cpp
)
target_include_directories(quern_cli PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/cli/include> PRIVATE cli)
target_link_libraries(quern_cli PUBLIC quern
  PRIVATE $<BUILD_INTERFACE:quern_internals> $<BUILD_INTERFACE:CLI11::CLI11> $<BUILD_INTERFACE:spdlog::spdlog>
    $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
set_target_properties(quern_cli PROPERTIES OUTPUT_NAME quern-cli EXPORT_NAME cli VISIBILITY_INLINES_HIDDEN ON)

foreach(library quern quern_cli)
  set_target_properties(${library} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # The library's calls to itself are bound now, and not each time that a program starts.
  target_link_options(${library} PRIVATE LINKER:-Bsymbolic-functions)
endforeach()
add_library(quern::quern ALIAS quern)
add_library(quern::cli ALIAS quern_cli)
