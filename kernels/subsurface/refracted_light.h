// Connects a point inside a solid to a light, through the smooth boundary. No path from the camera
// would ever meet a light that has no size there.
//
// Newton's method finds a direction that refracts towards the light, after some reflections inside,
// from a random guess. There may
// be several, so each is weighted by how many more guesses it takes to find it again (Zeltner et
// al. 2020, "Specular Manifold Sampling").
#pragma once

#include "kernels/subsurface/boundary.h"

namespace shadekiln {

/// The density that the directions in which walks leave count as having, when they share a light
/// with these connections.
inline constexpr float kLeavingPdf = 1 / kPiF;
/// Between the boundary and the first scattering.
inline constexpr int kMaxConnectedReflections = 4;

struct Medium {
  Rgbf scattering;
  Rgbf absorption;
  float ior;
  float g;
  int instance;
};

class RefractedLight {
 public:
  SK_HD RefractedLight(const Frame* frame, const Medium& medium, const Vec3f& point, int winding)
      : frame_(frame), medium_(medium), point_(point), winding_(winding) {}

  /// What one light sends along `to_viewer`, per unit of σs.
  SK_HD Rgbf from(uint32_t light, const Vec3f& to_viewer, bool shadows, RandomStream& random) {
    const float first = random.next();
    const LightDraw sample{light, {first, random.next()}, casts_shadows(frame_, light, shadows)};
    seen_ = sample_frame_light(frame_, light, point_, Vec3f(0), sample.u);
    if (!(max_component(seen_.radiance) > 0) && frame_->lights[light].type != LightType::kSpot)
      return Rgbf(0);

    // Reflections matter only near edges and in thin media, so each is tried less often.
    Rgbf sum(0);
    float chance = 1;
    const float luck = random.next();
    SK_NO_UNROLL
    for (int reflections = 0; reflections <= kMaxConnectedReflections && luck < chance;
         ++reflections) {
      sum += connect(sample, reflections, to_viewer, random) / chance;
      chance = medium_.ior > 1 ? chance / 3 : 0;
    }
    return sum;
  }

 private:
  struct LightDraw {
    uint32_t light;
    Vec2f u;
    bool casts_shadows;
  };

  /// The facets that a ray meets in turn. It leaves by the last.
  struct Chain {
    uint32_t triangles[kMaxConnectedReflections + 1];
    int reflections;
  };

  /// A ray's last stretch inside.
  struct End {
    Ray ray;
    BoundaryPoint at;
    float distance;  ///< All the way
    float reflectance;
    Vec3f miss;  ///< From its direction to the one that would refract towards the light
  };

  struct Solution {
    float focus =
        0;  ///< How much the boundary's curvature concentrates the light; 0 for no solution
    float first_distance = 0;  ///< Along the guess
    Vec3f direction{0};
    End end{};
    uint32_t last_triangle = 0;
  };

  SK_HD SK_NOINLINE Rgbf connect(LightDraw sample, int reflections, Vec3f to_viewer,
                                 RandomStream& random) const {
    // Little gets to a point that lies deep, so most of those are given up after one short ray.
    constexpr float kLeastChance = 1 / 32.0F;
    const Rgbf extinction = medium_.scattering + medium_.absorption;
    const float rate = nonzero(-max_component(-extinction) / 2);
    const float luck = random.next();
    const Solution found = solve(guess(reflections, random), reflections,
                                 luck < kLeastChance ? FLT_MAX : finite(-log(luck) / rate));
    if (!(found.focus > 0)) return Rgbf(0);
    const float chance = max(exp(-rate * found.first_distance), kLeastChance);

    Facet facet(frame_, medium_.instance, found.last_triangle);
    const RayOrigin ray_origin = facet.leave(found.end.ray, facet.meet(found.end.ray));
    const LightSample incident =
        sample_frame_light(frame_, sample.light, ray_origin.position, Vec3f(0), sample.u);
    const float share = mis_weight(incident.pdf, kLeavingPdf);
    Rgbf radiance = incident.estimate() * decayed(extinction, found.end.distance) *
                    (beam_inside(medium_.ior, dot(incident.direction, found.end.at.normal)) *
                     henyey_greenstein(medium_.g, found.direction, to_viewer) * found.focus *
                     found.end.reflectance * share / chance);
    if (!(max_component(radiance) > 0)) return Rgbf(0);
    if (sample.casts_shadows)
      radiance *= transmittance_to_light(frame_, ray_origin, incident.direction, incident.distance);

    // Counting is dear, so light too faint to see is kept only now and then.
    constexpr float kFaint = 1e-3F;
    const float kept =
        min(max_component(radiance) / (kFaint * max_component(incident.estimate())), 1.0F);
    if (!(random.next() < kept)) return Rgbf(0);
    return radiance *
           (static_cast<float>(guesses_to_find(found.direction, reflections, random)) / kept);
  }

  /// Refraction alone turns a ray by at most acos(1/η).
  SK_HD Vec3f guess(int reflections, RandomStream& random) const {
    const float height = 1 - random.next() * (reflections > 0 ? 2 : 1 - 1 / medium_.ior);
    return Basis<float>::about(seen_.direction)
        .to_world(direction_at_height(height, random.next()));
  }

  SK_HD int guesses_to_find(const Vec3f& direction, int reflections, RandomStream& random) const {
    constexpr int kMaxGuesses = 64;
    int guesses = 1;
    for (; guesses < kMaxGuesses && medium_.ior > 1; ++guesses) {
      const Solution other = solve(guess(reflections, random), reflections, FLT_MAX);
      if (other.focus > 0 && length(other.direction - direction) < 0.01F) break;
    }
    return guesses;
  }

  SK_HD SK_NOINLINE Solution solve(Vec3f direction, int reflections, float reach) const {
    constexpr int kMaxIterations = 6;
    constexpr float kTolerance = 1e-3F;
    constexpr float kNudge = 0x1p-7F;
    float first_distance = 0;
    SK_NO_UNROLL
    for (int iteration = 0; iteration < kMaxIterations; ++iteration, reach = FLT_MAX) {
      Chain chain{{}, reflections};
      if (!find_facets(direction, reach, chain)) break;
      const End end = follow(chain, direction);
      if (iteration == 0) first_distance = end.distance;

      const Basis<float> at_start = Basis<float>::about(direction);
      const Basis<float> at_end = Basis<float>::about(end.ray.direction);
      const auto slope = [&](const Vec3f& axis) {
        return Vec2f(at_end.to_local(follow(chain, unit(direction + axis * kNudge)).miss -
                                     end.miss)) /
               kNudge;
      };
      const glm::mat2 jacobian(slope(at_start.tangent), slope(at_start.bitangent));
      const float stretch = abs(determinant(jacobian));
      if (!(stretch > 1e-4F)) break;
      if (length(end.miss) < kTolerance)
        return {1 / stretch, first_distance, direction, end, chain.triangles[reflections]};
      const Vec2f step = inverse(jacobian) * Vec2f(at_end.to_local(end.miss));
      direction = unit(direction - at_start.to_world({step / max(length(step), 1.0F), 0}));
    }
    return {};
  }

  /// False if they do not all lie within `reach`.
  SK_HD bool find_facets(const Vec3f& direction, float reach, Chain& chain) const {
    Ray ray{point_, direction};
    int winding = winding_;
    for (int i = 0;; ++i) {
      const Crossings crossings(frame_, medium_.instance, ray, reach);
      const Crossings::Crossing* exit = crossings.first_exit(winding);
      if (exit == nullptr) return false;
      chain.triangles[i] = exit->triangle;
      if (i == chain.reflections) return true;
      Facet facet(frame_, medium_.instance, exit->triangle);
      const BoundaryPoint at = facet.meet(ray);
      const RayOrigin ray_origin = facet.leave(ray, at);
      ray = {ray_origin.inside(), -mirror(ray.direction, at.normal)};
      winding = -exit->step;
      reach -= exit->t;
    }
  }

  /// Over the facets' planes, so that it is smooth in the direction.
  [[nodiscard]] SK_HD SK_NOINLINE End follow(const Chain& chain, Vec3f direction) const {
    End end{{point_, direction}, {}, 0, 1, Vec3f(0)};
    for (int i = 0;; ++i) {
      end.at = Facet(frame_, medium_.instance, chain.triangles[i]).meet(end.ray);
      end.distance += end.at.distance;
      if (i == chain.reflections) break;
      end.reflectance *= fresnel_dielectric(medium_.ior, 1 - square(medium_.ior),
                                            saturate(dot(end.ray.direction, end.at.normal)));
      end.ray = {end.ray.at(end.at.distance), -mirror(end.ray.direction, end.at.normal)};
    }
    const Vec3f to_light =
        seen_.distance == FLT_MAX
            ? seen_.direction
            : unit(seen_.direction * seen_.distance + (point_ - end.ray.at(end.at.distance)));
    end.miss = refracted_towards(to_light, end.at.normal, medium_.ior) - end.ray.direction;
    return end;
  }

  const Frame* frame_;
  Medium medium_;
  Vec3f point_;
  int winding_;
  LightSample seen_;  ///< The light, from the point
};

}  // namespace shadekiln
