// The passes that subsurface models add to a frame.
#pragma once

#include "kernels/exec/executor.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

/// How far the first directional, point or spot light travels inside the object to each pixel's
/// point. In a frame that has none, how much of the object lies behind the point.
void write_thickness_label(const Executor& executor, const BatchView& batch, const HitBuffer& hits,
                           float* thickness);

/// A solid as its depth maps draw it.
struct DepthMesh {
  MeshView grown;  ///< It has only its clusters.
  const BvhTriangle* grown_triangles;
  const BvhTriangle* triangles;
};

/// Each frame of `hits` holds the grown mesh from one map's light. The maps get the distances of
/// the same points before they were grown.
void fill_depth_maps(const Executor& executor, const DepthMesh& mesh, const HitBuffer& hits,
                     const DepthMap* maps, uint32_t count);

struct DiffusionPass {
  const Frame* frame;
  int instance;
  AtlasView atlas;
  uint32_t seed;
  int samples;  ///< Of each light
  uint32_t light_count;
  bool shadows;
  float texel_size;  ///< The atlas's, in the world
  Rgbf deviation;    ///< A Gaussian's, in the world; all 0 for the book's kernel
  IrradianceTexel* map;
  IrradianceTexel* scratch;
  Vec2f* spacing;  ///< More scratch: how far apart the texels lie in the world, along u and v
};

/// Lights an object at its atlas's texels, and blurs that.
void diffuse_irradiance(const Executor& executor, const DiffusionPass& pass);

}  // namespace shadekiln
