# Every header in models/ is a model, so adding one needs no #include anywhere.
file(GLOB model_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} models/*.h)
list(TRANSFORM model_headers REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE model_includes)
string(JOIN "" model_includes ${model_includes})
file(CONFIGURE OUTPUT generated/model_headers.h CONTENT "#pragma once\n${model_includes}")

# The models' own kernels are shared out among a few units, so that editing one model recompiles few
# others. A unit for each would spend most of its time on headers.
set(model_unit_count 3)
set(position 0)
foreach(header IN LISTS model_headers)
  file(READ ${PROJECT_SOURCE_DIR}/${header} text)
  if(NOT text MATCHES "struct ([A-Za-z0-9_]+)[^{;]*{[^}]*ModelInfo kInfo")
    message(FATAL_ERROR "${header} must hold a struct that begins with its kInfo")
  endif()
  math(EXPR unit "${position} % ${model_unit_count}")
  math(EXPR position "${position} + 1")
  string(APPEND includes_${unit} "#include \"${header}\"\n")
  string(APPEND kernels_${unit}
    "template void run_model<${CMAKE_MATCH_1}>(const Executor&, const ModelCall&);\n"
    "template void shade_stage<${CMAKE_MATCH_1}>(const Executor&, const Wave&, uint32_t);\n")
  list(APPEND units ${unit})
endforeach()
list(REMOVE_DUPLICATES units)
foreach(unit IN LISTS units)
  file(CONFIGURE OUTPUT generated/models_${unit}.cu CONTENT "#include \"kernels/eval/stream_model.h\"
#include \"kernels/integrator/wavefront/shade.h\"
${includes_${unit}}
namespace shadekiln {
${kernels_${unit}}}  // namespace shadekiln
")
  list(APPEND model_units ${CMAKE_CURRENT_BINARY_DIR}/generated/models_${unit}.cu)
endforeach()

add_library(shadekiln_kernels OBJECT exec/cpu_threads.cpp integrator/wavefront/integrator.cpp)
shadekiln_kernel_sources(shadekiln_kernels ${model_units})
shadekiln_kernel_unit(shadekiln_kernels fast integrator/fast/*.cu)
shadekiln_kernel_unit(shadekiln_kernels wavefront integrator/wavefront/*.cu)
shadekiln_kernel_unit(shadekiln_kernels frames raster/*.cu integrator/*.cu film/*.cu subsurface/*.cu)
shadekiln_kernel_unit(shadekiln_kernels arrays bvh/*.cu light/*.cu texture/*.cu encode/*.cu eval/*.cu)
shadekiln_kernel_sources(shadekiln_kernels exec/primitives.cu)
target_include_directories(shadekiln_kernels
  PUBLIC ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(shadekiln_kernels PUBLIC glm::glm shadekiln_options TBB::tbb)
if(SHADEKILN_HAS_CUDA)
  target_sources(shadekiln_kernels PRIVATE exec/probe.cu)
endif()
