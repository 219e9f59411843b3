#include "kernels/eval/rows.h"
#include "kernels/exec/atomics.h"
#include "kernels/exec/launch.h"

namespace shadekiln {
namespace {

/// The gap between 1 and the number below it.
template <class T>
constexpr double kStep = sizeof(T) == 8   ? 0x1p-53
                         : sizeof(T) == 4 ? 0x1p-24
                                          : 0x1p-11;

template <class T>
struct RowsToPlanes {
  Rows rows;
  size_t first;
  RowKind kind;
  Planes planes;
  FirstFault* first_fault;

  SK_HD void operator()(size_t index) const {
    const size_t row = min(first + index, rows.count - 1);
    Vec3d v(read(row, 0), read(row, 1), read(row, 2));
    if (const RowFault fault = fault_of(v, kind); fault != RowFault::kNone) {
      atomic_max(first_fault->bits, FirstFault::at(row, fault).bits);
      v = {0, 0, 1};
    }
    if (kind == RowKind::kDirection) v = normalized(v);
    for (int axis = 0; axis < 3; ++axis)
      static_cast<T*>(planes.data)[axis * planes.stride + index] =
          T(kind == RowKind::kRandom ? min(v[axis], 1 - kStep<T>) : v[axis]);
  }

  [[nodiscard]] SK_HD double read(size_t row, int column) const {
    const int64_t at = static_cast<int64_t>(row) * rows.row_step + column * rows.column_step;
    if (rows.type == Precision::kF64) return static_cast<const double*>(rows.data)[at];
    if (rows.type == Precision::kF32) return static_cast<const float*>(rows.data)[at];
    return static_cast<double>(static_cast<const Half*>(rows.data)[at]);
  }

  /// A vector that is already of unit length at this precision is left alone, so that what `verify`
  /// prints gives the same result again.
  SK_HD static Vec3d normalized(const Vec3d& v) {
    const auto is_exact = [](double x) { return static_cast<double>(T(x)) == x; };
    const bool settled =
        abs(length(v) - 1) <= 4 * kStep<T> && is_exact(v.x) && is_exact(v.y) && is_exact(v.z);
    return settled ? v : unit(v / max_magnitude(v));
  }
};

template <class T>
struct PlanesToRows {
  Planes planes;
  int columns;
  T* rows;

  SK_HD void operator()(size_t index) const {
    for (int column = 0; column < columns; ++column)
      rows[index * columns + column] =
          static_cast<const T*>(planes.data)[column * planes.stride + index];
  }
};

}  // namespace

void rows_to_planes(const Executor& executor, const Rows& rows, size_t first, RowKind kind,
                    Precision precision, const Planes& planes, FirstFault* fault) {
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    launch_each(executor, planes.stride, RowsToPlanes<T>{rows, first, kind, planes, fault});
  });
}

void planes_to_rows(const Executor& executor, const Planes& planes, Precision precision,
                    size_t count, int columns, void* rows) {
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    launch_each(executor, count, PlanesToRows<T>{planes, columns, static_cast<T*>(rows)});
  });
}

}  // namespace shadekiln
