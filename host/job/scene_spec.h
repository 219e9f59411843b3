// One variant of a job, checked and with its defaults filled in, before any asset is read.
#pragma once

#include "host/job/camera.h"
#include "host/job/light_spec.h"
#include "host/job/material_spec.h"
#include "kernels/encode/tone_map.h"

namespace shadekiln {

inline constexpr int kMaxImageSide = 16384;

struct ImageSpec {
  Vec2i size{512};
  bool transparent = true;
  bool shows_environment = false;
  Vec3d background{0};
  ToneMap tone_map = ToneMap::kNone;
  double exposure = 0;  ///< In stops

  bool operator==(const ImageSpec&) const = default;
};

enum class Method : uint8_t { kRaster, kTrace };

struct RenderSpec {
  Method method = Method::kRaster;
  int samples = 4;
  bool shadows = true;
  int bounces = 0;
  Precision precision = Precision::kF32;

  bool operator==(const RenderSpec&) const = default;
};

enum class Shape : uint8_t { kPlane, kDisc, kCube, kSphere, kCylinder, kCone, kTorus, kKnot };
inline constexpr std::array<std::string_view, 8> kShapeNames{"plane",    "disc", "cube",  "sphere",
                                                             "cylinder", "cone", "torus", "knot"};
enum class NormalMode : uint8_t { kAuto, kSmooth, kFlat };

inline constexpr std::array<std::string_view, 8> kMeshExtensions{".glb", ".gltf", ".obj", ".ply",
                                                                 ".stl", ".fbx",  ".dae", ".off"};

/// By its extension, in any letter case.
bool is_mesh_file(const std::filesystem::path& file);

struct ObjectSpec {
  std::optional<Shape> shape;  ///< Or else `mesh`.
  FileReference mesh;
  std::string mesh_name;             ///< As the job spells it
  std::filesystem::path asset_root;  ///< The folder that the user named, or else the mesh's own
  std::vector<std::string> unwanted_textures;
  std::string category;
  bool is_swept_asset = false;  ///< If its mesh is bad, the job goes on without this variant.
  bool normalize = false;
  bool catches_shadows = false;
  bool rests_on_floor = false;
  NormalMode normals = NormalMode::kAuto;
  glm::dmat4x3 transform;
  uint32_t id = 0;
  MaterialSpec material;
  const ModelEntry* default_model = nullptr;

  /// For messages.
  [[nodiscard]] std::string name() const {
    return shape ? fmt::format("the {}", kShapeNames[static_cast<size_t>(*shape)])
                 : mesh.path.string();
  }
};

struct SceneSpec {
  ImageSpec image;
  RenderSpec render;
  std::vector<ObjectSpec> objects;
  std::vector<LightSpec> lights;
  CameraSet cameras;
};

SceneSpec read_scene(const Value& job, InputFiles& files);

CameraSet read_cameras(const Value& cameras, const Vec2i& image_size, InputFiles& files);

}  // namespace shadekiln
