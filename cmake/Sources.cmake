# Adds the .cpp files of each folder, compiled as one unit per folder. Parsing the JSON, CLI and test
# libraries' headers once a folder instead of once a file makes building and linting three times faster.
function(shadekiln_folder_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds .cu files, each of which holds both back ends. Without CUDA they are plain C++.
function(shadekiln_kernel_sources target)
  target_sources(${target} PRIVATE ${ARGN})
  if(NOT SHADEKILN_HAS_CUDA)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  endif()
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/kernels/generated)
  if(SHADEKILN_HAS_CUDA)
    target_link_libraries(${target} PUBLIC CUDA::cudart_static)
  endif()
endfunction()
