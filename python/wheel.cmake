# The wheel's BLAS is the OpenBLAS of scipy-openblas32, at the version that pyproject.toml pins.
# Its symbols start with scipy_, so it cannot conflict with a system's or a NumPy's OpenBLAS.
find_package(Python REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python_EXECUTABLE} -c "import scipy_openblas32 as blas; print(blas.__path__[0])"
  OUTPUT_VARIABLE PENREG_WHEEL_BLAS OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

add_library(penreg_blas INTERFACE)
target_include_directories(penreg_blas SYSTEM INTERFACE ${PENREG_WHEEL_BLAS}/include)
target_compile_definitions(penreg_blas INTERFACE PENREG_BLAS_PREFIX=scipy_)
target_link_libraries(penreg_blas INTERFACE ${PENREG_WHEEL_BLAS}/lib/libscipy_openblas.so)
