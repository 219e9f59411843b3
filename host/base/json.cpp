#include "host/base/json.h"

#include <simdjson.h>

#include "host/base/base64.h"

namespace shadekiln {
namespace {

/// Takes the parser's events. An object's members are gathered first, since ordered_json searches
/// all of them to add one, and copies all of them to grow.
class JsonBuilder {
 public:
  explicit JsonBuilder(size_t most_levels) : most_levels_(most_levels) {}

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(int64_t value) { return add(value); }
  bool number_unsigned(uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::move(value)); }
  static bool binary(Json::binary_t& /*value*/) { return false; }
  bool start_object(size_t /*size*/) { return open(); }
  bool start_array(size_t /*size*/) { return open(); }

  bool key(std::string& name) {
    keys_.push_back(std::move(name));
    return true;
  }

  bool end_array() {
    const auto first = close();
    Json array = Json::array_t(std::move_iterator(first), std::move_iterator(values_.end()));
    values_.erase(first, values_.end());
    return add(std::move(array));
  }

  bool end_object() {
    const auto first = close();
    const auto first_key = keys_.end() - (values_.end() - first);
    Json object = object_with_room(values_.end() - first);
    auto key = first_key;
    for (auto value = first; value != values_.end(); ++value, ++key)
      append_member(object, std::move(*key), std::move(*value));
    keys_.erase(first_key, keys_.end());
    values_.erase(first, values_.end());
    return add(std::move(object));
  }

  template <class Error>
  static bool parse_error(size_t /*position*/, const std::string& /*token*/, const Error& error) {
    throw error;  // NOLINT(misc-throw-by-value-catch-by-reference)
  }

  Json result() && { return std::move(values_.front()); }

 private:
  /// The library's own exceptions can only be made through its internals.
  struct TooDeep : Json::exception {
    TooDeep() : exception(0, "[json.exception.depth] it is nested too deeply") {}
  };

  bool add(Json value) {
    values_.push_back(std::move(value));
    return true;
  }

  bool open() {
    if (starts_.size() == most_levels_) throw TooDeep();
    starts_.push_back(std::ssize(values_));
    return true;
  }

  /// Returns the first of the container's values.
  std::vector<Json>::iterator close() {
    const ptrdiff_t start = starts_.back();
    starts_.pop_back();
    return values_.begin() + start;
  }

  size_t most_levels_;
  std::vector<Json> values_;  ///< Of every open container, the outermost first
  std::vector<std::string> keys_;
  std::vector<ptrdiff_t> starts_;
};

}  // namespace

Json parse_json(std::string_view text, size_t most_levels) {
  JsonBuilder builder(most_levels);
  Json::sax_parse(text, &builder);
  return std::move(builder).result();
}

Json parse_json_or_null(std::string_view text) {
  // The parser takes a zero byte for the end of its input.
  if (text.find('\0') != std::string_view::npos) return nullptr;
  try {
    return parse_json(text);
  } catch (const Json::exception&) {
    return nullptr;
  }
}

// No file's name holds a zero byte, so one can mark those that are escaped.

std::string escape_file_name(const std::string& name) {
  return simdjson::validate_utf8(name) ? name : '\0' + encode_base64(name);
}

std::string unescape_file_name(std::string_view escaped) {
  return escaped.starts_with('\0') ? decode_base64(escaped.substr(1)) : std::string(escaped);
}

}  // namespace shadekiln
