// The program's subcommands. Each adds its options, and a callback that sets the exit status.
#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "host/assets/worker/asset_worker.h"
#include "host/base/messages.h"
#include "host/device/device.h"

namespace shadekiln {

enum ExitStatus : uint8_t { kSuccess = 0, kFailure = 1, kBadInput = 2, kSkippedAssets = 3 };

void add_render_command(CLI::App& app, ExitStatus& status);
void add_models_command(CLI::App& app);
void add_eval_command(CLI::App& app);
void add_verify_command(CLI::App& app, ExitStatus& status);
void add_inspect_command(CLI::App& app);
void add_check_command(CLI::App& app, ExitStatus& status);
void add_diff_command(CLI::App& app, ExitStatus& status);
void add_gallery_command(CLI::App& app);

void add_asset_options(CLI::App& command, AssetLimits& limits);

void add_device_option(CLI::App& command, std::string& request, const std::string& more_help = "");
/// Prints a result for people: to stdout, unless that is to hold JSON.
void tell(bool stdout_has_json, const std::string& text);

/// Opens the device, and says on stderr which it is.
std::unique_ptr<Device> open_and_announce(const std::string& request);

}  // namespace shadekiln
