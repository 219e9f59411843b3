// `split`: labels frames for training, validation and testing.
#pragma once

#include "host/job/value.h"

namespace shadekiln {

class Split {
 public:
  using Shares = std::vector<std::pair<std::string, double>>;

  /// The shares add up to 1.
  explicit Split(Shares shares) : shares_(std::move(shares)) {}
  static Split read(const Value& value);

  [[nodiscard]] const Shares& shares() const { return shares_; }

  /// It depends on nothing else, so assets that are added later move no other.
  [[nodiscard]] const std::string& by_key(uint64_t key) const;

  /// Each name gets its share of the views, spread among them, and at least one if there are
  /// enough.
  [[nodiscard]] const std::string& by_view(uint64_t view, uint64_t views) const;

 private:
  Shares shares_;
};

}  // namespace shadekiln
