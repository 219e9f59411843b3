add_library(shadekiln_host STATIC device/device.cpp device/cpu_device.cpp
            device/$<IF:$<BOOL:${SHADEKILN_HAS_CUDA}>,cuda_device,no_cuda_device>.cpp)
shadekiln_folder_sources(shadekiln_host analysis assets base dataset job models render)
target_compile_definitions(shadekiln_host PUBLIC SHADEKILN_VERSION="${PROJECT_VERSION}")
target_include_directories(shadekiln_host SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_link_libraries(shadekiln_host
  PUBLIC shadekiln_kernels fmt::fmt nlohmann_json::nlohmann_json TBB::tbb
  PRIVATE meshoptimizer::meshoptimizer PkgConfig::packages PNG::PNG)
# stb is not ours to fix, and shifts signed values into their sign bit.
set_source_files_properties(base/stb.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-w;-fno-sanitize=undefined")

add_executable(shadekiln)
shadekiln_folder_sources(shadekiln cli)
target_link_libraries(shadekiln PRIVATE shadekiln_host CLI11::CLI11)
