#include "host/cli/commands.h"
#include "host/tools/reference_page.h"

namespace shadekiln {
namespace {

struct ModelsArguments {
  std::string name;
  bool json = false;
  bool markdown = false;
};

void run(const ModelsArguments& arguments) {
  const bool one = !arguments.name.empty();
  const std::span<const ModelEntry> models =
      one ? std::span(&find_model(arguments.name), 1) : std::span(all_models());
  if (arguments.json) {
    Json list = Json::array();
    for (const ModelEntry& model : models) list.push_back(model_as_json(model));
    fmt::print("{}\n", to_text(list, 2));
    return;
  }
  if (arguments.markdown) {
    fmt::print(
        "# Model reference\n\nWritten by `scripts/update-docs` from the models' headers. "
        "[models.md](models.md) explains the notation.\n");
  }
  for (const ModelEntry& model : models) {
    if (arguments.markdown) fmt::print("\n{}", model_as_markdown(model));
    else if (one) fmt::print("{}", model_as_text(model));
    else fmt::print("{:<19}{}\n", model.info.name, model.info.summary);
  }
}

}  // namespace

void add_models_command(CLI::App& app) {
  const auto arguments = std::make_shared<ModelsArguments>();
  CLI::App& command = *app.add_subcommand("models", "List the shading models, or describe one");
  command.add_option("name", arguments->name, "A model's name");
  CLI::Option* json = command.add_flag("--json", arguments->json, "Print a list in JSON");
  command.add_flag("--markdown", arguments->markdown, "Print the reference page")->excludes(json);
  command.callback([arguments] { run(*arguments); });
}

}  // namespace shadekiln
