find_package(clFFT CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(pugixml CONFIG REQUIRED)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

add_library(voxcl SHARED
  core/affine.cpp
  core/checked.cpp
  core/device.cpp
  core/device_image.cpp
  core/device_list.cpp
  core/image.cpp
  core/kernel.cpp
  core/operands.cpp
  core/program_cache.cpp
  core/runtime.cpp
  core/staged_file.cpp
  core/transfer.cpp
  core/tuning.cpp
  reconstruction/backprojector.cpp
  reconstruction/corrector.cpp
  reconstruction/coverage.cpp
  reconstruction/fdk.cpp
  reconstruction/fdk_stream.cpp
  reconstruction/fft.cpp
  reconstruction/fft_clfft.cpp
  reconstruction/fft_vkfft.cpp
  reconstruction/filtered_views.cpp
  reconstruction/geometry_file.cpp
  reconstruction/intensity_survey.cpp
  reconstruction/line_grid.cpp
  reconstruction/phantom.cpp
  reconstruction/ramp_filter.cpp
  reconstruction/ramp_spectrum.cpp
  reconstruction/scan_plan.cpp
  reconstruction/scan_survey.cpp
  reconstruction/tiling.cpp
  reconstruction/view_frame.cpp
  reconstruction/volume_finisher.cpp
  registration/demons.cpp
  registration/gaussian.cpp
  resample/resample.cpp
  resample/rotation.cpp
  resample/sampler.cpp
  resample/warp.cpp)
add_library(voxcl::voxcl ALIAS voxcl)
set_target_properties(voxcl PROPERTIES VERSION ${PROJECT_VERSION})
generate_export_header(voxcl EXPORT_FILE_NAME ${PROJECT_BINARY_DIR}/include/voxcl/export.h)

target_compile_features(voxcl PUBLIC cxx_std_17)
target_compile_definitions(voxcl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(voxcl
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(voxcl SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(voxcl
  PUBLIC OpenCL::OpenCL
  PRIVATE Boost::headers clFFT Eigen3::Eigen fmt::fmt OpenMP::OpenMP_CXX pugixml::pugixml)

# VkFFT is a very large code generator. Optimising it takes minutes and gains nothing.
if(NOT MSVC)
  set_source_files_properties(reconstruction/fft_vkfft.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)

# Defines voxcl::<class>::GetOpenCLSource(), which returns kernels/<kernel> with its includes.
function(embed_kernel class kernel)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${class}_source.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DCLASS=${class} -DKERNEL=${kernel} -DOUTPUT=${output}
            -DROOT=${PROJECT_SOURCE_DIR}/kernels -P ${script}
    DEPENDS ${kernel_files} ${script}
    VERBATIM)
  target_sources(voxcl PRIVATE ${output})
endfunction()

embed_kernel(Demons registration/demons.cl)
embed_kernel(Fdk reconstruction/fdk.cl)
embed_kernel(Rotation resample/resample.cl)

if(VOXCL_WITH_ITK)
  add_subdirectory(io)
  add_subdirectory(cli)
endif()
