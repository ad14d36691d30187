# Lets the Python benchmark time voxcl in the same process as its peers.
add_library(voxcl_bench MODULE entry_points.cpp)
set_target_properties(voxcl_bench PROPERTIES CXX_VISIBILITY_PRESET default)
target_link_libraries(voxcl_bench PRIVATE voxcl::voxcl)

if(VOXCL_WITH_ITK)
  add_executable(voxcl_bench_itk itk_filters.cpp)
  target_link_libraries(voxcl_bench_itk PRIVATE voxcl::itk fmt::fmt-header-only)
  add_executable(voxcl_bench_register register_pair.cpp)
  target_link_libraries(voxcl_bench_register PRIVATE voxcl::itk fmt::fmt-header-only)
endif()
