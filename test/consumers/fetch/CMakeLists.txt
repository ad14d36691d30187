# A project that fetches voxcl from VOXCL_URL, and builds the examples on it.
cmake_minimum_required(VERSION 4.4)
project(fetches_voxcl LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(voxcl GIT_REPOSITORY ${VOXCL_URL} GIT_TAG main)
FetchContent_MakeAvailable(voxcl)
add_subdirectory(${voxcl_SOURCE_DIR}/examples examples)
