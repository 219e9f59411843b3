#include "host/dataset/dataset_folder.h"

#include <algorithm>

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kLockName = ".lock";

Json describe(const Job& job, const Device& device, const DatasetOptions& options) {
  Json conventions{{"world", "right-handed, +y up"},
                   {"camera", "OpenCV: x right, y down, z forward"},
                   {"pixels", "row 0 is the top; the centre of pixel (0, 0) is (0.5, 0.5)"},
                   {"labels",
                    "every output but rgb and radiance is taken at the pixel's centre, and is 0 "
                    "where nothing is hit"}};
  for (const OutputSpec& output : job.outputs())
    conventions[std::string(output.name())] = output.info().meaning;
  Json inputs = job.inputs();
  for (const fs::path& companion : options.companions) {
    // A texture that the job replaces may be missing.
    if (fs::is_regular_file(companion))
      inputs["companions"][companion.filename().string()].push_back(
          checksum_of(read_file(companion)));
  }
  return {{"format", "shadekiln"},
          {"format_version", kDatasetFormatVersion},
          {"layout", options.layout},
          {"frames", job.frame_count()},
          {"build", {{"version", SHADEKILN_VERSION}, {"compiler", __VERSION__}}},
          {"device", device.is_gpu() ? "cuda" : "cpu"},
          {"job", job.resolved()},
          {"inputs", inputs},
          {"conventions", conventions}};
}

/// Every name that a dataset takes must be free, or the program could later write over a user's
/// file.
void check_names_are_free(const fs::path& folder, const Job& job, const std::string& layout) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const bool listing =
        (name.starts_with("manifest") || name.starts_with("skipped")) && name.ends_with(".jsonl");
    const bool frames =
        layout == "folder"       ? std::ranges::count(job.outputs(), name, &OutputSpec::name) > 0
        : layout == "webdataset" ? name.starts_with("frames") && name.ends_with(".tar")
                                 : entry.is_directory() || name.starts_with("transforms") ||
                                       name.starts_with("annotations");
    if (listing || (job.sheet() && name == "sheet.png") ||
        (frames && !name.starts_with('.') && !(entry.is_directory() && fs::is_empty(entry))))
      throw InputError("{} is in the way, and is not part of a dataset; choose another folder",
                       entry.path().string());
  }
}

/// The order of a map's keys does not matter.
nlohmann::json unordered(const Json& json) { return nlohmann::json::parse(to_text(json)); }

/// Returns what the file holds.
Json check_same_job(const fs::path& file, const Json& wanted, bool allow_device_change) {
  Json found = Json::parse(read_file(file), nullptr, false);
  const auto field = [&](const char* key) {
    return found.is_object() ? found.value(key, Json()) : Json();
  };
  if (field("format") != "shadekiln") {
    throw InputError("{} is in the way, and is not a Shadekiln dataset's; choose another folder",
                     file.string());
  }
  for (const char* part : {"format_version", "layout", "job", "inputs"}) {
    const nlohmann::json changes =
        nlohmann::json::diff(unordered(field(part)), unordered(wanted[part]));
    if (!changes.empty()) {
      throw InputError("{} holds a different job: it differs in {}{}; choose another folder",
                       file.parent_path().string(), part, changes[0]["path"].get<std::string>());
    }
  }
  if (field("device") != wanted["device"] && !allow_device_change) {
    throw InputError(
        "{} was rendered on {}, and {} gives slightly different bytes; pass --allow-device-change "
        "to go on",
        file.parent_path().string(), to_text(field("device")), to_text(wanted["device"]));
  }
  return found;
}

}  // namespace

OutputFile lock_dataset(const fs::path& folder) {
  OutputFile lock(folder / kLockName, OutputFile::Mode::kAppend);
  lock.lock();
  return lock;
}

OutputFile claim_folder(const fs::path& folder, const Job& job, const Device& device,
                        const DatasetOptions& options) {
  const fs::path file = folder / "dataset.json";
  const Json wanted = describe(job, device, options);
  const auto check = [&] {
    if (fs::exists(file) && !fs::is_empty(file))
      return check_same_job(file, wanted, options.allow_device_change);
    check_names_are_free(folder, job, options.layout);
    return Json(wanted);
  };
  try {
    fs::create_directories(folder);
    try {
      check();
    } catch (const InputError&) {
      // What is in the way may be another shard's, which began a moment ago. Otherwise not even a
      // lock is left in a folder that is refused.
      if (!fs::exists(folder / kLockName)) throw;
    }
    OutputFile lock = lock_dataset(folder);
    Json description = check();
    description["frames"] = wanted["frames"];
    replace_file(file, to_text(description, 2) + "\n");
    return lock;
  } catch (const std::system_error& error) {
    throw InputError("cannot write to {}: {}", folder.string(), error.code().message());
  }
}

}  // namespace shadekiln
