find_package(benchmark REQUIRED)

add_executable(shadekiln-bench)
shadekiln_folder_sources(shadekiln-bench .)
shadekiln_kernel_sources(shadekiln-bench model_loops.cu)
target_link_libraries(shadekiln-bench PRIVATE shadekiln_host benchmark::benchmark)

file(READ views.yaml views_job)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS views.yaml)
file(CONFIGURE OUTPUT generated/views_job.h
     CONTENT "#pragma once\ninline constexpr const char* kViewsJob = R\"(${views_job})\";\n")
target_include_directories(shadekiln-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
