#include "host/assets/formats/ply_format.h"

#include <cmath>
#include <map>

namespace shadekiln {

std::optional<size_t> PlyElement::find(const Names& names) const {
  for (size_t i = 0; i < properties.size(); ++i) {
    if (std::ranges::count(names, properties[i].name) > 0) return i;
  }
  return std::nullopt;
}

PlyFile::PlyFile(const std::filesystem::path& file, std::string_view bytes)
    : name_(file.string()), size_(bytes.size()), lines_(file, bytes) {
  if (lowercase(lines_.word_on_any_line()) != "ply")
    throw lines_.error("a PLY file starts with 'ply'");
  for (;;) {
    if (!lines_.next_line())
      throw lines_.error("the header has no end_header; is the file cut short?");
    const std::string_view keyword = lines_.word();
    if (keyword == "end_header") break;
    read_header_line(keyword);
  }
  binary_ = lines_.rest_of_file();
}

void PlyFile::read_header_line(std::string_view keyword) {
  if (keyword == "format") {
    const Names formats{"ascii", "binary_little_endian", "binary_big_endian"};
    const std::string_view format = lines_.word();
    if (std::ranges::count(formats, format) == 0)
      throw lines_.error(unknown_name("format", format, formats));
    ascii_ = format == formats[0];
    big_endian_ = format == formats[2];
  } else if (keyword == "element") {
    const std::string name(lines_.word());
    const int64_t count = parse_integer(lines_.word()).value_or(-1);
    if (count < 0) throw lines_.error("expected the element's name and count");
    elements_.push_back({name, static_cast<uint64_t>(count), {}});
  } else if (keyword == "property") {
    if (elements_.empty()) throw lines_.error("a property comes before any element");
    PlyProperty property{};
    if (lines_.peek_word() == "list") {
      lines_.word();
      property.count_type = read_type(lines_.word());
    }
    property.type = read_type(lines_.word());
    property.name = lines_.word();
    elements_.back().properties.push_back(property);
  } else if (keyword == "comment" && lowercase(lines_.word()) == "texturefile") {
    texture_files_.emplace_back(lines_.rest_of_line());
  }
}

BinaryType PlyFile::read_type(std::string_view name) {
  static const std::map<std::string_view, BinaryType> types{
      {"char", {'i', 1}},   {"int8", {'i', 1}},   {"uchar", {'u', 1}},  {"uint8", {'u', 1}},
      {"short", {'i', 2}},  {"int16", {'i', 2}},  {"ushort", {'u', 2}}, {"uint16", {'u', 2}},
      {"int", {'i', 4}},    {"int32", {'i', 4}},  {"uint", {'u', 4}},   {"uint32", {'u', 4}},
      {"int64", {'i', 8}},  {"uint64", {'u', 8}}, {"float", {'f', 4}},  {"float32", {'f', 4}},
      {"double", {'f', 8}}, {"float64", {'f', 8}}};
  const auto found = types.find(name);
  if (found == types.end())
    throw lines_.error(fmt::format("'{}' is not a PLY type", excerpt(name)));
  return found->second;
}

std::optional<double> PlyFile::read_value(BinaryType type) {
  if (ascii_) {
    const std::string_view word = lines_.word_on_any_line();
    const std::optional<double> value = parse_number(word);
    if (!value && !word.empty()) throw error(fmt::format("'{}' is not a number", excerpt(word)));
    return value;
  }
  if (binary_.size() < static_cast<size_t>(type.size)) return std::nullopt;
  const double value = type.read(binary_.data(), big_endian_);
  binary_.remove_prefix(type.size);
  return value;
}

void PlyFile::read_row(const PlyElement& element, uint64_t index,
                       std::vector<std::vector<double>>& row) {
  const auto next = [&](BinaryType type) {
    const std::optional<double> value = read_value(type);
    if (!value) {
      throw error(fmt::format("the file is cut short at {} {} of {}", excerpt(element.name),
                              index + 1, element.count));
    }
    return *value;
  };
  row.resize(element.properties.size());
  for (size_t i = 0; i < row.size(); ++i) {
    const PlyProperty& property = element.properties[i];
    const double count = property.count_type ? next(*property.count_type) : 1;
    if (!(count >= 0 && count < 0x1p53 && count == std::floor(count))) {
      throw error(fmt::format("a list cannot have {} values", count));
    }
    row[i].clear();
    for (auto left = static_cast<uint64_t>(count); left > 0; --left)
      row[i].push_back(next(property.type));
  }
}

InputError PlyFile::error(std::string_view message) const {
  if (ascii_) return lines_.error(message);
  return InputError("{}: byte {}: {}", name_, size_ - binary_.size(), message);
}

}  // namespace shadekiln
