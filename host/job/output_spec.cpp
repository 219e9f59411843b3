#include "host/job/output_spec.h"

#include <algorithm>

namespace shadekiln {
namespace {

Names file_types_of(Output output) {
  switch (output) {
    case Output::kRgb: return {"png", "png16", "jpg"};
    case Output::kRadiance: return {"npy", "exr", "hdr"};
    case Output::kThickness:
    case Output::kDepth: return {"npy", "exr", "png16"};
    case Output::kNormal: return {"npy", "exr", "png", "png16"};
    case Output::kInstance: return {"npy", "png16"};
    case Output::kShadow: return {"png", "png16", "npy", "exr"};
    case Output::kMask: return {"png", "npy"};
  }
  return {};
}

OutputSpec read_output(Output output, const Value& value) {
  if (value.is_map()) value.allow_keys({"type", "scale"});
  const Value type = value.is_map() ? value.at("type") : value;
  (void)type.choice("file type", file_types_of(output));
  OutputSpec spec{
      output, static_cast<FileType>(type.choice("file type", names_in(kFileTypeNames))), {}};
  if (const auto scale = value.is_map() ? value.find("scale") : std::nullopt) {
    if ((output != Output::kDepth && output != Output::kThickness) || spec.type != FileType::kPng16)
      throw scale->error("only depth and thickness as png16 take a scale");
    spec.scale = scale->number(kPositive);
  }
  return spec;
}

}  // namespace

std::vector<OutputSpec> read_outputs(const Value& outputs) {
  outputs.allow_keys(names_in(kOutputNames), "output");
  std::vector<OutputSpec> specs;
  for (size_t i = 0; i < kOutputNames.size(); ++i) {
    if (const auto value = outputs.find(kOutputNames[i]))
      specs.push_back(read_output(static_cast<Output>(i), *value));
  }
  if (specs.empty()) throw outputs.error("there is no output");
  return specs;
}

}  // namespace shadekiln
