// The depth and irradiance maps of a batch, and the interiors that point to them.
#pragma once

#include "host/render/batch.h"
#include "host/render/hit_storage.h"
#include "host/render/pack_batch.h"

namespace shadekiln {

/// Frames of one scene share their maps unless a light follows the camera. So do batches, if one
/// has the same scenes as the last.
class SubsurfaceMaps {
 public:
  /// Gives each frame's interiors as the device will hold them. Throws OutOfMemory.
  std::vector<const Interior*> plan(const Batch& batch, Device& device, Queue& queue);

  /// The frames must be on the device.
  void render(Queue& queue, const BatchView& frames);

 private:
  /// Maps of one mesh that are rasterised together.
  struct DepthRun {
    const DepthMesh* mesh;
    DrawGroup draws;
    const DepthMap* maps;
  };

  const Interior* plan_frame(const Batch& batch, uint32_t frame);
  const DepthMap* plan_depth_maps(const Scene& scene, const SceneObject& object,
                                  const Camera& camera);
  void plan_depth_runs(Device& device, Queue& queue);

  template <class T>
  T* take(size_t count) {
    return reinterpret_cast<T*>(memory_.data() + std::exchange(used_, used_ + count * sizeof(T)));
  }

  Staging staging_;
  Buffer<std::byte> memory_;
  size_t used_ = 0;
  std::vector<std::shared_ptr<const Scene>> held_;  ///< The scenes whose maps `memory_` holds
  std::vector<std::shared_ptr<const Scene>> planned_;
  bool can_be_kept_ = false;

  std::map<const DepthMesh*, std::vector<DepthMap>> depth_maps_;
  std::vector<DepthRun> depth_runs_;
  HitStorage hits_;
  Buffer<uint32_t> raster_scratch_;

  std::vector<std::pair<uint32_t, DiffusionPass>> diffusions_;  ///< With their frames
  Buffer<IrradianceTexel> blur_scratch_;
  Buffer<Vec2f> spacing_;
};

}  // namespace shadekiln
