// JSON that keeps its keys in the order they were added.
#pragma once

#include <nlohmann/json.hpp>

namespace shadekiln {

using Json = nlohmann::ordered_json;

/// An empty object. One that outgrows its room copies every member, and all that those hold.
inline Json object_with_room(size_t members) {
  Json object = Json::object();
  object.get_ref<Json::object_t&>().reserve(members);
  return object;
}

/// For a key that the object lacks. `[]` would search every member, so many take quadratic time.
inline void append_member(Json& object, std::string key, Json value) {
  object.get_ref<Json::object_t&>().emplace_back(std::move(key), std::move(value));
}

/// In linear time, which Json::parse is not for large objects. Throws Json::exception for text that
/// is not JSON, or is nested more than `most_levels` deep.
Json parse_json(std::string_view text, size_t most_levels = 256);
/// The same, but such text gives null.
Json parse_json_or_null(std::string_view text);

/// A file's name as a string that JSON can hold, and back. One that is UTF-8 stays as it is.
std::string escape_file_name(const std::string& name);
std::string unescape_file_name(std::string_view escaped);

/// File names need not be UTF-8; bytes that are not become U+FFFD.
inline std::string to_text(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace shadekiln
