# Every header in models/ is a model, so adding one needs no #include anywhere.
file(GLOB model_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} models/*.h)
list(TRANSFORM model_headers REPLACE "(.+)" "#include \"\\1\"\n")
string(JOIN "" model_includes ${model_headers})
file(CONFIGURE OUTPUT generated/model_headers.h CONTENT "#pragma once\n${model_includes}")

add_library(shadekiln_kernels OBJECT exec/cpu_threads.cpp)
shadekiln_kernel_sources(shadekiln_kernels
  encode/png.cu
  encode/quantize.cu
  eval/ggx_forms.cu
  eval/model_kernels.cu
  eval/rows.cu
  exec/primitives.cu
  light/find_glow.cu
  raster/rasterize.cu
  scene/hit_tiles.cu
  shade/labels.cu
  shade/list_patches.cu
  shade/mip_levels.cu
  shade/shade.cu
  shade/shade_in_waves.cu
  shade/shade_paths.cu
  shade/shade_plain.cu
  shade/shadow_label.cu
  subsurface/diffusion_passes.cu
  subsurface/shade_scattering.cu
  subsurface/shade_subsurface.cu
  subsurface/thickness_passes.cu
  trace/bvh_build.cu
  trace/trace_view.cu)
target_include_directories(shadekiln_kernels
  PUBLIC ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(shadekiln_kernels PUBLIC glm::glm shadekiln_options TBB::tbb)
if(SHADEKILN_HAS_CUDA)
  target_sources(shadekiln_kernels PRIVATE exec/probe.cu)
endif()
