cmake_minimum_required(VERSION 4.4)
# ITK's package configuration needs C.
project(voxcl VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Cone-beam CT reconstruction, registration and resampling on any OpenCL device")

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build shared libraries, not static ones" ON)
elseif(NOT DEFINED BUILD_SHARED_LIBS)
  set(BUILD_SHARED_LIBS ON)
endif()
option(VOXCL_WITH_ITK "Build voxcl::itk and the command line" ON)
option(VOXCL_WITH_MPI "Let the command line run under mpirun, if MPI is found" ON)
option(VOXCL_WITH_PYTHON "Build the Python package" OFF)
option(VOXCL_BUILD_TESTS "Build the tests, examples and benchmark" ${PROJECT_IS_TOP_LEVEL})
option(VOXCL_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(VOXCL_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# MinGW's packages trail GCC by a release.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT MINGW AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "voxcl needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is GCC "
          "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and use a new build folder.")
endif()

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Hidden by default, so that a missing export fails on Linux as it would in a Windows DLL.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

if(NOT MSVC)
  add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                      $<$<BOOL:${VOXCL_WARNINGS_AS_ERRORS}>:-Werror>)
endif()

# ITK's modules name many libraries that go unused, and each slows every symbol's look-up at start.
if(LINUX)
  add_link_options(LINKER:--as-needed)
endif()

include(GenerateExportHeader)
include(GNUInstallDirs)
find_package(fmt REQUIRED)
find_package(Boost 1.72 CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(OpenCL REQUIRED)

add_subdirectory(src)

if(VOXCL_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VOXCL_BUILD_TESTS)
  add_subdirectory(bench)
  if(VOXCL_WITH_ITK)
    enable_testing()
    add_subdirectory(test)
    add_subdirectory(examples)
  endif()
endif()
