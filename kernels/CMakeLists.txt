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
  light/emissive_triangles.cu
  raster/rasterize.cu
  raster/hit_tiles.cu
  film/labels.cu
  integrator/fast/list_patches.cu
  texture/mip_levels.cu
  integrator/fast/shade.cu
  integrator/wavefront/shade_in_waves.cu
  integrator/wavefront/shade_paths.cu
  integrator/fast/shade_plain.cu
  film/shadow_label.cu
  subsurface/diffusion_passes.cu
  subsurface/shade_scattering.cu
  subsurface/shade_subsurface.cu
  subsurface/thickness_passes.cu
  bvh/build.cu
  integrator/trace_view.cu)
target_include_directories(shadekiln_kernels
  PUBLIC ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(shadekiln_kernels PUBLIC glm::glm shadekiln_options TBB::tbb)
if(SHADEKILN_HAS_CUDA)
  target_sources(shadekiln_kernels PRIVATE exec/probe.cu)
endif()
