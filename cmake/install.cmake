# What `cmake --install` and `cpack` deliver. The installed tree can be moved: no file names it.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/penreg)

foreach(target penreg penreg_static)
  if(TARGET ${target})
    install(TARGETS ${target} EXPORT ${target}-targets
      INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT ${target}-targets NAMESPACE penreg:: DESTINATION ${package_dir})
  endif()
endforeach()
install(FILES include/penreg.h TYPE INCLUDE)
install(FILES LICENSE CHANGELOG.md TYPE DOC)

configure_package_config_file(cmake/penreg-config.cmake.in penreg-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(penreg-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/penreg-config.cmake
  ${PROJECT_BINARY_DIR}/penreg-config-version.cmake DESTINATION ${package_dir})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN PENREG_BLAS_LDFLAGS " " private_libraries)
configure_file(cmake/penreg.pc.in penreg.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/penreg.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME libpenreg)
  set(CPACK_PACKAGE_CONTACT "The libpenreg developers")
  set(CPACK_PACKAGE_DESCRIPTION "The shared library, its header, and files for pkg-config and CMake.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
  include(CPack)
endif()
