add_library(shadekiln_library SHARED device/device.cpp device/cpu_device.cpp
            device/$<IF:$<BOOL:${SHADEKILN_HAS_CUDA}>,cuda_device,no_cuda_device>.cpp)
add_library(Shadekiln::shadekiln ALIAS shadekiln_library)
set_target_properties(shadekiln_library PROPERTIES
  OUTPUT_NAME shadekiln EXPORT_NAME shadekiln LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
shadekiln_unit(shadekiln_library dataset tools verify)
shadekiln_unit(shadekiln_library assets image base spec)
shadekiln_unit(shadekiln_library job scene render stream)
# On its own, since editing any model rebuilds it.
shadekiln_unit(shadekiln_library models)
target_compile_features(shadekiln_library PUBLIC cxx_std_20)
target_compile_definitions(shadekiln_library PUBLIC SHADEKILN_VERSION="${PROJECT_VERSION}")
target_include_directories(shadekiln_library SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_include_directories(shadekiln_library INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${CMAKE_CURRENT_SOURCE_DIR}/include>"
  $<INSTALL_INTERFACE:include/shadekiln>)
target_link_libraries(shadekiln_library
  PUBLIC fmt::fmt glm::glm nlohmann_json::nlohmann_json $<BUILD_INTERFACE:shadekiln_options>
  PRIVATE shadekiln_kernels meshoptimizer::meshoptimizer PkgConfig::packages PNG::PNG
          simdjson::simdjson)
# Its calls must not go to a like-named function of another library in the process, such as stb's.
target_link_options(shadekiln_library PRIVATE LINKER:-Bsymbolic-functions)
# stb is not ours to fix, and shifts signed values into their sign bit.
set_source_files_properties(image/stb.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-w;-fno-sanitize=undefined")

# The library starts it from its own folder.
add_executable(shadekiln-loader loader/main.cpp)
target_link_libraries(shadekiln-loader PRIVATE shadekiln_library)

# Apart from the executable, or it would not compile until the loader was linked.
add_library(shadekiln_cli OBJECT)
shadekiln_unit(shadekiln_cli cli)
target_link_libraries(shadekiln_cli PUBLIC shadekiln_library CLI11::CLI11 TBB::tbb)
# Nothing in it is hot, and CLI11 is slow to optimise.
target_compile_options(shadekiln_cli PRIVATE -O1)
add_executable(shadekiln)
target_link_libraries(shadekiln PRIVATE shadekiln_cli)
add_dependencies(shadekiln shadekiln-loader)

if(SHADEKILN_PYTHON)
  add_subdirectory(python)
endif()
