// One variant of a job, checked and with its defaults filled in, before any asset is read.
#pragma once

#include "host/job/mesh_formats.h"
#include "host/job/read_lights.h"
#include "host/job/read_material.h"
#include "host/spec/camera.h"
#include "host/spec/shape.h"
#include "kernels/film/tone_map.h"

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

enum class Estimator : uint8_t { kUnbiased, kFast };

struct RenderSpec {
  Method method = Method::kRaster;
  int samples = 4;
  bool shadows = true;
  int bounces = 0;
  Precision precision = Precision::kF32;
  Estimator estimator = Estimator::kUnbiased;

  bool operator==(const RenderSpec&) const = default;
};

struct ObjectSpec {
  std::optional<Shape> shape;  ///< Or else `mesh`.
  FileReference mesh;
  std::filesystem::path asset_root;  ///< The folder that the user named, or else the mesh's own
  std::vector<std::string> unwanted_textures;
  std::string category;
  bool is_named_by_file = false;  ///< The job gives it no `category`, and it is no shape.
  bool was_found_by_pattern = false;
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
  std::vector<FileReference> camera_files;

  /// Fewer samples cannot tell a pixel's variance.
  static constexpr int kFewestToAdapt = 4;
  /// Whether it asks for the fast estimator and can have it. Its film takes 250 bytes for each
  /// pixel.
  [[nodiscard]] bool may_adapt() const {
    return render.estimator == Estimator::kFast && render.samples >= kFewestToAdapt &&
           image.size.x * image.size.y <= 4096 * 4096;
  }

  /// Visits each of the files that it names, as often as it does.
  void for_each_file(const std::function<void(const FileReference&)>& visit) const;
};

/// An object that is named by its file gets no category here.
SceneSpec read_scene(const Value& job, InputFiles& files);

/// Sets the scene's cameras and their files, once its image is known.
void read_cameras(const Value& cameras, InputFiles& files, SceneSpec& scene);

/// The folder that the user named for a mesh, as the job spells it. `pattern` may be empty.
std::filesystem::path named_folder(const std::string& mesh, const std::string& pattern);

}  // namespace shadekiln
