// JSON that keeps its keys in the order they were added.
#pragma once

#include <nlohmann/json.hpp>

namespace shadekiln {

using Json = nlohmann::ordered_json;

/// For a key that the object lacks. `[]` would search every member, so many take quadratic time.
inline void append_member(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

/// File names need not be UTF-8; bytes that are not become U+FFFD.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shadekiln
