add_executable(shadekiln-bench)
shadekiln_unit(shadekiln-bench .)
shadekiln_kernel_sources(shadekiln-bench model_loops.cu)
target_link_libraries(shadekiln-bench PRIVATE shadekiln_library benchmark::benchmark PkgConfig::packages TBB::tbb)
add_dependencies(shadekiln-bench shadekiln-loader)
# So that the baseline's filter is vectorised, which -O2 alone leaves undone.
target_compile_options(shadekiln-bench PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O3>)

# The jobs are compiled in, so that the program runs from any folder.
set(embedded "#pragma once\n")
foreach(job views.yaml bunny_park.yaml ../scenes/cornell_box.yaml
            ../host/python/shadekiln/report/subsurface.json)
  file(READ ${job} text)
  get_filename_component(name ${job} NAME_WE)
  string(APPEND embedded "inline constexpr const char* ${name}_yaml = R\"(${text})\";\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${job})
endforeach()
file(CONFIGURE OUTPUT generated/jobs.h CONTENT "${embedded}")
target_include_directories(shadekiln-bench PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
