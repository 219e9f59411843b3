#include "host/job/split.h"

#include <numbers>
#include <numeric>

#include "host/job/draws.h"

namespace shadekiln {

Split Split::read(const Value& value) {
  if (!value.is_map())
    throw value.error("expected shares, as in {train: 0.8, val: 0.1, test: 0.1}");
  Shares shares;
  double total = 0;
  for (const Node& child : value.node().children) {
    const auto is_plain = [](unsigned char c) {
      return c < 128 && (std::isalnum(c) != 0 || c == '_' || c == '-');
    };
    if (child.key.empty() || child.key.size() > 64 || !std::ranges::all_of(child.key, is_plain))
      throw child.error(
          "a split's name goes into file names, so it takes up to 64 letters, digits, _ and -");
    const double share = Value(child).number({0, 1});
    if (share > 0) shares.emplace_back(child.key, share);
    total += share;
  }
  if (std::abs(total - 1) > 0.011)
    throw value.error(fmt::format("the shares add up to {:g}, and not to 1", total));
  // The order in which they were written must not matter, as it does not when a job resumes.
  std::ranges::sort(shares, {},
                    [](const auto& share) { return std::pair(-share.second, share.first); });
  return Split(std::move(shares));
}

const std::string& Split::by_key(uint64_t key) const {
  double rest = uniform_of(key, 0);
  for (const auto& [name, share] : shares_) {
    if (rest < share) return name;
    rest -= share;
  }
  return shares_.front().first;
}

const std::string& Split::by_view(uint64_t view, uint64_t views) const {
  // Steps of the golden ratio visit every view once, and never neighbours in turn.
  auto stride = static_cast<uint64_t>(std::round(static_cast<double>(views) / std::numbers::phi));
  while (std::gcd(stride, views) != 1) ++stride;
  auto rank = static_cast<uint64_t>(static_cast<unsigned __int128>(view + 1) * stride % views);
  for (size_t i = 1; i < shares_.size() && views >= shares_.size(); ++i) {
    const auto count =
        static_cast<uint64_t>(max(std::round(shares_[i].second * static_cast<double>(views)), 1.0));
    if (rank < count) return shares_[i].first;
    rank -= count;
  }
  return shares_.front().first;
}

}  // namespace shadekiln
