# A whole project by itself: copy this folder, and build it against an installed voxcl.
cmake_minimum_required(VERSION 4.4)
project(voxcl_examples LANGUAGES CXX)
enable_testing()

if(NOT TARGET voxcl::voxcl)
  find_package(voxcl REQUIRED)
endif()

function(add_example name library)
  add_executable(example_${name} ${name}.cpp)
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME Example.${name} COMMAND example_${name})
endfunction()

add_example(chain voxcl::voxcl)
add_example(kernel_sources voxcl::voxcl)
add_example(own_queue voxcl::voxcl)
if(TARGET voxcl::itk)
  add_example(from_itk_gpu voxcl::itk)
endif()
