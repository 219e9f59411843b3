cmake_minimum_required(VERSION 3.22)
file(STRINGS pyproject.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(Shadekiln VERSION ${version} LANGUAGES CXX)

option(SHADEKILN_TESTS "Build the tests" ON)
option(SHADEKILN_BENCHMARKS "Build the benchmarks" ON)
option(SHADEKILN_PYTHON "Build the Python module" OFF)
option(SHADEKILN_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(SHADEKILN_FEW_UNITS "Compile each target as one unit, which is the quickest from scratch" OFF)
option(SHADEKILN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG -Xcompiler=-fno-tree-vectorize")  # For the CPU's side; device code is always optimised.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Cuda.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)

add_library(shadekiln_options INTERFACE)
# Fusing multiplies into adds is left off so that every kind of CPU gives the same bytes.
# SSE 4.2 has instructions for floor and rint, and every x86-64 since 2011 has it.
set(host_flags -msse4.2 -fno-trapping-math -Wall -Wextra -Wshadow -ffp-contract=off -fno-math-errno -fno-semantic-interposition
    -fvisibility-inlines-hidden -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # In KiB. Below this GCC collects no garbage, which saves a twentieth of its time.
  list(APPEND host_flags --param=ggc-min-heapsize=1048576)
endif()
string(JOIN "," host_flags_for_nvcc ${host_flags})
# f32 division and square root are within two ULPs on the GPU, at a third of the instructions.
# Warning 20012 is about the annotations on glm's defaulted constructors.
set(cuda_flags --expt-relaxed-constexpr --prec-div=false --prec-sqrt=false --diag-suppress=20012)
target_compile_options(shadekiln_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags};$<$<BOOL:${SHADEKILN_WERROR}>:-Werror>>"
  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags};-Xcompiler=${host_flags_for_nvcc}>"
  "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${SHADEKILN_WERROR}>>:--Werror=all-warnings>")
if(SHADEKILN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(shadekiln_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  target_link_options(shadekiln_options INTERFACE ${sanitizers})
endif()

# The longest units come first, so that no core waits for one at the end.
add_subdirectory(host)
add_subdirectory(kernels)
if(SHADEKILN_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(SHADEKILN_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Install.cmake)
