# Naming the modules keeps the rest of ITK out of the link. Including ITK_USE_FILE registers their
# readers and writers, and changes the include paths of this folder only.
find_package(ITK 5.2 CONFIG REQUIRED COMPONENTS
  ITKCommon ITKIOImageBase ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG ITKIOTIFF
  ITKGDCM ITKIOBMP ITKIOGDCM ITKIOJPEG ITKIOMRC ITKIOVTK)
find_package(OpenMP REQUIRED COMPONENTS CXX)
include(${ITK_USE_FILE})
find_package(TIFF REQUIRED)
find_package(ZLIB REQUIRED)

add_library(voxcl_itk SHARED
  find_images.cpp image_io.cpp nikon_scan.cpp projection_files.cpp read_image.cpp reader_guards.cpp
  vendor_file.cpp view_edits.cpp write_image.cpp)
add_library(voxcl::itk ALIAS voxcl_itk)
set_target_properties(voxcl_itk PROPERTIES VERSION ${PROJECT_VERSION})
generate_export_header(voxcl_itk EXPORT_FILE_NAME ${PROJECT_BINARY_DIR}/include/voxcl/itk/export.h)
target_include_directories(voxcl_itk PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(voxcl_itk SYSTEM PRIVATE ${ITK_INCLUDE_DIRS})
target_link_libraries(voxcl_itk
  PUBLIC voxcl::voxcl
  PRIVATE Boost::headers fmt::fmt OpenMP::OpenMP_CXX TIFF::TIFF ZLIB::ZLIB ${ITK_LIBRARIES})
