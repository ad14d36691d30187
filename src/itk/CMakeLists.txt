# Naming the modules keeps the rest of ITK out of the link. Programs that use voxcl::itk get them too.
set(VOXCL_ITK_MODULES
  ITKCommon ITKDisplacementField ITKImageFunction ITKImageGrid ITKImageIntensity
  ITKPDEDeformableRegistration ITKTransform ITKTransformFactory
  ITKGDCM ITKIOBMP ITKIOGDCM ITKIOImageBase ITKIOJPEG ITKIOMRC ITKIOMeta ITKIONIFTI ITKIONRRD
  ITKIOPNG ITKIOTIFF ITKIOVTK
  ITKIOTransformBase ITKIOTransformHDF5 ITKIOTransformInsightLegacy ITKIOTransformMatlab)
find_package(ITK 5.2 CONFIG REQUIRED COMPONENTS ${VOXCL_ITK_MODULES})
# This registers their readers and writers, and changes the include paths of this folder only.
include(${ITK_USE_FILE})
find_package(TIFF REQUIRED)
find_path(ISAL_INCLUDE_DIR isa-l/igzip_lib.h REQUIRED)
find_library(ISAL_LIBRARY isal REQUIRED)

set(file_sources
  dicom_probe.cpp dicom_series.cpp find_images.cpp find_raw_pixels.cpp grow_file.cpp gzip.cpp
  image_io.cpp nikon_scan.cpp number_table.cpp on_file.cpp point_file.cpp projection_files.cpp
  raw_pixels.cpp read_image.cpp reader_guards.cpp stored_views.cpp text_lines.cpp text_matrix.cpp
  transform_file.cpp vendor_file.cpp view_edits.cpp write_image.cpp write_transform.cpp)
list(TRANSFORM file_sources PREPEND ${PROJECT_SOURCE_DIR}/src/io/)
add_library(voxcl_itk
  device_filter.cpp filter_factory.cpp rtk_settings.cpp ${file_sources})
voxcl_library(voxcl_itk itk voxcl/itk/export.h)

# An installed package finds ITK's headers where it finds ITK (cmake/voxclConfig.cmake.in).
target_include_directories(voxcl_itk SYSTEM PUBLIC "$<BUILD_INTERFACE:${ITK_INCLUDE_DIRS}>")
target_include_directories(voxcl_itk SYSTEM PRIVATE ${ISAL_INCLUDE_DIR})
target_link_libraries(voxcl_itk
  PUBLIC voxcl::voxcl "$<BUILD_INTERFACE:${ITK_LIBRARIES}>"
  PRIVATE ${VOXCL_HEADER_LIBRARIES} fmt::fmt OpenMP::OpenMP_CXX TIFF::TIFF ${ISAL_LIBRARY})
target_precompile_headers(voxcl_itk PRIVATE <filesystem> <fmt/ranges.h> <itkImageIOBase.h> <regex>)

# GCC sees an overrun in a branch of ITK's headers that 2D images never take.
target_compile_options(voxcl_itk PUBLIC $<BUILD_INTERFACE:$<$<CXX_COMPILER_ID:GNU>:-Wno-array-bounds>>)

set(VOXCL_ITK_MODULES ${VOXCL_ITK_MODULES} PARENT_SCOPE)
set(VOXCL_ITK_VERSION ${ITK_VERSION_MAJOR}.${ITK_VERSION_MINOR} PARENT_SCOPE)
