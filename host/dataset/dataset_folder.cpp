#include "host/dataset/dataset_folder.h"

#include <algorithm>

#include "host/dataset/layout.h"
#include "host/dataset/transaction.h"
#include "host/render/look.h"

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
  // Keys and indices follow the order of the sweeps.
  Json sweeps = Json::array();
  for (const Axis& axis : job.axes()) {
    for (const Node* sweep : axis.sweeps) sweeps.push_back(sweep->path);
  }
  // No key here may be "frames": instant-ngp reads every JSON file of a folder for those.
  return {{"format", "shadekiln"},
          {"format_version", kDatasetFormatVersion},
          {"layout", options.layout},
          {"frame_count", job.frame_count()},
          {"look", kLook},
          {"build", {{"version", SHADEKILN_VERSION}, {"compiler", __VERSION__}}},
          {"device", device.is_gpu() ? "cuda" : "cpu"},
          {"job", job.resolved()},
          {"inputs", {{"folder", job.source()}, {"sweeps", sweeps}}},
          {"conventions", conventions}};
}

/// Every name that a dataset takes must be free, or the program could later write over a user's
/// file.
void check_names_are_free(const fs::path& folder, const Job& job, const Json& description) {
  const std::string layout = description["layout"];
  const std::vector<std::string> indexes = Layout::named(layout)->index_names(description);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    const bool listing =
        name.ends_with(".jsonl") && (name.starts_with("manifest") || name.starts_with("skipped") ||
                                     name.starts_with("fingerprints") || name == kRecordName);
    const bool frames =
        layout == "folder"       ? std::ranges::count(job.outputs(), name, &OutputSpec::name) > 0
        : layout == "webdataset" ? name.starts_with("frames") && name.ends_with(".tar")
                                 : entry.is_directory() || std::ranges::count(indexes, name) > 0;
    const bool is_taken = listing || name == kDescriptionName || name == kUpdateFolder ||
                          (job.sheet() && name == "sheet.png") ||
                          (frames && !name.starts_with('.'));
    if (!is_taken || fs::is_empty(entry)) continue;
    // Only a dataset has a lock, so this one has lost its description.
    if (fs::exists(folder / kLockName) && fs::exists(folder / kDescriptionName))
      DatasetRecord::read(folder);
    throw InputError("{} is in the way, and is not part of a dataset; choose another folder",
                     entry.path().string());
  }
}

/// The order of a map's keys does not matter.
nlohmann::json unordered(const Json& json) { return nlohmann::json::parse(to_text(json)); }

/// What must stay as it is. A job may gain `variants`.
nlohmann::json identity_of(const Json& description) {
  nlohmann::json identity{
      {"layout", unordered(description.at("layout"))},
      {"job", unordered(description.at("job"))},
      {"inputs", {{"sweeps", unordered(description.at("inputs").at("sweeps"))}}}};
  identity["job"].erase("variants");
  return identity;
}

void check_same_job(const fs::path& folder, const Json& found, const Json& wanted,
                    bool allow_device_change) {
  nlohmann::json identity = identity_of(wanted);
  // Look 1 had no choice of estimator, so there the default command's is part of the look.
  if (found.value("look", 1) == 1 &&
      !identity_of(found).contains("/job/render/estimator"_json_pointer) &&
      identity.contains("/job/render"_json_pointer))
    identity["job"]["render"].erase("estimator");
  const nlohmann::json changes = nlohmann::json::diff(identity_of(found), identity);
  if (!changes.empty())
    throw different_job(folder, changes[0]["path"].get<std::string>().substr(1));
  if (variants_in(wanted) < variants_in(found))
    throw different_job(folder, "job/variants, which can only be raised");
  if (found.value("device", Json()) != wanted["device"] && !allow_device_change) {
    throw InputError(
        "{} was rendered on {}, and {} gives slightly different bytes; pass --allow-device-change "
        "to go on",
        folder.string(), to_text(found.value("device", "")), to_text(wanted["device"]));
  }
}

}  // namespace

InputError different_job(const fs::path& folder, const std::string& part) {
  return InputError("{} holds a different job: it differs in {}; choose another folder",
                    folder.string(), part);
}

OutputFile lock_dataset(const fs::path& folder) {
  OutputFile lock(folder / kLockName, OutputFile::Mode::kAppend);
  lock.lock();
  Transaction::recover(folder);
  Transaction::recover(folder / kUpdateFolder);
  return lock;
}

Claim claim_folder(const fs::path& folder, const Job& job, const Device& device,
                   const DatasetOptions& options) {
  const Json wanted = describe(job, device, options);
  const auto check = [&] {
    std::optional<DatasetRecord> found = DatasetRecord::find(folder);
    if (found) check_same_job(folder, found->description, wanted, options.allow_device_change);
    else check_names_are_free(folder, job, wanted);
    return found;
  };
  fs::create_directories(folder);
  try {
    // Not even a lock is left in a folder that is refused.
    if (!fs::exists(folder / kLockName)) check();
  } catch (const InputError&) {
    // What is in the way may be another shard's, which began a moment ago.
    if (!fs::exists(folder / kLockName)) throw;
  }
  OutputFile lock = lock_dataset(folder);
  std::optional<DatasetRecord> found = check();
  return {std::move(lock), std::move(found).value_or(DatasetRecord{wanted})};
}

}  // namespace shadekiln
