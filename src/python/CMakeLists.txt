find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# This folder becomes a package that can be imported in place.
set(package ${PROJECT_BINARY_DIR}/python/voxcl)
file(MAKE_DIRECTORY ${package})
file(GLOB python_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/voxcl/*.py
     ${PROJECT_SOURCE_DIR}/python/voxcl/py.typed)
foreach(file IN LISTS python_files)
  cmake_path(GET file FILENAME name)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()

nanobind_add_module(voxcl_python NB_SUPPRESS_WARNINGS NOMINSIZE
  devices.cpp
  gil.cpp
  images.cpp
  measuring.cpp
  module.cpp
  reconstruction.cpp
  registration.cpp
  resampling.cpp
  scans.cpp
  strided.cpp)
set_target_properties(voxcl_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package}
                      INSTALL_RPATH "$ORIGIN/lib")
target_compile_definitions(voxcl_python PRIVATE VOXCL_VERSION="${PROJECT_VERSION}")
target_include_directories(voxcl_python PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(voxcl_python PRIVATE voxcl::voxcl fmt::fmt OpenMP::OpenMP_CXX)
nanobind_add_stub(voxcl_python_stub MODULE _core OUTPUT ${package}/_core.pyi PYTHON_PATH ${package}
                  DEPENDS voxcl_python)

if(SKBUILD)
  install(FILES ${package}/_core.pyi DESTINATION voxcl)
  # A wheel carries the libraries that a machine with an OpenCL driver may lack, and the
  # notices of what is in it.
  install(TARGETS voxcl_python RUNTIME_DEPENDENCY_SET needed DESTINATION voxcl)
  install(RUNTIME_DEPENDENCY_SET needed PRE_INCLUDE_REGEXES "clFFT|fmt|pugixml" PRE_EXCLUDE_REGEXES "."
          DESTINATION voxcl/lib)
  foreach(part libclfft2 libpugixml1v5 libvkfft-dev libfmt-dev libeigen3-dev libxxhash-dev)
    install(FILES /usr/share/doc/${part}/copyright DESTINATION voxcl/notices RENAME ${part} OPTIONAL)
  endforeach()
  file(GLOB licence ${NB_DIR}-*.dist-info/licenses/LICENSE)
  install(FILES ${licence} DESTINATION voxcl/notices RENAME nanobind)
endif()
