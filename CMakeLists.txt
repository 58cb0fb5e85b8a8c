# For add_subdirectory and FetchContent. lakekit itself is built with meson.
cmake_minimum_required(VERSION 3.18)
project(lakekit LANGUAGES CXX)

set(lakekit_INCLUDE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/include")
set(lakekit_TOOLS_DIR "${CMAKE_CURRENT_SOURCE_DIR}/tools")
include(tools/cmake/lakekit-targets.cmake)
