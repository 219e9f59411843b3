// Frames that are rendered in one launch. They share their image and render settings, and no more.
#pragma once

#include "host/scene/scene.h"

namespace shadekiln {

struct BatchFrame {
  uint32_t scene;  ///< Its position in Batch::scenes
  uint64_t view;
  Camera camera;
};

struct Batch {
  std::vector<std::shared_ptr<const Scene>> scenes;
  std::vector<BatchFrame> frames;

  [[nodiscard]] const SceneSpec& settings() const { return scenes.front()->variant.scene; }
  [[nodiscard]] const Scene& scene_of(const BatchFrame& frame) const {
    return *scenes[frame.scene];
  }
};

}  // namespace shadekiln
