#include "host/base/files.h"
#include "host/cli/commands.h"
#include "host/tools/dataset_difference.h"

namespace shadekiln {
namespace {

struct DiffArguments {
  std::filesystem::path a;
  std::filesystem::path b;
  std::filesystem::path heat_map;
  double max_error = HUGE_VAL;
  bool json = false;
};

DatasetDifference compare(const std::filesystem::path& a, const std::filesystem::path& b) {
  if (is_directory(a) || is_directory(b)) {
    DatasetReader first(a);
    DatasetReader second(b);
    return DatasetDifference::between(first, second);
  }
  DatasetDifference result;
  result.outputs["image"].add(
      b.filename(), ImageDifference::between(FloatImage::decode(a, read_file(a, INT_MAX)),
                                             FloatImage::decode(b, read_file(b, INT_MAX))));
  return result;
}

ExitStatus run(const DiffArguments& arguments) {
  if (exists(arguments.heat_map))
    throw InputError("{} exists; choose another name", arguments.heat_map.string());
  const DatasetDifference difference = compare(arguments.a, arguments.b);
  Json outputs = Json::object();
  const ImageDifference none;
  const ImageDifference* worst = &none;
  double max_error = 0;
  for (const auto& [name, totals] : difference.outputs) {
    const Json& row = outputs[name] = totals.as_json();
    const auto number = [&](const char* key) {
      return row[key].is_null() ? HUGE_VAL : row[key].get<double>();
    };
    tell(arguments.json,
         fmt::format(
             "{}: {} of {} differ; max error {:.6g}, mean error {:.6g}, RMSE {:.6g}, PSNR {:.2f} "
             "dB, SSIM {:.6f}{}\n",
             name, totals.differing, totals.images, number("max_error"), number("mean_error"),
             number("rmse"), number("psnr"), number("ssim"),
             totals.differing > 0 && totals.images > 1 ? "; worst in " + totals.worst_key : ""));
    max_error = max(max_error, totals.worst.max_error);
    if (!totals.worst.errors.empty() &&
        totals.worst.max_error / totals.worst.range >= worst->max_error / worst->range)
      worst = &totals.worst;
  }
  if (difference.only_in_one > 0)
    tell(arguments.json,
         fmt::format("Frames or files that only one of them has: {}\n", difference.only_in_one));
  if (!arguments.heat_map.empty()) write_file(arguments.heat_map, worst->heat_map());
  if (arguments.json)
    fmt::print("{}\n", to_text({{"max_error", max_error},
                                {"only_in_one", difference.only_in_one},
                                {"outputs", outputs}}));
  return difference.only_in_one == 0 && max_error <= arguments.max_error ? kSuccess : kFailure;
}

}  // namespace

void add_diff_command(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<DiffArguments>();
  CLI::App& command = *app.add_subcommand("diff", "Compare two images or two datasets");
  command.add_option("a", arguments->a, "An image or a dataset's folder")->required();
  command.add_option("b", arguments->b, "Another")->required();
  command
      .add_option("-o,--output", arguments->heat_map,
                  "Gets a heat map of the image that differs most")
      ->type_name("NEW.png");
  command
      .add_option("--max-error", arguments->max_error, "Exit with 1 if any value differs by more")
      ->check(CLI::NonNegativeNumber);
  command.add_flag("--json", arguments->json, "Print the figures as JSON");
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace shadekiln
