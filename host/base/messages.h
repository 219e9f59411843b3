// Messages for people. They go to stderr, and one that cannot be written stops no work.
#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <functional>

namespace shadekiln {

using Warn = std::function<void(const std::string&)>;

template <class... Arguments>
void say(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  const std::string text = fmt::format(format, std::forward<Arguments>(arguments)...);
  (void)std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace shadekiln
