#include "host/job/scene_spec.h"

#include "host/job/file_pattern.h"

namespace shadekiln {
namespace {

ImageSpec read_image(const Value& value) {
  value.allow_keys({"width", "height", "background", "tonemap", "exposure"});
  ImageSpec image;
  image.size = {value.at("width").integer(1, kMaxImageSide),
                value.at("height").integer(1, kMaxImageSide)};
  const Value background = value.at("background");
  if (background.is_word()) {
    image.shows_environment = background.choice("background", {"transparent", "environment"}) == 1;
    image.transparent = !image.shows_environment;
  } else {
    image.transparent = false;
    image.background = background.triple(kNotNegative);
  }
  image.tone_map = value.choice_or("tonemap", ToneMap::kNone, {"none", "neutral", "aces", "agx"});
  image.exposure = value.number_or("exposure", 0, {-64, 64});
  return image;
}

RenderSpec read_render(const Value& value) {
  value.allow_keys({"method", "samples", "shadows", "bounces", "precision", "estimator"});
  return {
      value.choice_or("method", Method::kRaster, {"raster", "trace"}),
      static_cast<int>(value.at("samples").integer(1, 65536)),
      value.at("shadows").flag(),
      static_cast<int>(value.at("bounces").integer(0, 1024)),
      static_cast<Precision>(value.at("precision").choice("precision", names_in(kPrecisionNames))),
      value.choice_or("estimator", Estimator::kUnbiased, {"unbiased", "fast"})};
}

glm::dmat4x3 read_transform(const Value& object) {
  const Vec3d scale = object.triple_or("scale", 1);
  if (max_component(-glm::abs(scale)) > -1 / Range::kLargest) {
    throw object.at("scale").error("a scale cannot be 0, or nearer to it than 1e-15");
  }
  const glm::dmat3 rotation = rotation_from_degrees(object.vector_or("rotate", Vec3d(0)));
  return {rotation[0] * scale.x, rotation[1] * scale.y, rotation[2] * scale.z,
          object.vector_or("translate", Vec3d(0))};
}

ObjectSpec read_object(const Value& value, uint32_t position, InputFiles& files) {
  value.allow_keys({"mesh", "shape", "normalize", "normals", "scale", "rotate", "translate", "id",
                    "material", "shadow_catcher", "rest_on", "category"});
  ObjectSpec object;
  const std::optional<Value> mesh = value.find("mesh");
  if (mesh.has_value() == value.find("shape").has_value())
    throw value.error("an object needs either `mesh` or `shape`");
  if (mesh) {
    object.mesh = files.resolve_asset(*mesh);
    object.is_swept_asset = mesh->is_swept();
    object.was_found_by_pattern = !mesh->pattern().empty();
    object.asset_root = files.base() / named_folder(mesh->text(), mesh->pattern()) / ".";
  } else {
    object.shape = value.choice_or("shape", Shape::kPlane, names_in(kShapeNames));
  }
  object.is_named_by_file = mesh && !value.find("category");
  if (!object.is_named_by_file)
    object.category = value.at(value.find("category") ? "category" : "shape").text();
  object.rests_on_floor = value.choice_or("rest_on", false, {"none", "floor"});
  object.normalize = value.flag_or("normalize", false);
  object.catches_shadows = value.flag_or("shadow_catcher", false);
  object.normals = value.choice_or("normals", NormalMode::kAuto, {"auto", "smooth", "flat"});
  object.transform = read_transform(value);
  object.id = value.integer_or("id", position + 1, 1, UINT32_MAX);
  object.default_model = &find_model(mesh ? "pbr" : "lambert");
  if (const auto material = value.find("material")) {
    object.material = read_material(*material, *object.default_model, files);
    for (const Parameter& parameter :
         (object.material.model != nullptr ? object.material.model : object.default_model)
             ->parameters) {
      if (parameter.measured && material->find(parameter.name))
        throw material->at(parameter.name).error("a render measures this; only `eval` takes it");
    }
  }
  return object;
}

}  // namespace

std::filesystem::path named_folder(const std::string& mesh, const std::string& pattern) {
  return pattern.empty() ? std::filesystem::path(mesh).parent_path() : root_of_pattern(pattern);
}

void SceneSpec::for_each_file(const std::function<void(const FileReference&)>& visit) const {
  for (const ObjectSpec& object : objects) {
    if (!object.shape) visit(object.mesh);
    for (const auto& [name, value] : object.material.values) {
      if (value.texture) visit(value.texture->file);
    }
  }
  for (const LightSpec& light : lights) {
    if (light.map) visit(*light.map);
  }
  std::ranges::for_each(camera_files, visit);
}

SceneSpec read_scene(const Value& job, InputFiles& files) {
  SceneSpec scene;
  scene.image = read_image(job.at("image"));
  scene.render = read_render(job.at("render"));
  const std::vector<Value> objects = job.at("objects").list();
  scene.objects.reserve(objects.size());
  for (const Value& object : objects) {
    scene.objects.push_back(
        read_object(object, static_cast<uint32_t>(scene.objects.size()), files));
  }
  scene.lights = read_lights(job.at("lights"), files);
  if (scene.image.shows_environment &&
      std::ranges::count(scene.lights, LightType::kEnvironment, &LightSpec::type) == 0) {
    throw job.at("image").at("background").error("there is no environment light to show");
  }
  read_cameras(job.at("cameras"), files, scene);
  return scene;
}

}  // namespace shadekiln
