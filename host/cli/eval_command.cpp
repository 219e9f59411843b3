#include <fmt/ranges.h>

#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/base/text.h"
#include "host/cli/commands.h"
#include "host/models/model_runner.h"
#include "host/tools/model_rows.h"
#include "host/tools/model_setup.h"

namespace shadekiln {
namespace {

struct EvalArguments {
  std::string model;
  std::vector<std::string> parameters;
  std::vector<std::string> light;
  std::vector<std::string> view;
  std::string directions;
  std::string output;
  std::string device = "auto";
  std::string precision = "f64";
};

Vec3d as_direction(const Vec3d& v, std::string_view what) {
  refuse_fault(fault_of(v, RowKind::kDirection), what);
  return v;
}

Vectors evaluate(Device& device, const ModelSetup& setup, Precision precision,
                 const Vectors& lights, const Vectors& views) {
  const auto rows = [](const char* name, const Vectors& vectors) {
    return NamedRows{name, {vectors.data(), Precision::kF64, vectors.size(), 3, 1}, true};
  };
  const std::vector<char> bytes = run_on_rows(device, setup, precision, RowKind::kDirection,
                                              rows("the light", lights), rows("the view", views))
                                      .values.download(*device.make_queue());
  Vectors results(lights.size());
  with_scalar(precision, [&]<class T>(T /*scalar*/) {
    const auto* values = reinterpret_cast<const T*>(bytes.data());
    for (size_t i = 0; i < 3 * results.size(); ++i)
      results[i / 3][static_cast<int>(i % 3)] = static_cast<double>(values[i]);
  });
  return results;
}

Vec3d parse_direction(const std::vector<std::string>& words, std::string_view option) {
  std::string text = fmt::format("{}", fmt::join(words, " "));
  std::ranges::replace(text, ',', ' ');
  LineReader reader("", text);
  Vec3d v;
  bool valid = true;
  for (int axis = 0; axis < 3; ++axis) {
    const std::optional<double> number = parse_number(reader.word_on_any_line());
    valid = valid && number.has_value();
    v[axis] = number.value_or(0);
  }
  if (!valid || !reader.word().empty()) {
    throw InputError("{} needs three numbers, as in 0,0,1, but has '{}'", option,
                     excerpt(fmt::format("{}", fmt::join(words, " "))));
  }
  return as_direction(v, option);
}

void read_directions(const std::string& file, Vectors& lights, Vectors& views) {
  const NpyArray array = read_npy(file);
  if (array.shape.size() != 2 || array.shape[1] != 6) {
    throw InputError("{} has shape ({}); it needs (N, 6): light x, y, z and view x, y, z", file,
                     fmt::join(array.shape, ", "));
  }
  for (size_t row = 0; row < array.shape[0]; ++row) {
    const double* v = &array.values[6 * row];
    try {
      lights.push_back(as_direction({v[0], v[1], v[2]}, "the light"));
      views.push_back(as_direction({v[3], v[4], v[5]}, "the view"));
    } catch (const InputError& error) {
      throw InputError("{}: row {}: {}", file, row, error.what());
    }
  }
}

/// An earlier result may be replaced. Any other file is the user's, or a dataset's: those hold no
/// f64.
void write_results(const std::string& file, const Vectors& results) {
  const std::string bytes =
      encode_npy("<f8", {results.size(), 3},
                 {reinterpret_cast<const char*>(results.data()), results.size() * sizeof(Vec3d)});
  try {
    if (std::filesystem::is_regular_file(file) && !std::filesystem::is_empty(file) &&
        !is_our_npy(read_file(file), "<f8")) {
      throw InputError("{} exists, and is not an earlier result of eval; choose another name",
                       file);
    }
    write_file(file, bytes);
  } catch (const std::system_error& error) {
    throw InputError("cannot write {}: {}", file, error.code().message());
  }
}

void run(const EvalArguments& arguments) {
  const auto precision = static_cast<Precision>(
      index_of_name("precision", arguments.precision, names_in(kPrecisionNames)));
  find_model(arguments.model);
  Vectors lights;
  Vectors views;
  if (!arguments.directions.empty()) {
    read_directions(arguments.directions, lights, views);
  } else if (!arguments.light.empty()) {
    lights.push_back(parse_direction(arguments.light, "--light"));
    views.push_back(parse_direction(arguments.view, "--view"));
  } else {
    throw InputError("give --light and --view, or --directions and -o");
  }

  const std::unique_ptr<Device> device = open_and_announce(arguments.device);
  AssetCache assets(*device, {});
  const ModelSetup setup = set_up_model(arguments.model, arguments.parameters, assets);
  const Vectors results = evaluate(*device, setup, precision, lights, views);
  if (arguments.directions.empty())
    fmt::print("{} {} {}\n", results[0].x, results[0].y, results[0].z);
  else write_results(arguments.output, results);
}

}  // namespace

void add_eval_command(CLI::App& app) {
  const auto arguments = std::make_shared<EvalArguments>();
  CLI::App& command = *app.add_subcommand(
      "eval", "Evaluate a model: radiance per unit of irradiance, cosine included");
  command.add_option("model", arguments->model, "A model's name")->required();
  command
      .add_option("--param", arguments->parameters,
                  "A parameter, as in roughness=0.4 or albedo=[0.8,0.5,0.3]; may repeat")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  CLI::Option* light =
      command.add_option("--light", arguments->light, "Towards the light; z is the normal")
          ->type_name("X,Y,Z");
  CLI::Option* view =
      command.add_option("--view", arguments->view, "Towards the viewer")->type_name("X,Y,Z");
  CLI::Option* directions =
      command.add_option("--directions", arguments->directions, "An N x 6 array of light and view")
          ->type_name("IN.npy");
  CLI::Option* output = command.add_option("-o,--output", arguments->output, "Gets N x 3 float64")
                            ->type_name("OUT.npy");
  light->needs(view)->excludes(directions);
  view->needs(light);
  directions->needs(output);
  output->needs(directions);
  add_device_option(command, arguments->device);
  command.add_option("--precision", arguments->precision, "f64, f32 or f16")->capture_default_str();
  command.callback([arguments] { run(*arguments); });
}

}  // namespace shadekiln
