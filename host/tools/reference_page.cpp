#include "host/tools/reference_page.h"

#include <fmt/ranges.h>

#include "host/job/media_presets.h"

namespace shadekiln {
namespace {

constexpr std::array kKindNames{"color", "number", "direction", "space", "flag", "table", "choice"};

/// With the keys that choose a preset.
std::vector<Parameter> documented_parameters(const ModelEntry& model) {
  std::vector<Parameter> parameters(model.parameters.begin(), model.parameters.end());
  if (model.info.subsurface == Subsurface::kNone) return parameters;
  parameters.push_back({.name = "preset",
                        .kind = ParameterKind::kChoice,
                        .meaning = "a measured medium; parameters given beside it win",
                        .choices = {"none", "skin1, skin2, marble, whole_milk"}});
  if (!model.find_slot(kMmPerUnit.name)) parameters.push_back(kMmPerUnit);
  return parameters;
}

bool has_range(const Parameter& parameter) { return parameter.kind <= ParameterKind::kDirection; }

Json default_value(const Parameter& parameter) {
  switch (parameter.kind) {
    case ParameterKind::kNumber: return parameter.fallback[0];
    case ParameterKind::kSpace: return "tangent";
    case ParameterKind::kFlag: return false;
    case ParameterKind::kTable: return "none";
    case ParameterKind::kChoice: return parameter.choices[0];
    default: return parameter.fallback;
  }
}

std::string default_text(const Parameter& parameter) {
  const Json value = default_value(parameter);
  if (value.is_string()) return value.get<std::string>();
  if (value.is_boolean()) return to_text(value);
  const auto [x, y, z] = parameter.fallback;
  if (x == y && y == z && parameter.kind != ParameterKind::kDirection) return fmt::format("{}", x);
  return fmt::format("[{}, {}, {}]", x, y, z);
}

std::string range_text(const Parameter& parameter) {
  if (parameter.kind == ParameterKind::kSpace) return "tangent, world";
  if (parameter.kind == ParameterKind::kFlag) return "true, false";
  if (parameter.kind == ParameterKind::kTable) return "none, baked, a file";
  if (parameter.kind == ParameterKind::kChoice)
    return fmt::format("{}", fmt::join(parameter.choices, ", "));
  return fmt::format("{:g} to {:g}", parameter.low, parameter.high);
}

Names claimed_laws(const ModelEntry& model) {
  Names laws{"non-negative"};
  if (model.info.laws.reciprocal) laws.emplace_back("reciprocal");
  if (model.info.laws.conserves_energy) laws.emplace_back("conserves energy");
  if (model.has_distribution) laws.emplace_back("normalised D");
  return laws;
}

}  // namespace

Json model_as_json(const ModelEntry& model) {
  Json parameters = Json::array();
  for (const Parameter& parameter : documented_parameters(model)) {
    Json& row =
        parameters.emplace_back(Json{{"name", parameter.name},
                                     {"type", kKindNames[static_cast<size_t>(parameter.kind)]},
                                     {"default", default_value(parameter)},
                                     {"meaning", parameter.meaning}});
    if (has_range(parameter)) row["range"] = {parameter.low, parameter.high};
  }
  return {{"name", model.info.name},       {"summary", model.info.summary},
          {"formula", model.info.formula}, {"citation", model.info.citation},
          {"laws", claimed_laws(model)},   {"parameters", parameters}};
}

std::string model_as_markdown(const ModelEntry& model) {
  const ModelInfo& info = model.info;
  std::string text = fmt::format(
      "## {}\n\n{}\n\nS = {}\n\nOrigin: {}. Claims: {}.\n\n"
      "| Parameter | Default | Range | Meaning |\n| --- | --- | --- | --- |\n",
      info.name, info.summary, info.formula, info.citation, fmt::join(claimed_laws(model), ", "));
  for (const Parameter& parameter : documented_parameters(model)) {
    text += fmt::format("| `{}` | {} | {} | {} |\n", parameter.name, default_text(parameter),
                        range_text(parameter), parameter.meaning);
  }
  return text;
}

std::string model_as_text(const ModelEntry& model) {
  const ModelInfo& info = model.info;
  std::string text =
      fmt::format("{}: {}\n  S = {}\n  Origin: {}\n  Claims: {}\n\n", info.name, info.summary,
                  info.formula, info.citation, fmt::join(claimed_laws(model), ", "));
  for (const Parameter& parameter : documented_parameters(model)) {
    text += fmt::format("  {:<16}{}\n  {:<16}default {}; range {}\n", parameter.name,
                        parameter.meaning, "", default_text(parameter), range_text(parameter));
  }
  return text;
}

}  // namespace shadekiln
