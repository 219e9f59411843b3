#include "bench/model_loops.h"
#include "kernels/exec/launch.h"
#include "kernels/math/random.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {
namespace {

SK_HD Vec3f random_direction(uint32_t seed, size_t index) {
  const uint32_t key = hash(seed, static_cast<uint32_t>(index));
  return direction_at_height(1 - 1.11F * to_unit_interval(key), to_unit_interval(hash(key)));
}

template <class T>
SK_HD Vec3<T> start_direction(uint32_t seed, size_t lane) {
  const Vec3<std::conditional_t<std::same_as<T, Half2>, Half, T>> a(random_direction(seed, lane));
  if constexpr (std::same_as<T, Half2>) {
    const Vec3<Half> b(random_direction(seed + 2, lane));
    return {Half2(a.x, b.x), Half2(a.y, b.y), Half2(a.z, b.z)};
  } else {
    return a;
  }
}

template <class Model, ModelFunction Function, class T>
struct LoopOverModel {
  ParametersOf<Model, T> parameters;
  /// A rotation's cosine and sine. The compiler does not know them, so it can fold nothing.
  T cosine;
  T sine;
  float* results;

  /// Changes every component, in four operations.
  [[nodiscard]] SK_HD Vec3<T> turned(const Vec3<T>& w) const {
    return {w.y * cosine - w.z * sine, w.y * sine + w.z * cosine, w.x};
  }

  SK_HD void operator()(size_t lane) const {
    Vec3<T> l = start_direction<T>(0, lane);
    Vec3<T> v = start_direction<T>(1, lane);
    Vec3<T> sum(T(0));
    SK_NO_UNROLL
    for (int call = 0; call < ModelLoop::kLoopCalls; ++call) {
      if constexpr (Function == ModelFunction::kEval) sum = sum + Model::eval(parameters, l, v);
      else sum = sum + Model::sample(parameters, v, l * T(0.49) + T(0.5));
      l = turned(l);
      v = turned(v);
    }
    // The last directions count too, so that a model which ignores them still pays for the loop.
    const T total = mean(sum + l + v);
    if constexpr (std::same_as<T, Half2>)
      results[lane] = static_cast<float>(total.first() + total.second());
    else results[lane] = static_cast<float>(total);
  }
};

template <class Model, ModelFunction Function, class T>
void launch_loop(const Executor& executor, const ModelLoop& loop) {
  const size_t lanes = loop.calls / ModelLoop::kLoopCalls / (std::same_as<T, Half2> ? 2 : 1);
  // Halves hold these two so nearly on the unit circle that directions keep their length.
  launch_each(executor, lanes,
              LoopOverModel<Model, Function, T>{read_parameters<Model, T>(loop.arguments.slots, {}),
                                                T(0.6), T(0.8), loop.results});
}

template <class T>
struct FillDirections {
  T* planes;
  size_t stride;
  uint32_t seed;

  SK_HD void operator()(size_t index) const {
    const Vec3f direction = random_direction(seed, index);
    for (int axis = 0; axis < 3; ++axis) planes[axis * stride + index] = T(direction[axis]);
  }
};

}  // namespace

void run_model_loop(const Executor& executor, int model, const ModelLoop& loop) {
  int position = 0;
  AllModels::for_each([&]<class Model>(Model /*model*/) {
    if (position++ != model) return;
    with_scalar(loop.precision, [&]<class T>(T /*scalar*/) {
      if (loop.function == ModelFunction::kSample)
        launch_loop<Model, ModelFunction::kSample, T>(executor, loop);
      else launch_loop<Model, ModelFunction::kEval, Packed<T>>(executor, loop);
    });
  });
}

void fill_with_directions(const Executor& executor, Precision precision, Planes planes,
                          uint32_t seed) {
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    launch_each(executor, planes.stride,
                FillDirections<T>{static_cast<T*>(planes.data), planes.stride, seed});
  });
}

}  // namespace shadekiln
