cmake_minimum_required(VERSION 3.22)
project(RenderAFrame LANGUAGES CXX)

find_package(Shadekiln 0.6 REQUIRED)
add_executable(render-a-frame main.cpp)
target_link_libraries(render-a-frame PRIVATE Shadekiln::shadekiln)
