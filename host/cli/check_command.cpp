#include "host/cli/commands.h"
#include "host/dataset/check_dataset.h"

namespace shadekiln {
namespace {

struct CheckArguments {
  std::string folder;
  bool json = false;
};

ExitStatus run(const CheckArguments& arguments) {
  DatasetReader dataset(arguments.folder);
  const DatasetVerdict verdict = check_dataset(dataset);
  const bool sound = verdict.problem_count == 0;
  FILE* for_people = arguments.json ? stderr : stdout;
  for (const std::string& problem : verdict.problems) fmt::print(for_people, "{}\n", problem);
  if (!sound) fmt::print(for_people, "Problems: {}\n", verdict.problem_count);
  else if (verdict.expected_frames)
    fmt::print(for_people, "{} frames: complete and sound\n", verdict.frames);
  else
    fmt::print(
        for_people,
        "{} frames: sound. Its job's size is not recorded; running the job again records it.\n",
        verdict.frames);
  if (verdict.skipped_assets > 0)
    fmt::print(for_people, "Assets skipped: {}\n", verdict.skipped_assets);
  if (arguments.json) {
    fmt::print("{}\n", to_text({{"ok", sound},
                                {"frames", verdict.frames},
                                {"expected_frames",
                                 verdict.expected_frames ? Json(*verdict.expected_frames) : Json()},
                                {"skipped_assets", verdict.skipped_assets},
                                {"problem_count", verdict.problem_count},
                                {"problems", verdict.problems}}));
  }
  return sound ? kSuccess : kFailure;
}

}  // namespace

void add_check_command(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<CheckArguments>();
  CLI::App& command = *app.add_subcommand("check", "Check that a dataset is complete and sound");
  command.add_option("dataset", arguments->folder, "A dataset's folder")->required();
  command.add_flag("--json", arguments->json, "Print the result as JSON");
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace shadekiln
