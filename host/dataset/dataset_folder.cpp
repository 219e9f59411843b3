#include "host/dataset/dataset_folder.h"

#include <algorithm>

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

Json describe(const Job& job, const Device& device) {
  return {
      {"format", "shadekiln"},
      {"format_version", kDatasetFormatVersion},
      {"layout", "folder"},
      {"build", {{"version", SHADEKILN_VERSION}, {"compiler", __VERSION__}}},
      {"device", device.is_gpu() ? "cuda" : "cpu"},
      {"job", job.resolved()},
      {"inputs", job.inputs()},
      {"conventions",
       {{"world", "right-handed, +y up"},
        {"camera", "OpenCV: x right, y down, z forward"},
        {"pixels", "row 0 is the top; the centre of pixel (0, 0) is (0.5, 0.5)"},
        {"rgb", "sRGB, straight alpha"},
        {"radiance", "linear, the mean over the pixel's samples"},
        {"depth",
         "along the camera's z axis; 0 where nothing is hit; as png16, multiply by the frame's "
         "scales.depth"},
        {"normal",
         "world space, on the camera's side; 0 where nothing is hit; as png or png16, (n + 1) / 2 "
         "and black where nothing is hit"},
        {"instance", "the object's id; 0 where nothing is hit"},
        {"shadow",
         "the share of direct light that does not reach the surface; as png or png16, white is 1"},
        {"thickness",
         "how far the first light with one direction travels inside the object; as png16, multiply "
         "by the frame's scales.thickness"},
        {"mask", "0 where nothing is hit; elsewhere 255 as png and 1 as npy"}}},
  };
}

/// Every name that a dataset takes must be free, or the program could later write over a user's
/// file.
void check_names_are_free(const fs::path& folder, const Job& job) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const bool listing =
        (name.starts_with("manifest") || name.starts_with("skipped")) && name.ends_with(".jsonl");
    const bool output = std::ranges::count(job.outputs(), name, &OutputSpec::name) > 0;
    if (listing || (output && !(entry.is_directory() && fs::is_empty(entry)))) {
      throw InputError("{} is in the way, and is not part of a dataset; choose another folder",
                       entry.path().string());
    }
  }
}

/// The order of a map's keys does not matter.
nlohmann::json unordered(const Json& json) { return nlohmann::json::parse(to_text(json)); }

void check_same_job(const fs::path& file, const Json& wanted, bool allow_device_change) {
  const Json found = Json::parse(read_file(file), nullptr, false);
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
}

}  // namespace

OutputFile claim_folder(const fs::path& folder, const Job& job, const Device& device,
                        const DatasetOptions& options) {
  const fs::path file = folder / "dataset.json";
  Json description = describe(job, device);
  for (const fs::path& companion : options.companions) {
    // A texture that the job replaces may be missing.
    if (!fs::is_regular_file(companion)) continue;
    description["inputs"]["companions"][companion.filename().string()].push_back(
        fmt::format("{:016x}", hash_bytes(read_file(companion))));
  }
  try {
    fs::create_directories(folder);
    const auto is_started = [&] { return fs::exists(file) && !fs::is_empty(file); };
    if (!is_started()) check_names_are_free(folder, job);
    OutputFile lock(file, OutputFile::Mode::kAppend);
    if (!lock.try_lock()) throw InputError("another process is writing to {}", folder.string());
    if (is_started()) check_same_job(file, description, options.allow_device_change);
    else lock.write(to_text(description, 2) + "\n");
    for (const OutputSpec& output : job.outputs()) fs::create_directory(folder / output.name());
    return lock;
  } catch (const std::system_error& error) {
    throw InputError("cannot write to {}: {}", folder.string(), error.code().message());
  }
}

}  // namespace shadekiln
