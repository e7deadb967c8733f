add_library(example_support STATIC support.c)
penreg_compile_settings(example_support)
target_include_directories(example_support INTERFACE .)
target_link_libraries(example_support PUBLIC penreg::penreg m)

# Build NAME.c, and test that it succeeds and that its output matches each regex in PRINTS.
function(penreg_add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 example "" "DATA" "LAUNCHER;PRINTS")
  add_executable(${name} ${name}.c)
  penreg_compile_settings(${name})
  target_link_libraries(${name} PRIVATE example_support)
  add_test(NAME example_${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/data
    COMMAND sh -c "\"$@\" && echo succeeded" sh ${example_LAUNCHER}
      ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}> ${example_DATA})
  list(JOIN example_PRINTS ".*" pattern)
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${pattern}.*succeeded")
endfunction()

# Least squares on this data has 5.60 for bmi and explains 0.518; a small penalty stays near that.
# With p > n, only the lasso drops x3, and the models differ in sparsity and test error.
penreg_add_example(diabetes DATA diabetes.csv PRINTS
  "Coefficients at lambda_min"
  "bmi +5\\.[4-6].. +5\\.[4-6].. +5\\.[4-6].."
  "explained +0\\.51.. +0\\.51.. +0\\.51.."
  "CV error +(29|30)..\\.. +(29|30)..\\.. +(29|30)..\\.."
  "p > n" "x3 +\\(true value 1\\) +0\\.[4-7].. +0\\.[4-7].. +0[^.]"
  "non-zero coefficients +200 +(1[5-9]|2.) +([5-9]|1[0-4])[^0-9]"
  "new rows +2[5-8]\\.. +1[7-9]\\.. +1[7-9]\\..")
penreg_add_example(worked DATA worked.csv PRINTS
  "least squares +0 +30 +0\\.000 +7\\.1006" "ridge +1 +30 +0\\.047 +6\\.6512" "lasso +5 +12 ")
penreg_add_example(rolling PRINTS " 0 +1\\.[789]" "11 +-1\\.[234]" "Every window equals")
penreg_add_example(logistic DATA diabetes.csv PRINTS
  "AUC 0\\.8[234]" "bmi +1\\.1" "patient 0: probability 0\\.[78]" "patient 1: probability 0\\.[01]")
penreg_add_example(poisson PRINTS
  "base rate 0\\.(49|5[01])" "0 multiplies it by (1\\.9|2\\.0)" "1 multiplies it by 0\\.(49|5[012])"
  "feature 0: (2\\.9|3\\.[01])")
set_tests_properties(example_diabetes example_worked example_rolling example_logistic PROPERTIES
  LABELS portable)

if(NOT CMAKE_CROSSCOMPILING)
  find_package(MPI COMPONENTS C QUIET)
endif()
if(MPI_C_FOUND)
  penreg_add_example(cluster LAUNCHER ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3
    PRINTS "from 3 ranks equals")
  target_link_libraries(cluster PRIVATE MPI::MPI_C)
  # Let Open MPI run three ranks on fewer cores, through shared memory, and as a container's root.
  set_property(TEST example_cluster PROPERTY ENVIRONMENT
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_btl=self,vader OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  set_tests_properties(example_cluster PROPERTIES LABELS mpi)
endif()
