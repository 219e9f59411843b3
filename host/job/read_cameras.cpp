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

/// Three or four rows. `signs` turns the matrix's axes into OpenCV's.
Camera read_pose(const Value& matrix, const Lens& lens, const Vec3d& signs) {
  const std::vector<Value> rows = matrix.list();
  if (rows.size() != 3 && rows.size() != 4)
    throw matrix.error("expected four rows of four numbers");
  if (rows.size() == 4 && rows[3].numbers(4) != std::vector<double>{0, 0, 0, 1}) {
    throw matrix.error("the last row must be [0, 0, 0, 1]; is the matrix transposed?");
  }
  Camera camera{lens, glm::dmat3(1), Vec3d(0)};
  for (int r = 0; r < 3; ++r) {
    const std::vector<double> row = rows[r].numbers(4);
    for (int c = 0; c < 3; ++c) camera.axes[c][r] = row[c] * signs[c];
    camera.position[r] = row[3];
  }
  // Loose enough for a rotation that was typed with two decimals.
  const glm::dmat3 error = transpose(camera.axes) * camera.axes - glm::dmat3(1);
  if (length(error[0]) + length(error[1]) + length(error[2]) > 0.05 ||
      determinant(camera.axes) < 0) {
    throw matrix.error("the upper left 3 x 3 part is not a rotation");
  }
  return camera;
}

/// The lens of one frame of a transforms.json, scaled from that file's image size to ours.
Lens read_nerf_lens(const Value& file, const Value& frame, const Vec2i& size) {
  const auto number = [&](std::string_view key, double fallback, Range range) {
    return frame.number_or(key, file.number_or(key, fallback, range), range);
  };
  const Vec2d recorded(number("w", size.x, kPositive), number("h", size.y, kPositive));
  Vec2d focal(number("fl_x", 0, kPositive));
  if (focal.x == 0) {
    const Value angle = (frame.find("camera_angle_x") ? frame : file).at("camera_angle_x");
    focal.x = recorded.x / 2 / std::tan(angle.number({0, kPi, true}) / 2);
  }
  focal.y = number("fl_y", focal.x, kPositive);
  const Vec2d center(number("cx", recorded.x / 2, {}), number("cy", recorded.y / 2, {}));
  const Vec2d scale = Vec2d(size) / recorded;
  return {focal * scale, center * scale, 0, false};
}

void add_nerf_cameras(const Value& camera, const Vec2i& size, InputFiles& files, CameraSet& set) {
  camera.allow_keys({"transforms"});
  const Value file(files.document(camera.at("transforms")));
  std::vector<Camera> cameras;
  for (const Value& frame : file.at("frames").list()) {
    cameras.push_back(
        read_pose(frame.at("transform_matrix"), read_nerf_lens(file, frame, size), {1, -1, -1}));
  }
  set.add(static_cast<uint32_t>(cameras.size()), [cameras](uint32_t i) { return cameras[i]; });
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

void add_cameras(const Value& camera, const Vec2i& size, InputFiles& files, CameraSet& set) {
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
    add_nerf_cameras(camera, size, files, set);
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

}  // namespace

CameraSet read_cameras(const Value& cameras, const Vec2i& image_size, InputFiles& files) {
  CameraSet set;
  for (const Value& camera : cameras.list()) add_cameras(camera, image_size, files, set);
  if (set.size() == 0) throw cameras.error("there is no camera");
  return set;
}

}  // namespace shadekiln
