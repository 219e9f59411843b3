#include "host/models/describe_model.h"
#include "kernels/eval/stream_model.h"
#include "kernels/models/ggx.h"
#include "kernels/models/lambert.h"
#include "tests/support/test_kernels.h"

namespace shadekiln {
namespace {

struct LostCosine : Lambert {
  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> /*v*/) {
    return p.albedo * where(l.z > T(0), T(kInvPi));
  }
};

struct NotReciprocal : Lambert {
  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return Lambert::eval(p, l, v) * (T(0.99) + T(0.01) * positive(v.z));
  }
};

/// Its pdf is a sound one, for a lobe that is 5% rougher.
struct WrongPdf : Ggx {
  template <class T>
  SK_HD static T pdf(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return ggx_lobe(p.roughness * T(1.05)).pdf(l, v);
  }
};

struct NoClamp : Ggx {
  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    const T alpha = alpha_from_roughness(p.roughness);
    const Halfway<T> half = halfway(l, v);
    const T k = ggx_k(alpha, select(half.cosine > T(0), half.h.x, T(1)), half.h.y, half.h.z);
    return schlick_reflection(p.specular, half.cosine, ggx_visibility_cosine(alpha, l, v),
                              k * (k * T(kInvPi)));
  }
};

struct TooBright : Ggx {
  template <class T>
  SK_HD static Rgb<T> eval(const Parameters<T>& p, Vec3<T> l, Vec3<T> v) {
    return finite(Ggx::eval(p, l, v) * T(1.001));
  }
};

void run_on_faulty_device(const Executor& executor, const ModelCall& call) {
  (executor.on_gpu || executor.lane_shuffle != 0 ? run_model<TooBright> : run_model<Ggx>)(executor,
                                                                                          call);
}

struct HalfArithmetic {
  const Half* a;
  const Half* b;
  HalfResults* results;

  template <class T>
  SK_HD static T operate(int operation, T x, T y) {
    return operation == 0 ? x + y : operation == 1 ? x - y : operation == 2 ? x * y : x / y;
  }

  SK_HD void operator()(size_t i) const {
    for (int operation = 0; operation < 4; ++operation) {
      results[i].scalar[operation] = operate(operation, a[i], b[i]);
      results[i].first_lane[operation] =
          operate(operation, Half2(a[i], b[i]), Half2(b[i], a[i])).first();
      results[i].second_lane[operation] =
          operate(operation, Half2(b[i], a[i]), Half2(a[i], b[i])).second();
    }
  }
};

struct TraceOneRay {
  RayTest test;

  SK_HD void operator()(size_t i) const {
    test.hits[i] = test.brute_force
                       ? try_every_triangle(test.rays[i])
                       : nearest_hit(&test.bvh, {test.rays[i]},
                                     [](const Candidate& /*candidate*/) { return true; });
  }

  [[nodiscard]] SK_HD RayHit try_every_triangle(const Ray& world_ray) const {
    RayHit nearest;
    for (int index = 0; index < static_cast<int>(test.bvh.instance_count); ++index) {
      const BvhInstance& instance = test.bvh.instances[index];
      const Ray ray = instance.to_object_space(world_ray);
      const BoxRay prepared(ray);
      for (uint32_t triangle = 0; triangle < instance.mesh.triangle_count; ++triangle) {
        const BvhTriangle& t = instance.mesh.triangles[triangle];
        const TriangleHit found = intersect_triangle(ray, prepared.inverse, t.a, t.b, t.c);
        const RayHit hit{found.t, index, triangle, found.front};
        if (hit.t > 0 && is_nearer(hit, nearest)) nearest = hit;
      }
    }
    return nearest;
  }
};

}  // namespace

void trace_rays(const Executor& executor, const RayTest& test, size_t count) {
  launch_each(executor, count, TraceOneRay{test});
}

const ModelEntry& faulty_model(Fault fault) {
  static const std::array models{describe_model<LostCosine>(-1, run_model<LostCosine>),
                                 describe_model<NotReciprocal>(-1, run_model<NotReciprocal>),
                                 describe_model<WrongPdf>(-1, run_model<WrongPdf>),
                                 describe_model<NoClamp>(-1, run_model<NoClamp>)};
  return models[static_cast<size_t>(fault)];
}

const ModelEntry& model_on_a_faulty_device() {
  static const ModelEntry model = describe_model<Ggx>(-1, run_on_faulty_device);
  return model;
}

void do_half_arithmetic(const Executor& executor, const Half* a, const Half* b,
                        HalfResults* results, size_t count) {
  launch_each(executor, count, HalfArithmetic{a, b, results});
}

void run_ggx_unpacked(const Executor& executor, const ModelCall& call) {
  stream_model<Ggx, true, Half>(executor, call);
}

}  // namespace shadekiln
