#include "host/assets/formats/mtl.h"

#include "host/assets/formats/asset_file.h"
#include "host/assets/formats/mesh_file.h"
#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

/// Up to three numbers. Those that are left out are `omitted`, or else repeat the first.
Vec3d read_numbers(LineReader& lines, std::string_view what, std::optional<double> omitted = {}) {
  const double first = lines.next_number(what);
  Vec3d values(first, Vec2d(omitted.value_or(first)));
  for (int i = 1; i < 3 && parse_number(lines.peek_word()); ++i)
    values[i] = lines.next_number(what);
  return values;
}

std::optional<TextureSpec> read_map(LineReader& lines, const AssetFile& asset,
                                    const std::filesystem::path& file) {
  TextureSpec texture;
  Vec2d scale(1);
  Vec2d offset(0);
  // The last word is the file's name, whatever it starts with.
  while (lines.peek_word().starts_with('-') && lines.peek_word() != lines.rest_of_line()) {
    const std::string option = lowercase(lines.word());
    if (option == "-s") scale = read_numbers(lines, "the texture's scale", 1);
    else if (option == "-o") offset = read_numbers(lines, "the texture's offset", 0);
    else if (option == "-mm" || option == "-t") read_numbers(lines, option);
    else lines.word();
  }
  // A # starts a comment, unless it is part of a name that exists.
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(asset.find(file, std::string(lines.rest_of_line())),
                                        ignored))
    lines.drop_comment();
  if (lines.rest_of_line().empty()) return std::nullopt;
  texture.file = {asset.find(file, std::string(lines.rest_of_line())), lines.location()};
  texture.place(scale, offset);
  return texture;
}

void read_statement(const std::string& keyword, LineReader& lines, const AssetFile& asset,
                    const std::filesystem::path& file, MaterialSpec& material) {
  static const std::map<std::string_view, std::string_view> parameter_of{
      {"kd", "albedo"}, {"ke", "emission"}, {"pr", "roughness"}, {"pm", "metallic"}};
  const bool is_map = keyword.starts_with("map_");
  const auto parameter = parameter_of.find(std::string_view(keyword).substr(is_map ? 4 : 0));
  if (keyword == "norm") {
    if (const auto texture = read_map(lines, asset, file))
      material[kNormalMap.name].texture = texture;
  } else if (keyword == "ns") {
    // `Pr` overrides it.
    const double exponent = positive(lines.next_number("Ns"));
    material.values.try_emplace("roughness",
                                ParameterValue{Vec3d(roughness_of_exponent(exponent)), {}});
  } else if (parameter != parameter_of.end() && is_map) {
    // A map replaces its constant, which exporters set to anything from 0 to 1.
    if (const auto texture = read_map(lines, asset, file))
      material[parameter->second].texture = texture;
  } else if (parameter != parameter_of.end() && lines.peek_word() != "spectral") {
    if (lines.peek_word() == "xyz") lines.word();
    const double high = keyword == "ke" ? kEmission.high : 1;
    material[parameter->second].constant = glm::clamp(read_numbers(lines, keyword), 0.0, high);
  }
}

}  // namespace

MaterialLibrary read_mtl(const AssetFile& asset, const std::filesystem::path& file) {
  asset.check(file);
  const std::string text = read_file(file);
  MaterialLibrary library;
  MaterialSpec* material = nullptr;
  for (LineReader lines(file, text); lines.next_line();) {
    const std::string keyword = lowercase(lines.word());
    if (keyword == "newmtl") {
      lines.drop_comment();
      material = &(library[std::string(lines.rest_of_line())] = {});
    } else if (material != nullptr) {
      read_statement(keyword, lines, asset, file, *material);
    }
  }
  return library;
}

}  // namespace shadekiln
