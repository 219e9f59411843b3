// The scalar of the reference for f16: the digits of a double, and the clamps of a half.
//
// In f16 a model clamps D and its result at 65504 by definition. Evaluating it with this type
// applies those clamps and no other effect of half precision.
#pragma once

#include <limits>

#include "kernels/exec/portable.h"

namespace shadekiln {

class WideHalf {
 public:
  WideHalf() = default;
  SK_HD explicit WideHalf(double value) : value_(value) {}
  SK_HD explicit operator double() const { return value_; }

  SK_HD friend WideHalf operator+(WideHalf a, WideHalf b) { return WideHalf(a.value_ + b.value_); }
  SK_HD friend WideHalf operator-(WideHalf a, WideHalf b) { return WideHalf(a.value_ - b.value_); }
  SK_HD friend WideHalf operator*(WideHalf a, WideHalf b) { return WideHalf(a.value_ * b.value_); }
  SK_HD friend WideHalf operator/(WideHalf a, WideHalf b) { return WideHalf(a.value_ / b.value_); }
  SK_HD friend WideHalf operator-(WideHalf a) { return WideHalf(-a.value_); }
  SK_HD friend bool operator<(WideHalf a, WideHalf b) { return a.value_ < b.value_; }
  SK_HD friend bool operator>(WideHalf a, WideHalf b) { return b < a; }
  SK_HD friend WideHalf min(WideHalf a, WideHalf b) { return a < b ? a : b; }
  SK_HD friend WideHalf max(WideHalf a, WideHalf b) { return b < a ? a : b; }
  SK_HD friend WideHalf abs(WideHalf a) { return max(a, -a); }

  SK_HD friend WideHalf normalizing_power(WideHalf /*a*/) { return WideHalf(1); }

  template <class Function, class... Others>
  [[nodiscard]] SK_HD WideHalf map(const Function& function, Others... others) const {
    return WideHalf(function(value_, others.value_...));
  }

  [[nodiscard]] SK_HD WideHalf overflowed() const {
    return WideHalf(value_ >= 65520 ? std::numeric_limits<double>::infinity() : value_);
  }

 private:
  double value_;
};

}  // namespace shadekiln

template <>
struct std::numeric_limits<shadekiln::WideHalf> {
  static constexpr bool is_iec559 = true;
};
