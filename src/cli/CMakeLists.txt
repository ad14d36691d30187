find_package(CLI11 CONFIG REQUIRED)

add_executable(voxcl_cli
  centroid.cpp common.cpp contact_sheet.cpp demo.cpp demons.cpp demons_options.cpp devices.cpp
  fdk.cpp fdk_options.cpp field.cpp inputs.cpp main.cpp measuring_options.cpp open_scan.cpp
  options.cpp output.cpp preview.cpp register.cpp register_options.cpp resampling.cpp
  resampling_options.cpp simulate.cpp spot_preview.cpp stats.cpp)
set_target_properties(voxcl_cli PROPERTIES OUTPUT_NAME voxcl)
target_compile_definitions(voxcl_cli PRIVATE VOXCL_VERSION="${PROJECT_VERSION}")
target_include_directories(voxcl_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxcl_cli PRIVATE voxcl::itk CLI11::CLI11 ${VOXCL_HEADER_LIBRARIES})
