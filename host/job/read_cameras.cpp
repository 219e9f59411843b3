#include "host/job/camera_file.h"
#include "host/job/draws.h"
#include "host/job/scene_spec.h"

namespace shadekiln {
namespace {

constexpr int64_t kMaxGeneratedViews = 1'000'000'000;
constexpr Range kElevations{-90, 90};

Lens centered_lens(double focal, const Vec2i& size, bool orthographic = false) {
  return {Vec2d(focal), Vec2d(size) / 2.0, 0, orthographic};
}

Lens read_intrinsics(const Value& k) {
  const std::vector<Value> rows = k.list();
  if (rows.size() != 3) throw k.error("expected three rows of three numbers");
  const Vec3d x = rows[0].vector();
  const Vec3d y = rows[1].vector();
  if (!(x.x > 0 && y.y > 0) || y.x != 0 || rows[2].vector() != Vec3d(0, 0, 1)) {
    throw k.error("expected [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with fx and fy above 0");
  }
  return {{x.x, y.y}, {x.z, y.z}, x.y, false};
}

Lens read_lens(const Value& camera, const Vec2i& size) {
  const std::optional<Value> k = camera.find("K");
  const std::optional<Value> height = camera.find("ortho_height");
  if ((k ? 1 : 0) + (height ? 1 : 0) + (camera.find("fov_y") ? 1 : 0) > 1) {
    throw camera.error("give only one of fov_y, ortho_height and K");
  }
  if (k) return read_intrinsics(*k);
  if (height) return centered_lens(size.y / height->number({1 / Range::kLargest}), size, true);
  const double fov = camera.number_or("fov_y", 40, {0, 180, true});
  return centered_lens(size.y / 2.0 * cos_pi(fov / 360) / sin_pi(fov / 360), size);
}

/// What cameras that look at a point have in common.
struct Aim {
  Lens lens;
  Vec3d target;
  Vec3d up;

  Aim(const Value& camera, const Vec2i& size)
      : lens(read_lens(camera, size)),
        target(camera.vector_or("look_at", Vec3d(0))),
        up(camera.find("up") ? camera.at("up").direction() : Vec3d(0, 1, 0)) {}

  [[nodiscard]] Camera from(const Vec3d& direction, double distance) const {
    return {lens, axes_facing(-direction, up), target + direction * distance};
  }
};

void allow_aimed_keys(const Value& camera, Names keys) {
  keys.insert(keys.end(), {"look_at", "up", "fov_y", "ortho_height", "K"});
  camera.allow_keys(keys);
}

void add_spiral(const Value& camera, std::string_view generator, const Vec2i& size,
                CameraSet& set) {
  allow_aimed_keys(camera, {generator, "distance", "elevation", "random"});
  const auto count = static_cast<uint32_t>(camera.at(generator).integer(1, kMaxGeneratedViews));
  std::vector<double> elevations{generator == "sphere" ? -90.0 : 0.0, 90};
  if (generator == "orbit") elevations[1] = 0;
  if (const auto range = camera.find("elevation"))
    elevations = range->is_list() ? range->numbers(2, kElevations)
                                  : std::vector(2, range->number(kElevations));
  const std::optional<uint64_t> key =
      camera.flag_or("random", false) ? std::optional(camera.random_key()) : std::nullopt;
  set.add(
      count,
      [count, key, aim = Aim(camera, size), distance = camera.number_or("distance", 3, kPositive),
       lowest = sin_pi(elevations[0] / 180), highest = sin_pi(elevations[1] / 180)](uint32_t i) {
        return aim.from(key ? direction_at(std::lerp(lowest, highest, uniform_of(*key, 2ULL * i)),
                                           uniform_of(*key, 2ULL * i + 1))
                            : spiral_direction(i, count, lowest, highest),
                        distance);
      });
}

/// A single camera that is placed by its angles is an orbit of one.
void add_orbit(const Value& camera, const Vec2i& size, CameraSet& set) {
  allow_aimed_keys(camera, {"orbit", "azimuth", "elevation", "distance", "random"});
  const uint32_t count = camera.integer_or("orbit", 1U, 1, kMaxGeneratedViews);
  const std::optional<Value> heights = camera.find("elevation");
  const Vec2d elevations = heights && camera.find("orbit")
                               ? heights->pair(kElevations)
                               : Vec2d(camera.number_or("elevation", 0, kElevations));
  set.add(
      count, [count, aim = Aim(camera, size), distance = camera.number_or("distance", 3, kPositive),
              start = camera.number_or("azimuth", 0), elevations](uint32_t i) {
        const double elevation = std::lerp(elevations.x, elevations.y, i / max(count - 1.0, 1.0));
        const double azimuth = start + 360.0 * i / count;
        Camera result = aim.from(direction_from_angles(azimuth, elevation), distance);
        if (std::abs(elevation) == 90 && aim.up == Vec3d(0, 1, 0)) {
          // At a pole the azimuth still turns the picture.
          result.axes =
              axes_facing(result.axes[2], direction_from_angles(azimuth, 0) * (-elevation / 90));
        }
        return result;
      });
}

Camera read_positioned(const Value& camera, const Vec2i& size) {
  allow_aimed_keys(camera, {"position"});
  const Aim aim(camera, size);
  const Vec3d position = camera.at("position").vector();
  const Vec3d forward = unit(aim.target - position);
  if (forward == Vec3d(0)) throw camera.error("position and look_at are the same point");
  return {aim.lens, axes_facing(forward, aim.up), position};
}

struct SceneCameras {
  CameraSet set;
  std::vector<FileReference> files;
};

void add_cameras(const Value& camera, const Vec2i& size, InputFiles& files, SceneCameras& cameras) {
  CameraSet& set = cameras.set;
  const auto add_one = [&](const Camera& one) {
    set.add(1, [one](uint32_t /*index*/) { return one; });
  };
  camera.allow_keys({"position", "look_at", "up", "azimuth", "elevation", "distance", "fov_y",
                     "ortho_height", "K", "camera_to_world", "sphere", "hemisphere", "orbit",
                     "transforms", "random", "asset"});
  if (const auto index = camera.find("asset")) {
    camera.allow_keys({"asset"});
    const auto number = static_cast<uint32_t>(index->integer(0, UINT16_MAX));
    set.asset_cameras = max(set.asset_cameras, number + 1);
    add_one({centered_lens(1, size), glm::dmat3(1), Vec3d(0), number});
  } else if (camera.find("transforms")) {
    camera.allow_keys({"transforms"});
    cameras.files.push_back(add_file_cameras(camera.at("transforms"), size, files, set));
  } else if (const auto pose = camera.find("camera_to_world")) {
    camera.allow_keys({"camera_to_world", "fov_y", "ortho_height", "K"});
    add_one(read_pose(*pose, read_lens(camera, size), Vec3d(1)));
  } else if (camera.find("position")) {
    add_one(read_positioned(camera, size));
  } else if (camera.find("sphere") || camera.find("hemisphere")) {
    add_spiral(camera, camera.find("sphere") ? "sphere" : "hemisphere", size, set);
  } else if (camera.flag_or("random", false)) {
    add_spiral(camera, "orbit", size, set);
  } else {
    add_orbit(camera, size, set);
  }
}

bool is_same_in_every_scene(const Node& node) {
  return node.kind != Node::Kind::kSweep && !node.distribution && node.key != "random" &&
         std::ranges::all_of(node.children, is_same_in_every_scene);
}

}  // namespace

void read_cameras(const Value& cameras, InputFiles& files, SceneSpec& scene) {
  const Vec2i size = scene.image.size;
  const auto read = [&] {
    SceneCameras all;
    for (const Value& camera : cameras.list()) add_cameras(camera, size, files, all);
    if (all.set.size() == 0) throw cameras.error("there is no camera");
    return all;
  };
  // With a draw per frame, each frame is a scene, and must not read a long list again.
  constexpr size_t kLongList = 8;
  const std::string key = fmt::format("list {}", fmt::ptr(&cameras.node()));
  const bool can_be_kept =
      cameras.node().children.size() > kLongList &&
      *files.remember<bool>(key, [&] { return is_same_in_every_scene(cameras.node()); });
  SceneCameras all = can_be_kept ? *files.remember<SceneCameras>(
                                       fmt::format("{} {} {}", key, size.x, size.y), read)
                                 : read();
  scene.cameras = std::move(all.set);
  scene.camera_files = std::move(all.files);
}

}  // namespace shadekiln
