#include "host/cli/commands.h"
#include "host/dataset/check_dataset.h"
#include "host/dataset/survey.h"

namespace shadekiln {
namespace {

struct CheckArguments {
  std::string folder;
  bool repair = false;
  bool json = false;
};

std::string as_report(const DatasetVerdict& verdict, bool repaired) {
  std::string text;
  for (const std::string& problem : verdict.problems) text += problem + "\n";
  for (const std::string& warning : verdict.warnings) text += "warning: " + warning + "\n";
  for (const auto& [kind, keys] : verdict.keys) {
    for (const std::string& key : keys) text += fmt::format("{}: {}\n", kind, key);
  }
  if (verdict.skipped_assets > 0)
    text += fmt::format("Assets skipped: {}\n", verdict.skipped_assets);
  if (!verdict.gone_inputs.empty())
    text += fmt::format("Inputs that are gone, and could not be compared: {}{}\n",
                        verdict.gone_inputs.size(), as_lines(verdict.gone_inputs));
  if (verdict.problems.empty()) {
    return text + fmt::format("{} frames: {}{}\n", verdict.frames,
                              verdict.expected_frames
                                  ? "complete and sound"
                                  : "sound; the job's size is not recorded until it is run again",
                              verdict.warnings.empty() ? "" : ", with warnings");
  }
  text += fmt::format("Problems: {}\n", verdict.problems.size());
  if (repaired) text += fmt::format("Frames unlisted: {}\n", verdict.unlisted);
  const bool needs_repair = !repaired && !verdict.keys.at("damaged").empty();
  if (verdict.problems.size() == verdict.keys.at("not_finite").size()) return text;
  return text + fmt::format("To mend it, {}run the job again{}\n",
                            needs_repair ? "pass --repair, and then " : "",
                            verdict.keys.at("stale").empty() ? "" : " with --update");
}

DatasetVerdict check(const std::string& folder) {
  DatasetReader dataset(folder);
  return check_dataset(dataset);
}

ExitStatus run(const CheckArguments& arguments) {
  const DatasetVerdict verdict =
      arguments.repair ? repair_dataset(arguments.folder) : check(arguments.folder);
  tell(arguments.json, as_report(verdict, arguments.repair));
  if (arguments.json) {
    Json summary{
        {"ok", verdict.problems.empty()},
        {"frames", verdict.frames},
        {"expected_frames", verdict.expected_frames ? Json(*verdict.expected_frames) : Json()},
        {"skipped_assets", verdict.skipped_assets},
        {"gone_assets", verdict.gone_inputs.size()},
        {"kept_frames", verdict.kept_frames},
        {"problem_count", verdict.problem_count},
        {"problems", verdict.problems},
        {"warnings", verdict.warnings}};
    for (const auto& [kind, keys] : verdict.keys) summary[kind] = keys;
    if (arguments.repair) summary["unlisted"] = verdict.unlisted;
    fmt::print("{}\n", to_text(summary));
  }
  return verdict.problems.empty() ? kSuccess : kFailure;
}

}  // namespace

void add_check_command(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<CheckArguments>();
  CLI::App& command = *app.add_subcommand("check", "Check that a dataset is complete and sound");
  command.add_option("dataset", arguments->folder, "A dataset's folder")->required();
  command.add_flag("--repair", arguments->repair,
                   "Unlist every damaged frame, so that the job's next run makes it again");
  command.add_flag("--json", arguments->json, "Print the result as JSON");
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace shadekiln
