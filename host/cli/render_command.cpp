#include <chrono>
#include <csignal>

#include "host/cli/commands.h"
#include "host/cli/progress_bar.h"
#include "host/dataset/dataset_renderer.h"
#include "host/dataset/encode_output.h"
#include "host/job/load_job.h"

namespace shadekiln {
namespace {

struct RenderArguments {
  std::string input;
  std::string output;
  JobOverrides overrides;
  std::string device = "auto";
  std::string shard = "0/1";
  DatasetOptions dataset;
  AssetLimits limits;
  size_t batch = 0;
  size_t max_memory = 0;
  bool dry_run = false;
  bool json = false;
  bool profile = false;
};

std::atomic<bool> stop_requested = false;

/// The first Ctrl-C or SIGTERM asks for a clean stop, and a second one ends the program at once.
void on_stop_signal(int number) {
  // A scheduler sends SIGTERM to every process, and a wrapper passes its own copy on.
  constexpr time_t kEchoSeconds = 2;
  static std::atomic<time_t> first_at = 0;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  time_t none = 0;
  stop_requested = true;
  if (first_at.compare_exchange_strong(none, now.tv_sec + 1)) return;
  if (number == SIGTERM && now.tv_sec < first_at + kEchoSeconds) return;
  (void)std::signal(number, SIG_DFL);
  (void)std::raise(number);
}

void stop_cleanly_on_signals() {
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

Json dry_run(const RenderArguments& arguments, const Job& job, uint64_t frames, Device& device) {
  Renderer(device, job, {.limits = arguments.limits}).load_first_scene();
  double bytes = 0;
  for (const OutputSpec& output : job.outputs()) {
    if (arguments.dataset.layout != "none" && output.has_file)
      bytes += estimated_bytes(output, job.variant(0).scene.image.size);
  }
  bytes *= static_cast<double>(frames);
  for (const auto& [path, reason] : job.files().left_out()) say("warning: {}\n", reason);
  tell(arguments.json,
       fmt::format("{} frames ({}{} variants x {} views), about {:.1f} MB\n", frames,
                   frames < job.frame_count() ? "this shard's part of " : "", job.variant_count(),
                   job.view_count(), bytes / 1e6));
  return {{"rendered", 0}, {"skipped_assets", 0}, {"estimated_bytes", std::round(bytes)}};
}

RenderReport render(const RenderArguments& arguments, const Job& job, const Shard& shard,
                    std::span<Device* const> devices, Profile* profile) {
  stop_cleanly_on_signals();
  ProgressBar bar(Selection::of(job, shard).frame_count);
  const RenderOptions options{
      .batch = arguments.batch,
      .progress = [&](uint64_t done) { bar.update(done); },
      .warn = [&](const std::string& warning) { bar.say("warning: " + warning); },
      .limits = arguments.limits,
      .stop = &stop_requested,
      .profile = profile};
  if (arguments.dataset.layout == "none") {
    NullSink sink;
    return RendererGroup(devices, job, options).run(sink, shard);
  }
  DatasetOptions dataset = arguments.dataset;
  dataset.shard = shard;
  return write_dataset(arguments.output, job, devices, dataset, options);
}

ExitStatus run(const RenderArguments& arguments) {
  // A reader of our messages that goes away must not end the job.
  (void)std::signal(SIGPIPE, SIG_IGN);
  const auto start = std::chrono::steady_clock::now();
  const auto seconds = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  Names formats = names_in(kLayoutNames);
  formats.emplace_back("none");
  index_of_name("format", arguments.dataset.layout, formats);
  index_of_name("PNG encoder", arguments.dataset.png, {"auto", "kernels", "host"});
  const Shard shard = Shard::parse(arguments.shard);
  const bool writes = arguments.dataset.layout != "none" && !arguments.dry_run;
  if (writes && arguments.output.empty())
    throw InputError("say where the dataset goes with -o FOLDER");
  Job job = load_job(arguments.input, arguments.overrides, {.output = arguments.output});
  if (arguments.dataset.layout != "none") Layout::named(arguments.dataset.layout)->adapt(job);
  const uint64_t frames = Selection::of(job, shard).frame_count;
  const double job_seconds = seconds();
  std::vector<std::unique_ptr<Device>> opened;
  std::vector<Device*> devices;
  std::string device_ids;
  for (const std::string& request : list_devices(arguments.device)) {
    Device& device = *opened.emplace_back(open_and_announce(request));
    if (arguments.max_memory != 0) device.set_memory_limit(arguments.max_memory << 20U);
    device_ids += devices.empty() ? device.id() : fmt::format(",{}", device.gpu_index());
    devices.push_back(&device);
  }
  const double device_seconds = seconds() - job_seconds;

  Json summary{{"frames", frames}};
  if (arguments.dry_run) {
    summary.update(dry_run(arguments, job, frames, *devices.front()));
  } else {
    Profile profile(static_cast<int>(usable_resources().cores), seconds);
    const RenderReport report =
        render(arguments, job, shard, devices, arguments.profile ? &profile : nullptr);
    if (arguments.profile) {
      Json& times = summary["profile"] = profile.summary();
      times.update({{"job_seconds", job_seconds}, {"device_seconds", device_seconds}});
      say("Checking the job took {:.2f} s, and starting the device {:.2f} s.\n{}", job_seconds,
          device_seconds, profile_as_text(times));
    }
    summary.update({{"frames", report.frames},
                    {"rendered", report.rendered},
                    {"skipped_assets", report.skipped_assets},
                    {"gone_assets", report.gone_assets},
                    {"kept_frames", report.kept_frames}});
    say("Rendered {} of {} frames in {:.2f} s{}\n", report.rendered, report.frames, seconds(),
        writes ? "; the dataset is in " + arguments.output : "");
    if (report.skipped_assets > 0) say("Assets skipped: {}\n", report.skipped_assets);
    if (report.gone_assets > 0)
      say("Assets that are gone: {}; their {} frames are kept\n", report.gone_assets,
          report.kept_frames);
  }
  summary.update({{"seconds", seconds()}, {"device", device_ids}});
  if (arguments.json) fmt::print("{}\n", to_text(summary));
  return summary["skipped_assets"] == 0 ? kSuccess : kSkippedAssets;
}

}  // namespace

void add_render_command(CLI::App& app, ExitStatus& status) {
  const auto arguments = std::make_shared<RenderArguments>();
  JobOverrides& overrides = arguments->overrides;
  CLI::App& command =
      *app.add_subcommand("render", "Render a job file, a mesh or a folder of meshes");
  command
      .add_option("input", arguments->input, "A job (.yaml, .json), a mesh or a folder of meshes")
      ->required();
  command.add_option("-o,--output", arguments->output,
                     "The dataset's folder; the same command again resumes it");
  command.add_option("--views", overrides.views, "The number of views")->type_name("N");
  command.add_option("--size", overrides.size, "The images' width and height")->type_name("N");
  command.add_option("--model", overrides.model, "The shading model of every object, or `all`")
      ->type_name("NAME");
  command
      .add_option("--set", overrides.assignments,
                  "Override a key of the job, as in render.samples=16; may repeat")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_device_option(command, arguments->device, "; or several GPUs, as in cuda:0,1 or cuda:all");
  command
      .add_option(
          "--format", arguments->dataset.layout,
          "folder, webdataset, nerf, nerfstudio, colmap, diligent, coco, or none to write nothing")
      ->capture_default_str();
  command.add_option("--shard", arguments->shard, "This process's share of the job, with I from 0")
      ->type_name("I/N");
  add_asset_options(command, arguments->limits);
  command.add_option("--batch", arguments->batch, "Frames per launch; never changes the result")
      ->check(CLI::Range(1, 1 << 30));
  command
      .add_option("--max-memory", arguments->max_memory, "The most device memory to use, in MiB")
      ->check(CLI::Range(1, 1 << 30));
  command.add_flag(
      "--update", arguments->dataset.update,
      "Render again the frames whose inputs have changed or moved, and drop the old ones");
  command.add_flag(
      "--allow-build-change", arguments->dataset.allow_build_change,
      "Add to a dataset of another look; with --update, keep what cannot be made again");
  command.add_flag("--allow-device-change", arguments->dataset.allow_device_change,
                   "Resume on the CPU what a GPU began, or the reverse");
  command
      .add_option("--png", arguments->dataset.png,
                  "What encodes PNG files: kernels, host, or auto for the kernels on a GPU")
      ->capture_default_str();
  command.add_flag("--profile", arguments->profile,
                   "Print where the time went, and what limits the job");
  command.add_flag("--dry-run", arguments->dry_run,
                   "Check the job; print its frame count and estimated size");
  command.add_flag("--json", arguments->json, "End stdout with a summary in JSON");
  command.callback([arguments, &status] { status = run(*arguments); });
}

}  // namespace shadekiln
