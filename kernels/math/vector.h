// glm's vectors, over any of our scalars.
#pragma once

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/mat3x3.hpp>
#include <glm/mat4x3.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include "kernels/math/scalar.h"

namespace shadekiln {

template <class T>
using Vec2 = glm::vec<2, T>;
template <class T>
using Vec3 = glm::vec<3, T>;
template <class T>
using Vec4 = glm::vec<4, T>;
/// Linear light.
template <class T>
using Rgb = glm::vec<3, T>;

using Vec2i = Vec2<int32_t>;
using Vec2f = Vec2<float>;
using Vec3f = Vec3<float>;
using Vec4f = Vec4<float>;
using Vec2d = Vec2<double>;
using Vec3d = Vec3<double>;
using Rgbf = Rgb<float>;

// nvcc and the host compiler must pass these in the same way.
static_assert(std::is_trivially_copyable_v<Vec3f> && std::is_trivially_copyable_v<glm::mat3>);

template <class Condition, class T>
SK_HD inline Vec3<T> select(Condition condition, const Vec3<T>& yes, const Vec3<T>& no)
  requires(!std::same_as<Condition, bool>)
{
  return {select(condition, yes.x, no.x), select(condition, yes.y, no.y),
          select(condition, yes.z, no.z)};
}

/// `value` where the condition holds and zero elsewhere, even if `value` is not finite there.
template <class Condition, class Value>
SK_HD inline Value where(Condition condition, const Value& value) {
  return select(condition, value, Value{});
}

template <class T>
SK_HD inline Vec3<T> finite(const Vec3<T>& v) {
  return {finite(v.x), finite(v.y), finite(v.z)};
}

template <class T>
SK_HD inline T max_component(const Vec3<T>& v) {
  return max(max(v.x, v.y), v.z);
}

template <class T>
SK_HD inline T max_magnitude(const Vec3<T>& v) {
  return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

template <class T>
SK_HD inline T mean(const Vec3<T>& v) {
  return (v.x + v.y + v.z) * T(1.0 / 3);
}

/// What is left of light after a distance, at a rate of loss for each channel (Beer and Lambert).
SK_HD inline Rgbf decayed(const Rgbf& rate, float distance) {
  return {exp(-rate.x * distance), exp(-rate.y * distance), exp(-rate.z * distance)};
}

template <class T>
struct DirectionAndLength {
  Vec3<T> direction;
  T length;
};

/// The zero vector has direction zero.
template <class T>
SK_HD inline DirectionAndLength<T> direction_and_length(const Vec3<T>& v) {
  if constexpr (std::floating_point<T>) {
    const T squared = dot(v, v);
    const T inverse = where(squared > std::numeric_limits<T>::min(), inverse_sqrt(squared));
    return {v * inverse, squared * inverse};
  } else {
    // The square of anything below 0.008 is subnormal in f16, so scale first.
    const T scale = normalizing_power(max_magnitude(v));
    const Vec3<T> scaled = v * scale;
    const T length = sqrt(dot(scaled, scaled));
    return {scaled / nonzero(length), length * normalizing_power(scale)};
  }
}

template <class T>
SK_HD inline Vec3<T> unit(const Vec3<T>& v) {
  return direction_and_length(v).direction;
}

/// `v` mirrored about the unit vector `axis`; both point away from the surface.
template <class T>
SK_HD inline Vec3<T> mirror(const Vec3<T>& v, const Vec3<T>& axis) {
  return axis * (T(2) * dot(v, axis)) - v;
}

}  // namespace shadekiln
