// The smooth dielectric boundary of a solid, as a ray inside meets it.
#pragma once

#include "kernels/exec/memory.h"
#include "kernels/light/path_vertex.h"
#include "kernels/models/terms/fresnel.h"
#include "kernels/models/terms/medium.h"
#include "kernels/subsurface/crossings.h"

namespace shadekiln {

/// Both normals point the way that the ray was going.
struct BoundaryPoint {
  float distance;
  Vec3f normal;
  Vec3f face_normal;
};

/// One of a solid's triangles, extended over its plane.
class Facet {
 public:
  SK_HD Facet(const Frame* frame, int instance, uint32_t triangle)
      : placement_(frame->bvh.instances + instance), instance_(instance) {
    const Instance object = load(frame->instances + instance);
    if (triangle < object.mesh.triangle_count) {
      point_ = TrianglePoint::on(object, triangle);
      return;
    }
    const BvhTriangle cap = load(frame->interiors[instance].solid.triangles + triangle);
    const auto flat = [](const Vec3f& position) { return Vertex{position, 0, Vec3f(0), 0}; };
    point_ = {object, {}, flat(cap.a), flat(cap.b), flat(cap.c), Vec2f(0), true};
  }

  SK_HD BoundaryPoint meet(const Ray& world_ray) {
    const Ray ray = load(placement_).to_object_space(world_ray);
    const Vec3f face = point_.face_normal();
    const Vec3f from_a = ray.origin - point_.a.position;
    point_.weights = point_.weights_along(from_a, ray.direction);
    const glm::mat3& to_world = point_.instance.normal_to_world;
    const Vec3f face_normal = unit(to_world * (dot(face, ray.direction) < 0 ? -face : face));
    const Vec3f normal =
        unit(to_world * point_.blend(point_.a.normal, point_.b.normal, point_.c.normal));
    const float agreement = dot(normal, face_normal);
    return {positive(-dot(face, from_a) / dot(face, ray.direction)),
            agreement > 0   ? normal
            : agreement < 0 ? -normal
                            : face_normal,
            face_normal};
  }

  /// For rays that go on from the point that `meet` found last. The outside is its "viewer's side".
  [[nodiscard]] SK_HD RayOrigin leave(const Ray& world_ray, const BoundaryPoint& found) const {
    const Ray ray = load(placement_).to_object_space(world_ray);
    return RayOrigin::from(point_, {ray.at(found.distance), -ray.direction},
                           {0, instance_, 0, true}, found.face_normal, found.distance);
  }

 private:
  const BvhInstance* placement_;
  int instance_;
  TrianglePoint point_;
};

/// The direction inside that the boundary turns into `to_light`. A light below the horizon counts
/// as lying on it.
SK_HD inline Vec3f refracted_towards(const Vec3f& to_light, const Vec3f& normal, float ior) {
  const float cosine = dot(to_light, normal);
  const Vec3f along = to_light - normal * cosine;
  return (cosine > 0 ? along : unit(along)) / ior +
         normal * Refraction<float>(ior, cosine).inner_cosine;
}

/// What a beam at `cosine` to the normal gives inside, across its refracted direction, per unit of
/// irradiance. It includes the 1/η² by which radiance falls on its way back out.
SK_HD inline float beam_inside(float ior, float cosine) {
  const Refraction<float> in(ior, cosine);
  return in.transmittance * positive(cosine) / (nonzero(in.inner_cosine) * square(ior));
}

/// A ray that came through a hole meets the solid at the hole's cap, with the material that it
/// found inside. `triangle` is the vertex's.
SK_HD inline void move_to_entrance(const Frame* frame, uint32_t triangle, PathVertex& vertex) {
  const RayOrigin& ray_origin = vertex.ray_origin;
  const Ray back{ray_origin.outside(), vertex.surface.to_viewer};
  const BvhTriangle t = load(frame->interiors[ray_origin.instance].solid.triangles + triangle);
  if (dot(cross(t.b - t.a, t.c - t.a),
          frame->bvh.instances[ray_origin.instance].to_object * back.direction) > 0)
    return;

  const Crossings behind(frame, ray_origin.instance, back, FLT_MAX);
  int winding = behind.winding_at_origin();
  const Crossings::Crossing* cap = winding != 0 ? behind.first_exit(winding) : nullptr;
  if (cap == nullptr) return;
  Facet facet(frame, ray_origin.instance, cap->triangle);
  const BoundaryPoint found = facet.meet(back);
  vertex.ray_origin = facet.leave(back, found);
  vertex.surface.position = vertex.ray_origin.position;
  vertex.surface.face_normal = found.face_normal;
  vertex.surface.basis = Basis<float>::about(found.normal);
}

}  // namespace shadekiln
