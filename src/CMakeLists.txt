find_package(clFFT CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(pugixml CONFIG REQUIRED)
find_path(VKFFT_INCLUDE_DIR vkFFT.h PATH_SUFFIXES vkFFT REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# These are compiled in, so not even a program that links statically needs them.
set(VOXCL_HEADER_LIBRARIES "$<BUILD_LOCAL_INTERFACE:Boost::headers;Eigen3::Eigen>")

# Makes `target` the library voxcl::<name>, with its export macros in `export_header`.
function(voxcl_library target name export_header)
  add_library(voxcl::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name} VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  generate_export_header(${target} EXPORT_FILE_NAME ${PROJECT_BINARY_DIR}/include/${export_header})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
endfunction()

add_library(voxcl
  core/affine.cpp
  core/budget.cpp
  core/checked.cpp
  core/device.cpp
  core/device_image.cpp
  core/device_list.cpp
  core/host_memory.cpp
  core/host_pages.cpp
  core/image.cpp
  core/image_stream.cpp
  core/interruption.cpp
  core/kernel.cpp
  core/keys.cpp
  core/operands.cpp
  core/pieces.cpp
  core/pinned_image.cpp
  core/pixel_options.cpp
  core/plain_numbers.cpp
  core/program_cache.cpp
  core/runtime.cpp
  core/staged_file.cpp
  core/transfer.cpp
  core/tuning.cpp
  filter/convolve.cpp
  filter/gaussian.cpp
  measure/centroid.cpp
  measure/find_spots.cpp
  measure/frames.cpp
  measure/histogram.cpp
  measure/median.cpp
  measure/peaks.cpp
  measure/selected.cpp
  measure/spot_kernel.cpp
  measure/statistics.cpp
  measure/strips.cpp
  measure/summarise.cpp
  measure/summary_parts.cpp
  reconstruction/backprojector.cpp
  reconstruction/batching.cpp
  reconstruction/correction_plan.cpp
  reconstruction/corrector.cpp
  reconstruction/coverage.cpp
  reconstruction/fdk.cpp
  reconstruction/fdk_pipeline.cpp
  reconstruction/fdk_plan.cpp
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
  reconstruction/slabs.cpp
  reconstruction/tiling.cpp
  reconstruction/vector_scan.cpp
  reconstruction/view_frame.cpp
  reconstruction/volume_finisher.cpp
  registration/block_search.cpp
  registration/deformation.cpp
  registration/demons.cpp
  registration/demons_kernels.cpp
  registration/demons_plan.cpp
  registration/demons_solver.cpp
  registration/histogram_matching.cpp
  registration/intensity.cpp
  registration/level_kernels.cpp
  registration/levels.cpp
  registration/linear_alignment.cpp
  registration/linear_stage.cpp
  registration/memory_needs.cpp
  registration/pair_matcher.cpp
  registration/pose_search.cpp
  registration/preparation.cpp
  registration/pyramid.cpp
  registration/registration.cpp
  registration/smoothing_pass.cpp
  registration/tallies.cpp
  registration/working_field.cpp
  resample/field.cpp
  resample/field_bounds.cpp
  resample/index_map.cpp
  resample/resample_pass.cpp
  resample/resampler.cpp
  resample/rotation.cpp
  resample/sampler.cpp
  resample/spline.cpp
  resample/tiles.cpp)
voxcl_library(voxcl voxcl voxcl/export.h)

target_compile_features(voxcl PUBLIC cxx_std_23)
target_compile_definitions(voxcl PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_include_directories(voxcl PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(voxcl SYSTEM PRIVATE ${VKFFT_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR})
target_link_libraries(voxcl
  PUBLIC OpenCL::OpenCL
  PRIVATE ${VOXCL_HEADER_LIBRARIES} clFFT fmt::fmt OpenMP::OpenMP_CXX pugixml::pugixml)
target_precompile_headers(voxcl PRIVATE
  <Eigen/Geometry> <boost/compute/command_queue.hpp> <filesystem> <fmt/ranges.h> <ranges>)

# VkFFT is a very large code generator. Optimising it takes minutes and gains nothing. It also
# passes its "no limit" of 2^64 - 1 groups through a double, which a sanitizer would stop at.
if(NOT MSVC)
  set_source_files_properties(reconstruction/fft_vkfft.cpp PROPERTIES
    COMPILE_OPTIONS "-O0;-fno-sanitize=float-cast-overflow" SKIP_PRECOMPILE_HEADERS ON)
endif()

file(GLOB_RECURSE kernel_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)

# Defines voxcl::<class>::GetOpenCLSource(), which returns kernels/<kernel> with its includes.
function(embed_kernel class header kernel)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${class}_source.cpp)
  set(script ${PROJECT_SOURCE_DIR}/cmake/EmbedKernel.cmake)
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DCLASS=${class} -DHEADER=${header} -DKERNEL=${kernel}
            -DOUTPUT=${output} -DROOT=${PROJECT_SOURCE_DIR}/kernels -P ${script}
    DEPENDS ${kernel_files} ${script}
    VERBATIM)
  target_sources(voxcl PRIVATE ${output})
endfunction()

embed_kernel(Centroider voxcl/centroid.h measure/centroid.cl)
embed_kernel(Demons voxcl/demons.h registration/demons.cl)
embed_kernel(Fdk voxcl/fdk.h reconstruction/fdk.cl)
embed_kernel(ImageStatistics voxcl/statistics.h measure/statistics.cl)
embed_kernel(MedianFilter voxcl/median.h measure/median.cl)
embed_kernel(Registration voxcl/registration.h registration/register.cl)
embed_kernel(Resampler voxcl/resampler.h resample/resample.cl)
embed_kernel(BlockSearchKernels core/kernel_sources.h registration/block_search.cl)
embed_kernel(ConvolveKernels core/kernel_sources.h filter/convolve.cl)
embed_kernel(FieldKernels core/kernel_sources.h resample/field_algebra.cl)
embed_kernel(IntensityKernels core/kernel_sources.h registration/intensity.cl)
embed_kernel(PoseSearchKernels core/kernel_sources.h registration/pose_search.cl)
embed_kernel(PyramidKernels core/kernel_sources.h registration/levels.cl)

if(VOXCL_WITH_PYTHON)
  add_subdirectory(python)
endif()

if(VOXCL_WITH_ITK)
  add_subdirectory(itk)
  add_subdirectory(cli)
  set(VOXCL_ITK_MODULES ${VOXCL_ITK_MODULES} PARENT_SCOPE)
  set(VOXCL_ITK_VERSION ${VOXCL_ITK_VERSION} PARENT_SCOPE)
endif()
