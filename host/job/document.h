// A job file as a tree that remembers where each value was written.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/error.h"
#include "host/base/json.h"

namespace shadekiln {

struct Distribution;

struct Node {
  enum class Kind : uint8_t {
    kScalar,
    kList,
    kMap,
    kSweep,  ///< An `each`, with its values as children.
  };

  Kind kind = Kind::kScalar;
  std::string text;  ///< A scalar's; empty where no value was written.
  bool quoted = false;
  std::vector<Node> children;
  std::string key;                                   ///< Its key in the map that holds it.
  size_t axis = 0;                                   ///< A sweep's
  std::shared_ptr<const Distribution> distribution;  ///< Set if its value is drawn.
  std::string pattern;  ///< The one that found it, if it is a file's name

  std::shared_ptr<const std::string> source;  ///< A file's name, or a command-line option.
  int line = 0;                               ///< 0 where the source has no lines.
  std::string path;                           ///< Such as objects.0.material.roughness

  [[nodiscard]] const Node* find(std::string_view child_key) const;
  /// "FILE:LINE: PATH"
  [[nodiscard]] std::string location() const;
  [[nodiscard]] InputError error(std::string_view message) const;
  /// A value that stands for this node, as its sweep's values do.
  [[nodiscard]] Node stand_in(const Json& value) const;
};

/// Parses YAML, and so JSON. `source` names it in errors.
Node parse_document(const std::string& text, const std::string& source);
Node read_document(const std::filesystem::path& file);
/// For a tree that the program made, whose values have no line to report.
Node document_from_json(const Json& value, const std::string& source);

/// The values that an `{each: [...]}` lists, or else the node itself.
std::vector<Node*> alternatives_of(Node& node);

/// Applies "a.b.0.c=YAML", to every value of a sweep on the way. Maps on the way are created; a
/// list's next index appends to it.
void assign(Node& root, std::string_view assignment, std::string_view option = "--set");

Json to_json(const Node& node);

}  // namespace shadekiln
