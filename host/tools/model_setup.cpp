#include "host/tools/model_setup.h"

#include "host/scene/material_builder.h"

namespace shadekiln {

ModelSetup set_up_model(std::string_view name, const std::vector<std::string>& assignments,
                        AssetCache& assets) {
  const ModelEntry& model = find_model(name);
  Node document = document_from_json(Json::object(), "--param");
  for (const std::string& assignment : assignments) assign(document, assignment, "--param");
  const Value material(document);
  material.allow_keys(model.parameter_names(), "parameter");
  InputFiles files("");
  const MaterialSpec spec = read_material(material, model, files);

  ModelSetup setup{&model, model.default_arguments(), nullptr};
  const ParameterValue* table = nullptr;
  for (size_t slot = 0; slot < model.parameters.size(); ++slot) {
    const Parameter& parameter = model.parameters[slot];
    if (!spec.values.contains(parameter.name)) continue;
    const ParameterValue& value = *spec.find(parameter.name);
    if (parameter.kind == ParameterKind::kTable) table = &value;
    else if (value.texture)
      throw material.at(parameter.name).error("a texture needs a surface; give numbers here");
    setup.arguments.slots[slot] = value.constant;
  }
  if (table != nullptr) setup.table = load_table(*table, model, setup.arguments, assets);
  if (setup.table) setup.arguments.table = *setup.table;
  return setup;
}

}  // namespace shadekiln
