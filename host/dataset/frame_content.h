// What can be wrong with a frame whose files are as they were written.
#pragma once

#include <map>

#include "host/base/json.h"

namespace shadekiln {

struct ContentFlaws {
  bool is_blank = false;  ///< Its picture is one colour, or shows only black.
  bool has_unlabelled_object = false;
  std::vector<std::string> not_finite{};  ///< The outputs that hold a NaN or an infinity
};

/// `files` has the bytes of the entry's files, by their names there.
ContentFlaws find_content_flaws(const Json& entry, const std::map<std::string, std::string>& files,
                                const Json& job);

}  // namespace shadekiln
