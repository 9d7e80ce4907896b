add_library(quern_shapes STATIC shapes.cpp)
target_link_libraries(quern_shapes PRIVATE fmt::fmt)

add_executable(quern_generate generate.cpp)
target_link_libraries(quern_generate PRIVATE quern_shapes)

add_executable(quern_library_bench library.cpp)
target_link_libraries(quern_library_bench PRIVATE quern_jobs quern quern_shapes fmt::fmt TBB::tbb)

add_executable(quern_host host.cpp)
target_link_libraries(quern_host PRIVATE quern_jobs quern)

quern_add_plugin(quern_bench_jobs plugin.cpp)
target_link_libraries(quern_bench_jobs PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,quern_jobs>)

add_executable(quern_kernels kernels.cpp)
target_link_libraries(quern_kernels PRIVATE quern quern_internals quern_shapes benchmark::benchmark)
