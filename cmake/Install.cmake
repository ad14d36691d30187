# The installed files, the CMake package and the .deb.

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/voxcl)

# Installed files find each other wherever the prefix goes, and libraries outside the system's folders.
function(install_with_rpath target)
  file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH "$ORIGIN;$ORIGIN/${to_libraries}" INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} ${ARGN})
endfunction()

install_with_rpath(voxcl EXPORT voxclTargets)
install(EXPORT voxclTargets NAMESPACE voxcl:: DESTINATION ${package_folder})
install(DIRECTORY include/voxcl ${PROJECT_BINARY_DIR}/include/voxcl TYPE INCLUDE PATTERN itk EXCLUDE)
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)

if(VOXCL_WITH_ITK)
  install_with_rpath(voxcl_itk EXPORT voxclItkTargets)
  install_with_rpath(voxcl_cli)
  install(EXPORT voxclItkTargets NAMESPACE voxcl:: DESTINATION ${package_folder})
  install(DIRECTORY include/voxcl/itk ${PROJECT_BINARY_DIR}/include/voxcl/itk
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/voxcl)
endif()

configure_package_config_file(cmake/voxclConfig.cmake.in voxclConfig.cmake
                              INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(voxclConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/voxclConfig.cmake ${PROJECT_BINARY_DIR}/voxclConfigVersion.cmake
        DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The voxcl project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS ocl-icd-opencl-dev)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS openmpi-bin)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
      "pocl-opencl-icd | opencl-icd, libinsighttoolkit5-dev, libfftw3-dev")
  include(CPack)
endif()
