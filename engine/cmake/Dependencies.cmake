# Finds every dependency, then names all the missing ones at once, as Debian packages.

set(quern_missing "")

macro(quern_find_package name debian_package)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    list(APPEND quern_missing ${debian_package})
  endif()
endmacro()

# For a library that ships no CMake files. It becomes the target quern_<name>.
macro(quern_find_library name header debian_package)
  find_path(QUERN_${name}_INCLUDE_DIR ${header})
  find_library(QUERN_${name}_LIBRARY ${name})
  if(QUERN_${name}_INCLUDE_DIR AND QUERN_${name}_LIBRARY)
    add_library(quern_${name} UNKNOWN IMPORTED)
    set_target_properties(quern_${name} PROPERTIES
      IMPORTED_LOCATION ${QUERN_${name}_LIBRARY}
      INTERFACE_INCLUDE_DIRECTORIES ${QUERN_${name}_INCLUDE_DIR})
  else()
    list(APPEND quern_missing ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
quern_find_package(TBB libtbb-dev)
quern_find_package(hwy libhwy-dev)
quern_find_package(fmt libfmt-dev)
quern_find_package(spdlog libspdlog-dev)
quern_find_package(CLI11 libcli11-dev)
quern_find_package(nlohmann_json nlohmann-json3-dev)
quern_find_library(gmp gmpxx.h libgmp-dev)
quern_find_library(isal isa-l/igzip_lib.h libisal-dev)
quern_find_library(utf8proc utf8proc.h libutf8proc-dev)
quern_find_library(xxhash xxhash.h libxxhash-dev)
quern_find_library(zstd zstd.h libzstd-dev)
if(QUERN_TESTS)
  quern_find_package(GTest libgtest-dev)
  if(NOT TARGET GTest::gmock)
    list(APPEND quern_missing libgmock-dev)
  endif()
endif()
if(QUERN_BENCHMARKS)
  quern_find_package(benchmark libbenchmark-dev)
endif()

if(quern_missing)
  list(JOIN quern_missing " " quern_missing)
  message(FATAL_ERROR "Some packages are missing. On Debian or Ubuntu, run ./dev build, or:\n"
                      "  sudo apt-get install ${quern_missing}")
endif()
