# Builds the core and its examples on the headers and import libraries that scripts/check-windows
# gathers in DEPENDENCIES.
cmake_minimum_required(VERSION 4.4)
project(voxcl_for_windows LANGUAGES C CXX)

# Makes find_package(<package> CONFIG) give `target`.
function(provide package target)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${DEPENDENCIES}/include)
  target_link_libraries(${target} INTERFACE ${ARGN})
  set(folder ${CMAKE_BINARY_DIR}/packages)
  file(WRITE ${folder}/${package}Config.cmake "")
  file(WRITE ${folder}/${package}ConfigVersion.cmake "set(PACKAGE_VERSION_COMPATIBLE TRUE)")
  set(${package}_DIR ${folder} PARENT_SCOPE)
endfunction()

provide(Boost Boost::headers)
provide(Eigen3 Eigen3::Eigen)
provide(fmt fmt::fmt)
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
provide(clFFT clFFT ${DEPENDENCIES}/lib/libclFFT.dll.a)
provide(pugixml pugixml::pugixml ${DEPENDENCIES}/lib/libpugixml.dll.a)
set(CMAKE_PREFIX_PATH ${DEPENDENCIES})

set(VOXCL_WITH_ITK OFF)
set(VOXCL_WARNINGS_AS_ERRORS ON)
add_subdirectory(../../.. voxcl)
add_subdirectory(../../../examples examples)
