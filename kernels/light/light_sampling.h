// The two ways to find a light: drawing a direction towards it, and meeting it along a given
// direction.
#pragma once

#include "kernels/light/environment.h"
#include "kernels/math/basis.h"

namespace shadekiln {

/// Light that arrives at a point from one direction, if nothing is in the way.
struct LightSample {
  Vec3f direction{0};
  float distance = FLT_MAX;
  Rgbf radiance{0};  ///< Irradiance, where the pdf is 0.
  float pdf = 0;     ///< Of drawing this direction; 0 for a light that has only one.

  [[nodiscard]] SK_HD Rgbf estimate() const { return pdf > 0 ? radiance / pdf : radiance; }
};

/// A directional, point or spot light, as a disc of even radiance on the sky.
struct LightCone {
  LightSample center;
  float sine_squared;  ///< Of its angular radius

  SK_HD static LightCone of(const Light& light, const Vec3f& position) {
    if (light.type == LightType::kDirectional)
      return {{light.place, FLT_MAX, light.power}, square(light.size)};
    const DirectionAndLength<float> path = direction_and_length(light.place - position);
    float strength = where(path.length > 0, 1 / square(max(path.length, light.size)));
    if (light.type == LightType::kSpot) {
      const float t = saturate((-dot(path.direction, light.axes[2]) - light.outer_cosine) /
                               nonzero(light.inner_cosine - light.outer_cosine));
      strength *= t * t * (3 - 2 * t);
    }
    return {{path.direction, path.length, finite(light.power * strength)},
            where(path.length > light.size, square(light.size / path.length))};
  }

  /// Narrower than this, f32 could not tell whether a direction lies inside.
  [[nodiscard]] SK_HD bool is_a_point() const { return sine_squared < 1e-8F; }
  [[nodiscard]] SK_HD float versine() const { return sine_squared / (1 + sqrt(1 - sine_squared)); }

  /// `off_center` is 1 minus the cosine between the direction and the centre.
  [[nodiscard]] SK_HD LightSample from(const Vec3f& direction, float off_center) const {
    const float to_sphere =
        1 - off_center - sqrt(positive(sine_squared - off_center * (2 - off_center)));
    return {direction, center.distance == FLT_MAX ? FLT_MAX : center.distance * to_sphere,
            finite(center.radiance / (kPiF * sine_squared)), 1 / (2 * kPiF * versine())};
  }
};

/// From a point of an area light that lies `path` away.
SK_HD inline LightSample from_area(const Light& light, const Vec3f& path) {
  const DirectionAndLength<float> way = direction_and_length(path);
  const float cosine = -dot(way.direction, light.axes[2]);
  if (!(cosine > 0)) return {};
  const float pdf =
      (way.length / length(light.axes[0])) * (way.length / length(light.axes[1])) / (4 * cosine);
  return {way.direction, way.length, light.power, clamp(pdf, FLT_MIN, FLT_MAX)};
}

/// Light that is the same everywhere is drawn by the cosine to `normal`.
SK_HD inline LightSample from_environment(const Light& light, const Vec3f& direction,
                                          const Vec3f& normal) {
  if (light.map.texels == nullptr)
    return {direction, FLT_MAX, light.power, positive(dot(direction, normal)) / kPiF};
  const MapSample found = look_up(light.map, direction * light.axes);
  return {direction, FLT_MAX, found.radiance * light.power, found.pdf};
}

/// For every type but kSurfaces. The dim parts of an environment map are never drawn, so this goes
/// with meet_light.
SK_HD inline LightSample sample_light(const Light& light, const Vec3f& position,
                                      const Vec3f& normal, const Vec2f& u) {
  if (light.type == LightType::kArea)
    return from_area(light, light.place - position + light.axes * Vec3f(u * 2.0F - 1.0F, 0));
  if (light.type == LightType::kEnvironment) {
    if (light.map.texels == nullptr) {
      const Vec3f local = sample_cosine(u);
      return {Basis<float>::about(normal).to_world(local), FLT_MAX, light.power, cosine_pdf(local)};
    }
    const MapSample drawn = sample_map(light.map, u);
    return {light.axes * drawn.direction, FLT_MAX,
            where(drawn.pdf > 0, drawn.radiance * light.power), drawn.pdf};
  }
  const LightCone cone = LightCone::of(light, position);
  if (cone.is_a_point()) return cone.center;
  const float off_center = u.x * cone.versine();
  const Vec3f local(on_circle(sqrt(off_center * (2 - off_center)), u.y), 1 - off_center);
  return cone.from(Basis<float>::about(cone.center.direction).to_world(local), off_center);
}

/// The sides of a surface that light is wanted from.
enum class Sides : uint8_t { kFront, kBoth };

/// Draws from an environment in a way that needs no other samples beside it: by the cosine, and
/// half of the time by its map.
SK_HD inline LightSample sample_whole_environment(const Light& light, const Vec3f& normal,
                                                  Sides sides, Vec2f u) {
  const auto toss = [&] {
    const bool heads = u.x < 0.5F;
    u.x = 2 * u.x - (heads ? 0.0F : 1.0F);
    return heads;
  };
  const bool has_map = light.map.texels != nullptr;
  LightSample incident;
  if (has_map && toss()) {
    incident = sample_light(light, Vec3f(0), normal, u);
  } else {
    const Basis<float> basis =
        Basis<float>::about(sides == Sides::kBoth && toss() ? -normal : normal);
    incident = from_environment(light, basis.to_world(sample_cosine(u)), normal);
  }
  const float cosine = dot(incident.direction, normal);
  const float by_cosine = (sides == Sides::kBoth ? abs(cosine) / 2 : positive(cosine)) / kPiF;
  incident.pdf = has_map ? (incident.pdf + by_cosine) / 2 : by_cosine;
  return incident.pdf > 0 ? incident : LightSample{};
}

/// The radiance along a unit direction, with the pdf that sample_light has there.
SK_HD inline LightSample meet_light(const Light& light, const Vec3f& position, const Vec3f& normal,
                                    const Vec3f& direction) {
  if (light.type == LightType::kSurfaces) return {};
  if (light.type == LightType::kEnvironment) return from_environment(light, direction, normal);
  if (light.type == LightType::kArea) {
    const Vec3f path =
        direction * (dot(light.place - position, light.axes[2]) / dot(direction, light.axes[2]));
    const auto within = [&](const Vec3f& half_edge) {
      return abs(dot(position - light.place + path, half_edge)) <= dot(half_edge, half_edge);
    };
    return dot(path, direction) > 0 && within(light.axes[0]) && within(light.axes[1])
               ? from_area(light, path)
               : LightSample{};
  }
  const LightCone cone = LightCone::of(light, position);
  const Vec3f chord = direction - cone.center.direction;
  const float off_center = 0.5F * dot(chord, chord);
  return cone.is_a_point() || off_center > cone.versine() ? LightSample{}
                                                          : cone.from(direction, off_center);
}

}  // namespace shadekiln
