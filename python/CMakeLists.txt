# The wheel's native files: libpenreg.so, its header and a bundled OpenBLAS.

# A wheel cannot hold symbolic links, so the library is installed under its unversioned name.
set_property(TARGET penreg PROPERTY VERSION)
set_property(TARGET penreg PROPERTY SOVERSION)

set_property(TARGET penreg PROPERTY INSTALL_RPATH $ORIGIN/openblas)

install(TARGETS penreg LIBRARY DESTINATION penreg)
install(FILES ${PROJECT_SOURCE_DIR}/include/penreg.h DESTINATION penreg)

file(GLOB blas_libraries ${PENREG_WHEEL_BLAS}/lib/*.so*)
file(GLOB_RECURSE blas_licenses ${PENREG_WHEEL_BLAS}-*.dist-info/*LICENSE*)
install(FILES ${blas_libraries} ${blas_licenses} DESTINATION penreg/openblas)
