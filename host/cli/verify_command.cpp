#include "host/cli/commands.h"
#include "host/verify/verify_models.h"

namespace shadekiln {
namespace {

struct VerifyArguments {
  std::vector<std::string> models;
  std::string device = "auto";
  bool json = false;
  bool verbose = false;
};

ExitStatus run(const VerifyArguments& arguments) {
  const std::vector<const ModelEntry*> models = models_named(arguments.models);
  const std::unique_ptr<Device> device = open_and_announce(arguments.device);
  const auto [verdicts, json] = verify_models(models, *device, arguments.json);

  for (const ModelVerdict& verdict : verdicts) {
    tell(arguments.json, verdict_as_text(verdict, arguments.verbose || !arguments.models.empty()));
  }
  const auto passed = static_cast<size_t>(std::ranges::count_if(verdicts, &ModelVerdict::passed));
  tell(arguments.json,
       fmt::format("{} of {} models passed. {}\n", passed, verdicts.size(),
                   device->is_gpu() ? fmt::format("Checked on the CPU and on {}.", device->name())
                                    : "The GPU was not checked."));
  if (arguments.json) fmt::print("{}\n", to_text(json));
  return passed == verdicts.size() ? kSuccess : kFailure;
}

}  // namespace

void add_verify_command(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<VerifyArguments>();
  CLI::App& command = *app.add_subcommand("verify", "Check the models' accuracy and physical laws");
  command
      .add_option("--model", arguments->models,
                  "Check only this model, and print every figure; may repeat")
      ->type_name("NAME");
  add_device_option(command, arguments->device);
  command.add_flag("--json", arguments->json, "Print the results as JSON on stdout");
  command.add_flag("--verbose", arguments->verbose, "Print every figure of every model");
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace shadekiln
