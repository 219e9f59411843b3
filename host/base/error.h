// The errors that decide the program's exit status. Any other exception means that the work failed.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <string_view>

#include "host/base/names.h"

namespace shadekiln {

/// Bad usage, bad input or a refused job.
class InputError : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit InputError(fmt::format_string<Arguments...> format, Arguments&&... arguments)
      : std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...)) {}
};

/// Another process holds what is needed, and may let it go.
class Busy : public InputError {
 public:
  using InputError::InputError;
};

/// The user asked for the work to stop.
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped; the same command goes on from here") {}
};

/// "unknown KIND 'NAME' (valid: ...)", with "did you mean" if one of those is a near miss.
std::string unknown_name(std::string_view kind, std::string_view name, const Names& valid);

/// The position of `name` among `valid`. Throws InputError if it is not there.
size_t index_of_name(std::string_view kind, std::string_view name, const Names& valid);

}  // namespace shadekiln
