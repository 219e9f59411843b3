// `random_walk`: a path inside a solid.
#pragma once

#include "kernels/subsurface/refracted_light.h"

namespace shadekiln {

/// The new direction of a ray that was going along `forward`.
SK_HD inline Vec3f sample_henyey_greenstein(float g, const Vec3f& forward, const Vec2f& u) {
  // The inverse of the distribution, multiplied out so that it holds at g = 0.
  const float x = 2 * u.x - 1;
  const float cosine =
      (x + g) / (1 + g * x) + g * (1 - x * x) * (1 - g * g) / (2 * square(1 + g * x));
  return unit(Basis<float>::about(forward).to_world(direction_at_height(cosine, u.y)));
}

struct Turn {
  Vec3f direction;
  bool passes;
};

/// Reflects or refracts, by the Fresnel term. `n` is this side's index over the far side's.
SK_HD inline Turn turn_at(const BoundaryPoint& at, const Vec3f& direction, float n, float u) {
  const Vec3f normal = dot(direction, at.normal) > 0 ? at.normal : at.face_normal;
  const float cosine = saturate(dot(direction, normal));
  const float contrast = (1 - n) * (1 + n);
  const bool passes = u >= fresnel_dielectric(n, contrast, cosine);
  const float far_cosine = sqrt(positive(contrast + square(n * cosine)));
  const Vec3f turned = passes ? direction * n + normal * (far_cosine - n * cosine)
                              : direction - normal * (2 * cosine);
  // An interpolated normal can send it to the wrong side of the triangle.
  const float height = dot(turned, at.face_normal);
  return {unit((height > 0) == passes ? turned : turned - at.face_normal * (2 * height)), passes};
}

/// Free flights are drawn by one channel's σs, and the whole walk is weighted by the mean of the
/// three channels' densities. Absorption only weakens it.
struct Walk {
  /// Only a walk in a medium that hardly absorbs, and is hundreds of free flights wide, gets here.
  static constexpr int kMaxSteps = 1 << 18;

  enum class Outcome : uint8_t { kScattered, kReflected, kLeft, kLost };

  Medium medium;
  RandomStream random;
  Ray ray;
  Rgbf density;  ///< Of the walk so far in each channel, over their mean
  Rgbf unabsorbed;
  int channel;
  int winding;
  int steps;
  int reflections;  ///< Since it last scattered; more than any connection has, if it has not.

  [[nodiscard]] SK_HD Rgbf weight() const { return density * unabsorbed; }

  /// Flies to the next event. `ray` then starts there.
  SK_HD Outcome step(const Frame* frame) {
    // Rounding can put a point on the wrong side of the boundary, and a sheet has no inside at all.
    constexpr int kStepsBetweenChecks = 64;
    const bool checks = steps++ % kStepsBetweenChecks == 0;
    const float flight = finite(-log1p(-random.next()) / nonzero(medium.scattering[channel]));
    const Crossings crossings(frame, medium.instance, ray, checks ? FLT_MAX : flight);
    if (checks) winding = crossings.winding_at_origin();
    if (winding == 0) return Outcome::kLeft;

    const Crossings::Crossing* exit = crossings.first_exit(winding, flight);
    const float distance = exit != nullptr ? exit->t : flight;
    density *=
        decayed(medium.scattering, distance) * (exit != nullptr ? Rgbf(1) : medium.scattering);
    if (!(mean(density) > 0) || steps > kMaxSteps) return Outcome::kLost;
    density /= mean(density);
    unabsorbed *= decayed(medium.absorption, distance);
    if (exit != nullptr) return reach_boundary(frame, *exit);
    ray.origin = ray.at(distance);
    return Outcome::kScattered;
  }

  /// What the lights send back along the ray from the point where it has just scattered.
  SK_HD Rgbf gather(const Frame* frame, bool shadows) {
    RefractedLight connection(frame, medium, ray.origin, winding);
    Rgbf sum(0);
    for_each_chosen_light(frame->light_tree, {ray.origin, Vec3f(0)}, random.next(),
                          [&](uint32_t light, float weight) {
                            // Walks that leave find even light without any noise.
                            if (!frame->lights[light].is_even())
                              sum +=
                                  connection.from(light, -ray.direction, shadows, random) * weight;
                          });
    return sum * weight();
  }

  /// False if Russian roulette ends the walk.
  SK_HD bool scatter() {
    const float u = random.next();
    ray.direction = sample_henyey_greenstein(medium.g, ray.direction, {u, random.next()});
    reflections = 0;
    constexpr float kFaint = 0.2F;
    const float chance = min(max_component(weight()) / kFaint, 1.0F);
    if (!(random.next() < chance)) return false;
    unabsorbed /= chance;
    return true;
  }

 private:
  SK_HD Outcome reach_boundary(const Frame* frame, const Crossings::Crossing& exit) {
    Facet facet(frame, medium.instance, exit.triangle);
    const BoundaryPoint at = facet.meet(ray);
    const Turn turn = turn_at(at, ray.direction, medium.ior, random.next());
    ray = {facet.leave(ray, at).on_side_of(turn.direction), turn.direction};
    if (turn.passes) return Outcome::kLeft;
    winding = -exit.step;
    ++reflections;
    return max_component(weight()) > 0 ? Outcome::kReflected : Outcome::kLost;
  }
};

}  // namespace shadekiln
