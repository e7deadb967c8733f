add_library(bench_support STATIC measure.c workload.c ../examples/support.c)
penreg_compile_settings(bench_support)
target_include_directories(bench_support PUBLIC ../examples)
target_link_libraries(bench_support PUBLIC m)

foreach(name blas_baseline features flights layouts memory naive processes refit scaling threads)
  add_executable(bench_${name} ${name}.c)
  penreg_compile_settings(bench_${name})
  target_link_libraries(bench_${name} PRIVATE bench_support penreg_blas Threads::Threads)
  if(NOT name STREQUAL refit)
    target_link_libraries(bench_${name} PRIVATE penreg::penreg)
  endif()
endforeach()

target_sources(bench_naive PRIVATE naive_solvers.c)

# To count allocations, refit links the library's objects instead of the shared library.
target_sources(bench_refit PRIVATE ${PENREG_OBJECTS})
target_link_options(bench_refit PRIVATE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)

add_executable(bench_level1 level1.c ${PENREG_OBJECTS})
penreg_compile_settings(bench_level1)
target_link_libraries(bench_level1 PRIVATE penreg_base_headers penreg_blas Threads::Threads m)
