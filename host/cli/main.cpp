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

std::unique_ptr<Device> open_and_announce(const std::string& request) {
  OpenedDevice opened = open_device(request);
  fmt::print(stderr, "Device: {} ({}){}\n", opened.device->id(), opened.device->name(),
             opened.why_not_gpu.empty() ? "" : "; " + opened.why_not_gpu);
  return std::move(opened.device);
}

namespace {

ExitStatus run(int argc, char** argv) {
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
