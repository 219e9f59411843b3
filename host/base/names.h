// Lists of valid names.
#pragma once

#include <array>
#include <string_view>
#include <vector>

namespace shadekiln {

using Names = std::vector<std::string_view>;

template <size_t Count>
Names names_in(const std::array<std::string_view, Count>& names) {
  return {names.begin(), names.end()};
}

}  // namespace shadekiln
