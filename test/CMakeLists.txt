find_package(clFFT CONFIG REQUIRED)
find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

add_executable(voxcl_tests
  bad_input_test.cpp
  centroid_test.cpp
  command_line.cpp
  command_line_test.cpp
  concurrency_test.cpp
  correction_test.cpp
  demons_test.cpp
  demons_variants_test.cpp
  driver_faults.cpp
  fdk_command_test.cpp
  fdk_reference.cpp
  fdk_slabs_test.cpp
  fdk_test.cpp
  field_test.cpp
  file_pieces_test.cpp
  files_test.cpp
  huge_images_test.cpp
  itk_demons_filter_test.cpp
  itk_demons_reference.cpp
  itk_fdk_filter_test.cpp
  itk_resample_filter_test.cpp
  itk_resampling_reference.cpp
  locale_test.cpp
  measure_command_test.cpp
  measure_reference.cpp
  median_test.cpp
  pieces_test.cpp
  property_test.cpp
  real_data_test.cpp
  real_registration_test.cpp
  register_command_test.cpp
  registration_interface_test.cpp
  registration_test.cpp
  resampler_test.cpp
  resampling_files_test.cpp
  rotation_test.cpp
  runtime_test.cpp
  scale_command_test.cpp
  scan_kinds_test.cpp
  scene.cpp
  small_kernels_test.cpp
  statistics_test.cpp
  support.cpp
  vendor_files_test.cpp)
target_compile_definitions(voxcl_tests PRIVATE CL_TARGET_OPENCL_VERSION=120)
set_source_files_properties(register_command_test.cpp PROPERTIES COMPILE_DEFINITIONS
                            BOOST_BIND_GLOBAL_PLACEHOLDERS)
target_include_directories(voxcl_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxcl_tests PRIVATE
  voxcl::itk Boost::headers clFFT Eigen3::Eigen GTest::gmock GTest::gtest_main ${CMAKE_DL_LIBS})
# ITK's templates take twice as long to compile fully optimised, which the tests do not win back.
target_compile_options(voxcl_tests PRIVATE -O1)
target_precompile_headers(voxcl_tests PRIVATE <filesystem> <gmock/gmock.h> <random>)
add_dependencies(voxcl_tests voxcl_cli voxcl_without_mpi)

gtest_discover_tests(voxcl_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600
                     ENVIRONMENT VOXCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)

# PoCL can imitate a device with small work-groups and little memory.
add_test(NAME Properties.OnASmallDevice COMMAND voxcl_tests --gtest_filter=Properties.*GpuStyle
         --gtest_shuffle --gtest_random_seed=1)
set_tests_properties(Properties.OnASmallDevice PROPERTIES TIMEOUT 600 COST 500 ENVIRONMENT
  "POCL_MAX_WORK_GROUP_SIZE=16;POCL_MEMORY_LIMIT=1;VOXCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")

if(VOXCL_WITH_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  add_test(NAME Python COMMAND Python::Interpreter -B -m pytest WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(Python PROPERTIES TIMEOUT 1200 COST 1000 ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;VOXCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
endif()
