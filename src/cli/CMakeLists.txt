find_package(CLI11 CONFIG REQUIRED)
if(VOXCL_WITH_MPI)
  find_package(MPI COMPONENTS C)
endif()

add_library(voxcl_commands OBJECT
  centroid.cpp common.cpp contact_sheet.cpp demo.cpp demons.cpp demons_options.cpp devices.cpp
  fdk.cpp fdk_options.cpp fdk_team.cpp field.cpp inputs.cpp main.cpp measuring_options.cpp
  open_scan.cpp options.cpp output.cpp preview.cpp register.cpp register_options.cpp resampling.cpp
  resampling_options.cpp signals.cpp simulate.cpp spot_preview.cpp stats.cpp)
target_compile_definitions(voxcl_commands PRIVATE VOXCL_VERSION="${PROJECT_VERSION}")
target_include_directories(voxcl_commands PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxcl_commands PUBLIC voxcl::itk CLI11::CLI11 fmt::fmt ${VOXCL_HEADER_LIBRARIES})
target_precompile_headers(voxcl_commands PRIVATE <CLI/CLI.hpp> <fmt/ranges.h>)

add_executable(voxcl_cli)
set_target_properties(voxcl_cli PROPERTIES OUTPUT_NAME voxcl)
target_link_libraries(voxcl_cli PRIVATE voxcl_commands)
if(VOXCL_WITH_MPI AND MPI_C_FOUND)
  target_sources(voxcl_cli PRIVATE ranks_mpi.cpp)
  target_compile_definitions(voxcl_cli PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(voxcl_cli PRIVATE MPI::MPI_C)
else()
  target_sources(voxcl_cli PRIVATE ranks_alone.cpp)
endif()

if(VOXCL_BUILD_TESTS)
  add_executable(voxcl_without_mpi ranks_alone.cpp)
  target_link_libraries(voxcl_without_mpi PRIVATE voxcl_commands)
endif()
