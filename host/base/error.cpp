#include "host/base/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "host/base/text.h"

namespace shadekiln {
namespace {

/// Two neighbours that are swapped count as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<size_t> above = row;
  for (size_t i = 1; i <= a.size(); ++i) {
    const std::vector<size_t> two_above = std::exchange(above, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] =
          std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// A slip of the fingers, or a shorter or longer form of the name.
bool is_near_miss(std::string_view typed, std::string_view name) {
  constexpr size_t kShortestPrefix = 3;
  const size_t shared = std::min(typed.size(), name.size());
  return 3 * edit_distance(typed, name) <= std::max(typed.size(), name.size()) ||
         (shared >= kShortestPrefix && typed.substr(0, shared) == name.substr(0, shared));
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name, const Names& valid) {
  const std::string shown = excerpt(name);
  if (valid.empty()) return fmt::format("unknown {} '{}'; none is valid here", kind, shown);
  const std::string typed = lowercase(shown);
  Names near = valid;
  std::erase_if(near,
                [&](std::string_view other) { return !is_near_miss(typed, lowercase(other)); });
  const auto nearest = std::ranges::min_element(
      near, {}, [&](std::string_view other) { return edit_distance(typed, lowercase(other)); });
  return fmt::format("unknown {} '{}'{} (valid: {})", kind, shown,
                     near.empty() ? "" : fmt::format("; did you mean '{}'?", *nearest),
                     fmt::join(valid, ", "));
}

size_t index_of_name(std::string_view kind, std::string_view name, const Names& valid) {
  const auto found = std::ranges::find(valid, name);
  if (found == valid.end()) throw InputError("{}", unknown_name(kind, name, valid));
  return found - valid.begin();
}

}  // namespace shadekiln
