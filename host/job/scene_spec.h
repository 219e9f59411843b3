// One variant of a job, checked and with its defaults filled in, before any asset is read.
#pragma once

#include "host/job/camera.h"
#include "host/job/material_spec.h"
#include "kernels/scene/light.h"

namespace shadekiln {

inline constexpr int kMaxImageSide = 16384;

struct ImageSpec {
  Vec2i size{512};
  bool transparent = true;
  Vec3d background{0};

  bool operator==(const ImageSpec&) const = default;
};

struct RenderSpec {
  int samples = 4;
  Precision precision = Precision::kF32;

  bool operator==(const RenderSpec&) const = default;
};

enum class Shape : uint8_t { kPlane, kDisc, kCube, kSphere, kCylinder, kCone, kTorus, kKnot };
enum class NormalMode : uint8_t { kAuto, kSmooth, kFlat };

/// By its extension, in any letter case.
bool is_mesh_file(const std::filesystem::path& file);

struct ObjectSpec {
  std::optional<Shape> shape;  ///< Or else `mesh`.
  FileReference mesh;
  bool is_swept_asset = false;  ///< If its mesh is bad, the job goes on without this variant.
  bool normalize = false;
  NormalMode normals = NormalMode::kAuto;
  glm::dmat4x3 transform;
  uint32_t id = 0;
  MaterialSpec material;
  const ModelEntry* default_model = nullptr;
};

struct LightSpec {
  LightType type;
  bool follows_camera;  ///< Its axes are then x right, y up and z towards the viewer.
  Vec3d place;          ///< As in Light
  Vec3d power;
};

struct SceneSpec {
  ImageSpec image;
  RenderSpec render;
  std::vector<ObjectSpec> objects;
  std::vector<LightSpec> lights;
  CameraSet cameras;
};

SceneSpec read_scene(const Value& job, InputFiles& files);

// The parts of read_scene that have files of their own.
std::vector<LightSpec> read_lights(const Value& lights);
CameraSet read_cameras(const Value& cameras, const Vec2i& image_size, InputFiles& files);

}  // namespace shadekiln
