#include "host/models/model_runner.h"

namespace shadekiln {

double round_to(Precision precision, double value) {
  return with_scalar(precision,
                     [&]<class T>(T /*scalar*/) { return static_cast<double>(T(value)); });
}

Vec3d round_to(Precision precision, const Vec3d& value) {
  return {round_to(precision, value.x), round_to(precision, value.y), round_to(precision, value.z)};
}

Vectors ModelRunner::run(ModelKernel kernel, const ModelArguments& arguments,
                         ModelFunction function, Precision precision, std::span<const Vec3d> first,
                         std::span<const Vec3d> second) {
  constexpr size_t kMaxAtOnce = size_t{1} << 20U;
  Vectors results(first.size());
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    for (size_t start = 0; start < first.size(); start += kMaxAtOnce) {
      const size_t count = std::min(first.size() - start, kMaxAtOnce);
      const size_t stride = divide_rounding_up(count, kPlaneAlignment) * kPlaneAlignment;
      std::vector<T> values(6 * stride, T(0));
      for (size_t i = 0; i < count; ++i) {
        for (int axis = 0; axis < 3; ++axis) {
          values[axis * stride + i] = T(first[start + i][axis]);
          values[(3 + axis) * stride + i] = T(second[start + i][axis]);
        }
      }
      const size_t bytes = 3 * stride * sizeof(T);
      std::byte* planes = planes_.reserve(device_, 3 * bytes);
      queue_->copy(planes, values.data(), 2 * bytes);
      kernel(queue_->executor(), {function,
                                  precision,
                                  arguments,
                                  {planes, stride},
                                  {planes + bytes, stride},
                                  {planes + 2 * bytes, stride}});
      queue_->copy(values.data(), planes + 2 * bytes, bytes);
      queue_->wait();
      for (size_t i = 0; i < count; ++i) {
        for (int axis = 0; axis < 3; ++axis)
          results[start + i][axis] = static_cast<double>(values[axis * stride + i]);
      }
    }
  });
  return results;
}

}  // namespace shadekiln
