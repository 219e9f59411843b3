#include <fcntl.h>
#include <malloc.h>

#include <csignal>

#include "host/base/error.h"
#include "host/cli/commands.h"

namespace shadekiln {

void add_device_option(CLI::App& command, std::string& request, const std::string& more_help) {
  command
      .add_option("--device", request,
                  "auto (a GPU if one is usable, else the CPU), cpu, cuda or cuda:N" + more_help)
      ->capture_default_str();
}

void add_asset_options(CLI::App& command, AssetLimits& limits) {
  command
      .add_option("--asset-seconds", limits.seconds,
                  "The most time that loading one asset may take")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  command
      .add_option("--asset-memory", limits.mebibytes, "The most memory that it may take, in MiB")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command.add_flag("--allow-outside-files", limits.allow_outside_files,
                   "Let an asset name files outside the folder that you named");
}

void tell(bool stdout_has_json, const std::string& text) {
  if (stdout_has_json) say("{}", text);
  else fmt::print("{}", text);
}

std::unique_ptr<Device> open_and_announce(const std::string& request) {
  OpenedDevice opened = open_device(request);
  say("Device: {} ({}){}\n", opened.device->id(), opened.device->name(),
      opened.why_not_gpu.empty() ? "" : "; " + opened.why_not_gpu);
  if (opened.needs_rebuild) say("warning: {}\n", kRebuildAdvice);
  return std::move(opened.device);
}

namespace {

/// The parser would only say that a subcommand is required.
void check_subcommand(const CLI::App& app, std::string_view name) {
  // The command that pip installs runs these itself.
  const std::map<std::string_view, std::string_view> in_python{
      {"report", "scripts/report"}, {"compare-bench", "scripts/compare-bench"}, {"ray", ""}};
  if (const auto found = in_python.find(name); found != in_python.end()) {
    throw InputError("`{}` is part of the Python package, which `pip install .` gives{}{}", name,
                     found->second.empty() ? "" : "; in a checkout, you can also run ",
                     found->second);
  }
  Names valid;
  for (const CLI::App* command : app.get_subcommands({})) valid.push_back(command->get_name());
  for (const auto& [command, script] : in_python) valid.push_back(command);
  if (!name.starts_with('-')) index_of_name("subcommand", name, valid);
}

/// Or a file that is opened later would take its number, and get our messages.
void fill_closed_streams() {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) (void)open("/dev/null", O_RDONLY);
  }
}

ExitStatus run(int argc, char** argv) {
  fill_closed_streams();
  CLI::App app("Shadekiln: a batch renderer and BRDF benchmarking suite.", "shadekiln");
  app.set_version_flag("--version", SHADEKILN_VERSION);
  app.require_subcommand(1);
  ExitStatus status = kSuccess;
  add_render_command(app, status);
  add_models_command(app);
  add_eval_command(app);
  add_verify_command(app, status);
  add_inspect_command(app);
  add_check_command(app, status);
  add_diff_command(app, status);
  add_gallery_command(app);
  if (argc > 1) check_subcommand(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? kSuccess : kBadInput;
  }
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write to stdout");
  return status;
}

}  // namespace
}  // namespace shadekiln

int main(int argc, char** argv) {
  // A file-size limit then fails a write like a full disk does, with a message.
  (void)std::signal(SIGXFSZ, SIG_IGN);
  // glibc merges its "fast bins" long after they were freed, which for a large job's millions of
  // small strings is a cache miss each.
  mallopt(M_MXFAST, 0);
  const auto report = [](const std::exception& error, shadekiln::ExitStatus status) {
    (void)std::fprintf(stderr, "error: %s\n", error.what());
    return status;
  };
  try {
    return shadekiln::run(argc, argv);
  } catch (const shadekiln::InputError& error) {
    return report(error, shadekiln::kBadInput);
  } catch (const std::exception& error) {
    return report(error, shadekiln::kFailure);
  }
}
