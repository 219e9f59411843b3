#include <tbb/parallel_for.h>

#include "host/analysis/verify_output.h"
#include "host/cli/commands.h"

namespace shadekiln {
namespace {

struct VerifyArguments {
  std::vector<std::string> models;
  std::string device = "auto";
  bool json = false;
  bool verbose = false;
};

ExitStatus run(const VerifyArguments& arguments) {
  std::vector<const ModelEntry*> models;
  for (const std::string_view name :
       arguments.models.empty() ? model_names()
                                : Names(arguments.models.begin(), arguments.models.end())) {
    models.push_back(&find_model(name));
  }
  const std::unique_ptr<Device> device = open_and_announce(arguments.device);
  const std::unique_ptr<Device> cpu = open_cpu();
  Device* gpu = device->is_gpu() ? device.get() : nullptr;

  std::vector<ModelVerdict> verdicts(models.size());
  std::vector<Json> entries(models.size());
  tbb::parallel_for(size_t{0}, models.size(), [&](size_t i) {
    verdicts[i] = verify_functions(*models[i], *cpu, gpu);
    if (gpu != nullptr) verdicts[i].images = compare_images(*models[i], *cpu, *gpu);
    if (!arguments.json) return;
    entries[i] = verdict_as_json(verdicts[i]);
    entries[i]["albedo"] = albedo_curves(*models[i], *device);
  });

  FILE* for_people = arguments.json ? stderr : stdout;
  for (const ModelVerdict& verdict : verdicts) {
    fmt::print(for_people, "{}",
               verdict_as_text(verdict, arguments.verbose || !arguments.models.empty()));
  }
  const auto passed = static_cast<size_t>(std::ranges::count_if(verdicts, &ModelVerdict::passed));
  fmt::print(for_people, "{} of {} models passed. {}\n", passed, verdicts.size(),
             gpu != nullptr ? fmt::format("Checked on the CPU and on {}.", gpu->name())
                            : "The GPU was not checked.");
  if (arguments.json) {
    const Json result{{"passed", passed == verdicts.size()},
                      {"gpu_checked", gpu != nullptr},
                      {"device", device->id()},
                      {"device_name", device->name()},
                      {"tolerance", {{"ulps", kToleranceUlps}, {"input_ulps", kInputUlps}}},
                      {"models", entries},
                      {"ggx_study", ggx_study(*device)}};
    fmt::print("{}\n", to_text(result));
  }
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
