function(penreg_compile_settings target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF
    C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -fno-math-errno)
endfunction()

# Each directory is a layer: an object library whose include path has links to itself and to the
# layers that it uses, and to no others. penreg_NAME_headers carries that path.
function(penreg_add_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;SOURCES")
  set(links ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${links})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${links}/${name} SYMBOLIC)
  add_library(penreg_${name}_headers INTERFACE)
  target_include_directories(penreg_${name}_headers INTERFACE ${links})
  list(TRANSFORM layer_USES REPLACE ".+" "penreg_\\0_headers")
  target_link_libraries(penreg_${name}_headers INTERFACE ${layer_USES})
  penreg_add_objects(penreg_${name} ${name} ${layer_SOURCES})
endfunction()

function(penreg_add_objects target layer)
  add_library(${target} OBJECT ${ARGN})
  penreg_compile_settings(${target})
  target_link_libraries(${target} PRIVATE penreg_${layer}_headers)
  set_property(GLOBAL APPEND PROPERTY PENREG_OBJECTS $<TARGET_OBJECTS:${target}>)
endfunction()

foreach(layer base matrix family penalty loss linalg direct solver path cv api)
  add_subdirectory(${layer})
endforeach()

# Unit tests, and tests that replace malloc or LAPACK, link these objects directly.
get_property(objects GLOBAL PROPERTY PENREG_OBJECTS)
set(PENREG_OBJECTS ${objects} PARENT_SCOPE)

function(penreg_add_library target kind)
  add_library(${target} ${kind} ${objects})
  add_library(penreg::${target} ALIAS ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME penreg LINKER_LANGUAGE C)
  target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:penreg_blas> Threads::Threads m)
endfunction()

penreg_add_library(penreg SHARED)
set(exports ${PROJECT_SOURCE_DIR}/cmake/penreg.map)
set_target_properties(penreg PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS ${exports})
target_link_options(penreg PRIVATE LINKER:--version-script=${exports})

if(PENREG_BUILD_STATIC)
  penreg_add_library(penreg_static STATIC)
  target_link_libraries(penreg_static INTERFACE $<INSTALL_INTERFACE:PkgConfig::PENREG_BLAS>)
endif()
