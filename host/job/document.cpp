#include "host/job/document.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <sstream>
#include <unordered_set>

#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr size_t kMaxFileBytes = size_t{8} << 20U;
// Aliases can make a small file describe a huge or endless tree.
constexpr size_t kMaxNodes = 500'000;
constexpr size_t kMaxExpandedBytes = size_t{64} << 20U;
constexpr int kMaxDepth = 32;

std::string child_path(const std::string& parent, std::string_view name) {
  return parent.empty() ? std::string(name) : fmt::format("{}.{}", parent, name);
}

/// yaml-cpp names none of these, and some cannot be seen. It may stumble a line or two later.
std::string pasting_mistake(std::string_view text, int error_line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kBadStarts{
      {{"\t", "is indented with a tab; use spaces"},
       {"```", "is a Markdown fence; delete it"},
       {"//", "is a comment, which must start with #"}}};
  const bool is_json = trim(text).starts_with('{');
  std::istringstream lines{std::string(text)};
  int number = 0;
  for (std::string whole; std::getline(lines, whole) && ++number <= error_line;) {
    if (number < error_line - 2) continue;
    std::string_view line = whole;
    if (line.find("\u00a0") != std::string_view::npos)
      return fmt::format(". Line {} has a no-break space; use a plain one", number);
    line.remove_prefix(std::min(line.find_first_not_of(is_json ? " \t" : " "), line.size()));
    for (const auto& [start, mistake] : kBadStarts) {
      if (line.starts_with(start)) return fmt::format(". Line {} {}", number, mistake);
    }
  }
  return "";
}

class YamlConverter {
 public:
  YamlConverter(const std::string& source, bool has_lines)
      : source_(std::make_shared<const std::string>(source)), has_lines_(has_lines) {}

  Node parse(const std::string& written, const std::string& path) {
    // YAML allows a lone carriage return as a line break, and yaml-cpp does not.
    std::string text = written;
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    try {
      std::vector<YAML::Node> documents = YAML::LoadAll(text);
      std::erase_if(documents, [](const YAML::Node& document) { return document.IsNull(); });
      if (documents.size() > 1) {
        throw located(documents[1].Mark(), "").error("a second YAML document starts here");
      }
      return convert(documents.empty() ? YAML::Node() : documents[0], path, 0);
    } catch (const YAML::Exception& error) {
      throw located(error.mark, "")
          .error("not valid YAML: " + error.msg + pasting_mistake(text, error.mark.line + 1));
    }
  }

 private:
  [[nodiscard]] Node located(const YAML::Mark& mark, const std::string& path) const {
    Node node;
    node.source = source_;
    node.line = has_lines_ ? mark.line + 1 : 0;
    node.path = path;
    return node;
  }

  Node convert(const YAML::Node& yaml, const std::string& path, int depth) {
    Node node = located(yaml.Mark(), path);
    bytes_ += path.size() + yaml.Scalar().size();
    if (++nodes_ > kMaxNodes || bytes_ > kMaxExpandedBytes || depth > kMaxDepth) {
      throw located(yaml.Mark(), "")
          .error(fmt::format("with its aliases expanded, the job passes the limit of {} values, {} "
                             "MiB or {} levels",
                             kMaxNodes, kMaxExpandedBytes >> 20U, kMaxDepth));
    }
    if (yaml.IsSequence()) {
      node.kind = Node::Kind::kList;
      node.children.reserve(yaml.size());
      for (const YAML::Node& item : yaml) {
        node.children.push_back(
            convert(item, child_path(path, std::to_string(node.children.size())), depth + 1));
      }
    } else if (yaml.IsMap()) {
      node.kind = Node::Kind::kMap;
      convert_entries(yaml, node, depth);
    } else {
      node.text = yaml.Scalar();
      node.quoted = yaml.Tag() == "!";
    }
    return node;
  }

  void convert_entries(const YAML::Node& yaml, Node& map, int depth) {
    std::unordered_set<std::string> keys;
    std::vector<Node> merged;
    for (const auto& entry : yaml) {
      const std::string key = entry.first.Scalar();
      if (key == "<<") {
        const YAML::Node sources = entry.second;
        if (!sources.IsSequence()) merged.push_back(convert(sources, map.path, depth + 1));
        else
          for (const YAML::Node& item : sources)
            merged.push_back(convert(item, map.path, depth + 1));
        continue;
      }
      Node& child =
          map.children.emplace_back(convert(entry.second, child_path(map.path, key), depth + 1));
      child.key = key;
      child.line = located(entry.first.Mark(), "").line;
      if (!keys.insert(key).second) throw child.error("this key is given twice");
    }
    for (Node& other : merged) {
      if (other.kind != Node::Kind::kMap) throw other.error("<< needs a map to merge");
      for (Node& child : other.children) {
        if (keys.insert(child.key).second) map.children.push_back(std::move(child));
      }
    }
  }

  std::shared_ptr<const std::string> source_;
  bool has_lines_;
  size_t nodes_ = 0;
  size_t bytes_ = 0;
};

Json scalar_to_json(const Node& node) {
  if (node.quoted) return node.text;
  if (const auto whole = parse_integer(node.text)) return *whole;
  if (const auto number = parse_number(node.text); number && std::isfinite(*number)) return *number;
  const std::string word = lowercase(node.text);
  if (word == "true" || word == "false") return word == "true";
  return node.text;
}

/// The child that one part of an assignment's path names.
Node& child_to_assign(Node& parent, const std::string& name, const Node& assignment) {
  if (parent.kind == Node::Kind::kList) {
    const auto size = static_cast<int64_t>(parent.children.size());
    const int64_t index = parse_integer(name).value_or(-1);
    if (index < 0 || index > size) {
      throw assignment.error(fmt::format("{} is a list of {}, so '{}' is not an index into it",
                                         parent.path, size, name));
    }
    if (index < size) return parent.children[index];
  } else if (parent.kind == Node::Kind::kMap) {
    const auto found = std::ranges::find(parent.children, name, &Node::key);
    if (found != parent.children.end()) return *found;
  } else if (parent.text.empty()) {
    parent.kind = name == "0" ? Node::Kind::kList : Node::Kind::kMap;
  } else {
    throw assignment.error(
        fmt::format("{} is a single value, so it has no '{}'", parent.path, name));
  }
  Node& child = parent.children.emplace_back(assignment.stand_in(""));
  child.key = parent.kind == Node::Kind::kMap ? name : "";
  child.path = child_path(parent.path, name);
  return child;
}

void assign_below(Node& parent, std::string_view path, const Node& value) {
  const std::string name(path.substr(0, path.find('.')));
  const bool names_the_sweep = name == "each" || name == "axis";
  for (Node* alternative : names_the_sweep ? std::vector{&parent} : alternatives_of(parent)) {
    Node& child = child_to_assign(*alternative, name, value);
    if (name.size() < path.size()) {
      assign_below(child, path.substr(name.size() + 1), value);
    } else {
      const std::string key = child.key;
      child = value;
      child.key = key;
    }
  }
}

}  // namespace

std::vector<Node*> alternatives_of(Node& node) {
  const auto each = std::ranges::find(node.children, "each", &Node::key);
  if (each == node.children.end() || each->kind != Node::Kind::kList) return {&node};
  std::vector<Node*> values;
  for (Node& value : each->children) values.push_back(&value);
  return values;
}

const Node* Node::find(std::string_view child_key) const {
  if (kind != Kind::kMap) return nullptr;
  const auto found = std::ranges::find(children, child_key, &Node::key);
  return found == children.end() ? nullptr : &*found;
}

std::string Node::location() const {
  return *source + (line > 0 ? fmt::format(":{}", line) : "") + (path.empty() ? "" : ": " + path);
}

InputError Node::error(std::string_view message) const {
  return InputError("{}: {}", location(), message);
}

Node Node::stand_in(const Json& value) const {
  Node node;
  node.source = source;
  node.line = line;
  node.path = path;
  if (value.is_primitive()) {
    node.quoted = value.is_string();
    node.text = node.quoted ? value.get<std::string>() : to_text(value);
    return node;
  }
  node.kind = value.is_object() ? Kind::kMap : Kind::kList;
  Node place = node;
  for (const auto& item : value.items()) {
    place.path = child_path(path, item.key());
    node.children.push_back(place.stand_in(item.value()));
    if (value.is_object()) node.children.back().key = item.key();
  }
  return node;
}

Node parse_document(const std::string& text, const std::string& source) {
  return YamlConverter(source, true).parse(text, "");
}

Node read_document(const std::filesystem::path& file) {
  return parse_document(read_file(file, kMaxFileBytes), file.string());
}

Node document_from_json(const Json& value, const std::string& source) {
  Node place;
  place.source = std::make_shared<const std::string>(source);
  return place.stand_in(value);
}

void assign(Node& root, std::string_view assignment, std::string_view option) {
  const size_t equals = assignment.find('=');
  const std::string path(trim(assignment.substr(0, equals)));
  if (equals == std::string_view::npos || path.empty() ||
      std::ranges::count(path, '.') > kMaxDepth) {
    throw InputError("{} {}: expected KEY=VALUE", option, excerpt(assignment));
  }
  const Node value =
      YamlConverter(std::string(option), false)
          .parse(std::string(assignment.substr(equals + 1)), child_path(root.path, path));
  assign_below(root, path, value);
}

Json to_json(const Node& node) {
  if (node.kind == Node::Kind::kScalar) return scalar_to_json(node);
  Json json =
      node.kind == Node::Kind::kMap ? object_with_room(node.children.size()) : Json::array();
  for (const Node& child : node.children) {
    if (node.kind == Node::Kind::kMap) append_member(json, child.key, to_json(child));
    else json.push_back(to_json(child));
  }
  return json;
}

}  // namespace shadekiln
