// Between a user's N × 3 arrays and the planes that a model's kernels read.
#pragma once

#include "kernels/eval/model_kernels.h"

namespace shadekiln {

enum class RowKind : uint8_t {
  kDirection,
  kRandom,  ///< Three numbers from 0 to 1
};

enum class RowFault : uint8_t { kNone, kNotFinite, kZero, kOutOfRange };

SK_HD inline RowFault fault_of(const Vec3d& row, RowKind kind) {
  if (!(abs(row.x) <= DBL_MAX && abs(row.y) <= DBL_MAX && abs(row.z) <= DBL_MAX))
    return RowFault::kNotFinite;
  if (kind == RowKind::kDirection)
    return max_magnitude(row) > 0 ? RowFault::kNone : RowFault::kZero;
  return max_component(-row) <= 0 && max_component(row) <= 1 ? RowFault::kNone
                                                             : RowFault::kOutOfRange;
}

/// In device memory.
struct Rows {
  const void* data;
  Precision type;
  size_t count;
  int64_t row_step;  ///< In scalars. With 0, one row stands for all.
  int64_t column_step;
};

/// The lowest row that has a fault, packed so that an atomic maximum finds it. 0 is none.
struct FirstFault {
  uint64_t bits;

  SK_HD static FirstFault at(uint64_t row, RowFault fault) {
    return {~row << 2U | static_cast<uint64_t>(fault)};
  }
  [[nodiscard]] uint64_t row() const { return ~bits >> 2U; }
  [[nodiscard]] RowFault fault() const { return static_cast<RowFault>(bits & 3U); }
};

/// Takes `rows` from `first` on, until the planes are full. Directions are normalised, and random
/// numbers are kept below 1.
void rows_to_planes(const Executor& executor, const Rows& rows, size_t first, RowKind kind,
                    Precision precision, const Planes& planes, FirstFault* fault);

/// Writes `count` packed rows, from the first `columns` planes.
void planes_to_rows(const Executor& executor, const Planes& planes, Precision precision,
                    size_t count, int columns, void* rows);

}  // namespace shadekiln
