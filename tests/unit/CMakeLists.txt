add_library(unit_support STATIC cholesky_reference.c context.c loss_fixture.c)
penreg_compile_settings(unit_support)
target_link_libraries(unit_support PRIVATE penreg_linalg_headers PUBLIC test_support)

# test_NAME.c tests an internal module. It links the library's objects, and can include the headers
# of `layer` and of the layers below it. Further arguments are labels.
function(add_unit_test name layer)
  add_executable(test_${name} test_${name}.c ${PENREG_OBJECTS})
  penreg_compile_settings(test_${name})
  target_link_libraries(test_${name} PRIVATE penreg_${layer}_headers unit_support penreg_blas)
  add_test(NAME ${name} COMMAND test_${name})
  set_property(TEST ${name} PROPERTY LABELS unit ${ARGN})
endfunction()

add_unit_test(cgroup base openblas)
target_link_options(test_cgroup PRIVATE LINKER:--wrap=pr_read_cgroup_limits)
add_unit_test(likelihood_kernels base portable)
add_unit_test(thread_pool base threads)
add_unit_test(sparse_packing matrix threads)
add_unit_test(graded_svd linalg)
add_unit_test(plan api)
add_unit_test(cholesky linalg)
add_unit_test(basis linalg)
add_unit_test(safe_screening solver)
