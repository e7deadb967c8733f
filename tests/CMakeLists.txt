# Labels: `threads` starts threads, `openblas` depends on OpenBLAS's build, `portable` is quick
# enough for an emulator, `unit` tests an internal module, `long` runs on demand only, and `fuzz`
# requires PENREG_FUZZ.
pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

add_library(test_support STATIC
  support/api_wrappers.c support/assertions.c support/checker.c support/cleanup.c
  support/duality.c support/family.c support/fixtures.c support/polish.c support/problem.c
  support/random.c support/serialization.c support/splits.c support/storage.c support/suite.c
  support/vector.c)
penreg_compile_settings(test_support)
target_compile_definitions(test_support PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC PkgConfig::CMOCKA Threads::Threads m)

function(add_test_program name)
  add_executable(${name} ${ARGN})
  penreg_compile_settings(${name})
  target_link_libraries(${name} PRIVATE test_support penreg::penreg)
endfunction()

function(add_suites labels)
  foreach(name IN LISTS ARGN)
    add_test_program(test_${name} test_${name}.c)
    add_test(NAME ${name} COMMAND test_${name})
    set_tests_properties(${name} PROPERTIES LABELS "${labels}")
  endforeach()
endfunction()

add_suites(portable gaussian grid published stability)
add_suites("" arguments checker constraints families folds limits moments options read_only results
  serialization solver storage targets cross_validation)
add_suites(threads concurrency host large)
add_suites(openblas address_limit)
add_suites(long huge)
target_link_libraries(test_concurrency PRIVATE penreg_blas)
target_link_libraries(test_host PRIVATE penreg_blas)

add_subdirectory(unit)

# The linker redirects the library's calls of these functions to faults/injection.c.
set(wrap_options
  malloc calloc free pthread_create pthread_join LAPACKE_dposv_work LAPACKE_dpocon_work
  LAPACKE_dtrtri_work LAPACKE_dsyevd_work LAPACKE_dgesdd_work LAPACKE_dgeqrf_work
  LAPACKE_dorgqr_work)
list(TRANSFORM wrap_options PREPEND LINKER:--wrap=)
add_executable(test_faults
  faults/injection.c faults/test_faults.c faults/test_metadata_faults.c ${PENREG_OBJECTS})
penreg_compile_settings(test_faults)
target_link_libraries(test_faults PRIVATE test_support penreg_blas)
target_link_options(test_faults PRIVATE ${wrap_options})
add_test(NAME faults COMMAND test_faults)

add_test_program(test_property
  property/case_file.c property/existence.c property/main.c property/properties.c
  property/random_case.c)
add_test(NAME property COMMAND test_property 3000 0)
file(GLOB hard_cases CONFIGURE_DEPENDS property/hard/*.txt)
add_test(NAME property_hard COMMAND test_property ${hard_cases})
add_test(NAME property_long COMMAND test_property 100000 3000)
set_tests_properties(property_long PROPERTIES LABELS long)

# The fuzz targets are always compiled, so that they stay compilable; only libFuzzer can link them.
add_custom_target(fuzzers)
foreach(name fuzz_reader fuzz_sparse)
  add_library(${name}_object OBJECT fuzz/${name}.c)
  penreg_compile_settings(${name}_object)
  target_link_libraries(${name}_object PRIVATE test_support)
  if(PENREG_FUZZ)
    add_test_program(${name} $<TARGET_OBJECTS:${name}_object>)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers ${name})
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name}_corpus)
    add_test(NAME ${name} COMMAND ${name} -seed=1 -runs=30000 -timeout=60 ${name}_corpus
      ${CMAKE_CURRENT_SOURCE_DIR}/data/saved)
    set_tests_properties(${name} PROPERTIES LABELS fuzz ENVIRONMENT CMOCKA_TEST_ABORT=1)
  endif()
endforeach()
