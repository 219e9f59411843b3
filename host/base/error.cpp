#include "host/base/error.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "host/base/text.h"

namespace shadekiln {
namespace {

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name, const Names& valid) {
  const std::string shown = excerpt(name);
  if (valid.empty()) return fmt::format("unknown {} '{}'; none is valid here", kind, shown);
  const auto nearest = std::ranges::min_element(
      valid, {}, [&](std::string_view other) { return edit_distance(lowercase(shown), other); });
  return fmt::format("unknown {} '{}'; did you mean '{}'? (valid: {})", kind, shown, *nearest,
                     fmt::join(valid, ", "));
}

size_t index_of_name(std::string_view kind, std::string_view name, const Names& valid) {
  const auto found = std::ranges::find(valid, name);
  if (found == valid.end()) throw InputError("{}", unknown_name(kind, name, valid));
  return found - valid.begin();
}

}  // namespace shadekiln
