#include "host/job/output_spec.h"

#include "host/base/text.h"

namespace shadekiln {
namespace {

OutputSpec read_output(Output output, const Value& value) {
  OutputSpec spec{output, {}};
  Names file_types;
  for (LineReader words("", spec.info().file_types);
       file_types.empty() || !words.peek_word().empty();)
    file_types.push_back(words.word_on_any_line());

  if (value.is_map()) value.allow_keys({"type", "scale"});
  const Value type = value.is_map() ? value.at("type") : value;
  (void)type.choice("file type", file_types);
  spec.type = static_cast<FileType>(type.choice("file type", names_in(kFileTypeNames)));
  if (const auto scale = value.is_map() ? value.find("scale") : std::nullopt) {
    if (spec.info().quantity != Quantity::kLength || spec.type != FileType::kPng16)
      throw scale->error("only depth and thickness as png16 take a scale");
    spec.scale = scale->number(kPositive);
  }
  return spec;
}

}  // namespace

std::vector<OutputSpec> read_outputs(const Value& outputs) {
  Names names;
  for (const OutputInfo& info : kOutputs) names.push_back(info.name);
  outputs.allow_keys(names, "output");
  std::vector<OutputSpec> specs;
  for (size_t i = 0; i < names.size(); ++i) {
    if (const auto value = outputs.find(names[i]))
      specs.push_back(read_output(static_cast<Output>(i), *value));
  }
  if (specs.empty()) throw outputs.error("there is no output");
  return specs;
}

}  // namespace shadekiln
