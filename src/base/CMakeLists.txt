penreg_add_layer(base SOURCES
  arena.c
  blas.c
  blas_level1.c
  blas_runtime.c
  cgroup.c
  cpu.c
  exec_context.c
  gate.c
  host.c
  index_list.c
  low_rank.c
  parallel_blas.c
  status.c
  thread_pool.c
)
target_link_libraries(penreg_base PRIVATE penreg_blas)

# The vector kernels are one source, compiled for each instruction set and selected at run time.
function(penreg_add_kernels name vector_bytes)
  penreg_add_objects(penreg_kernels_${name} base kernels/kernel_set.c)
  target_compile_definitions(penreg_kernels_${name} PRIVATE
    KERNEL_SET=pr_kernels_${name} VECTOR_BYTES=${vector_bytes})
  target_compile_options(penreg_kernels_${name} PRIVATE -O3 -ffp-contract=fast ${ARGN})
endfunction()

penreg_add_kernels(portable 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  penreg_add_kernels(avx2 32 -mavx2 -mfma)
  penreg_add_kernels(avx512 64 -mavx512f -mavx512bw -mavx512dq -mavx512vl -mfma -mprefer-vector-width=512)
endif()
