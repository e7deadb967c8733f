cmake_minimum_required(VERSION 3.22)

# The header holds the version.
file(STRINGS include/penreg.h penreg_version REGEX "^#define PENREG_VERSION_")
list(TRANSFORM penreg_version REPLACE "[^0-9]" "")
list(JOIN penreg_version "." penreg_version)

project(penreg VERSION ${penreg_version} LANGUAGES C
  DESCRIPTION "Ridge, lasso and elastic-net regression with cross-validation")

option(PENREG_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(PENREG_BUILD_BENCH "Build the benchmarks" OFF)
option(PENREG_BUILD_STATIC "Build libpenreg.a beside the shared library" OFF)
option(PENREG_INSTALL "Generate the install rules" ${PROJECT_IS_TOP_LEVEL})
option(PENREG_FUZZ "Build the libFuzzer targets (needs Clang)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PENREG_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=fuzzer-no-link,address,undefined)
endif()

find_package(Threads REQUIRED)

# The target penreg_blas carries OpenBLAS and LAPACKE: the system's, or the wheel's private copy.
if(SKBUILD)
  include(python/wheel.cmake)
else()
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(PENREG_BLAS REQUIRED IMPORTED_TARGET openblas lapacke)
  add_library(penreg_blas INTERFACE)
  target_link_libraries(penreg_blas INTERFACE PkgConfig::PENREG_BLAS)
endif()

add_subdirectory(src)

if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

if(PENREG_INSTALL)
  include(cmake/install.cmake)
endif()

if(PENREG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
  if(PENREG_INSTALL AND NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(tests/consumer)
    add_subdirectory(tests/docs)
  endif()
endif()

if(PENREG_BUILD_BENCH)
  add_subdirectory(bench)
endif()
