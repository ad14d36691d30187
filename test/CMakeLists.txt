find_package(clFFT CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(ITK 5.2 CONFIG REQUIRED COMPONENTS ITKImageGrid ITKPDEDeformableRegistration)
include(GoogleTest)

add_executable(voxcl_tests
  command_line.cpp
  command_line_test.cpp
  correction_test.cpp
  demons_test.cpp
  fdk_command_test.cpp
  fdk_reference.cpp
  fdk_test.cpp
  files_test.cpp
  itk_reference.cpp
  real_data_test.cpp
  rotation_test.cpp
  runtime_test.cpp
  scan_kinds_test.cpp
  small_kernels_test.cpp
  support.cpp
  vendor_files_test.cpp)
target_compile_definitions(voxcl_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(voxcl_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(voxcl_tests SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(voxcl_tests PRIVATE
  voxcl::itk Boost::headers clFFT Eigen3::Eigen GTest::gmock GTest::gtest_main ${ITK_LIBRARIES})
# GCC sees an overrun in a branch of ITK's headers that 2D images never take.
set_source_files_properties(itk_reference.cpp PROPERTIES COMPILE_OPTIONS -Wno-array-bounds)
add_dependencies(voxcl_tests voxcl_cli)

gtest_discover_tests(voxcl_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600
                     ENVIRONMENT VOXCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
