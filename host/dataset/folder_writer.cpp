#include "host/dataset/folder_writer.h"

#include <fmt/ranges.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <fstream>

#include "host/dataset/encode_output.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

constexpr const char* kManifest = "manifest.jsonl";
constexpr const char* kSkipped = "skipped.jsonl";

/// Also cuts off a last line that a stopped run left unfinished.
std::unordered_set<uint64_t> read_listed_keys(const fs::path& manifest) {
  std::unordered_set<uint64_t> keys;
  std::ifstream stream(manifest);
  size_t whole_bytes = 0;
  size_t number = 0;
  for (std::string line; std::getline(stream, line); whole_bytes += line.size() + 1) {
    if (stream.eof()) {
      fs::resize_file(manifest, whole_bytes);
      break;
    }
    ++number;
    const Json entry = Json::parse(line, nullptr, false);
    if (!entry.contains("key") || !entry["key"].is_string()) {
      throw InputError("{}:{}: this is not a frame's entry", manifest.string(), number);
    }
    keys.insert(hash_bytes(entry["key"].get<std::string>()));
  }
  return keys;
}

std::string file_name(const OutputSpec& output, const std::string& key) {
  return fmt::format("{}/{}.{}", output.name(), key, output.extension());
}

Json camera_as_json(const Camera& camera) {
  const Lens& lens = camera.lens;
  Json pose = Json::array();
  for (int row = 0; row < 3; ++row) {
    // Adding 0 turns -0 into 0.
    pose.push_back({camera.axes[0][row] + 0, camera.axes[1][row] + 0, camera.axes[2][row] + 0,
                    camera.position[row] + 0});
  }
  pose.push_back({0.0, 0.0, 0.0, 1.0});
  return {{"projection", lens.orthographic ? "orthographic" : "perspective"},
          {"K",
           {{lens.focal.x, lens.skew, lens.center.x},
            {0.0, lens.focal.y, lens.center.y},
            {0.0, 0.0, 1.0}}},
          {"camera_to_world", pose}};
}

}  // namespace

FolderWriter::FolderWriter(const fs::path& folder, const Job& job, const Device& device,
                           const DatasetOptions& options)
    : folder_(folder),
      job_(job),
      lock_(claim_folder(folder, job, device, options)),
      listed_(read_listed_keys(folder / kManifest)),
      manifest_(folder / kManifest, OutputFile::Mode::kAppend) {
  // Every asset gets another try, so this run's list replaces the last one's.
  fs::remove(folder / kSkipped);
}

std::function<bool(uint64_t)> FolderWriter::finished_views(const Variant& variant) {
  if (listed_.empty()) return {};
  return [this, prefix = job_.key_prefix(variant)](uint64_t view) {
    const std::string key = frame_key(prefix, view);
    return is_listed(key) && std::ranges::all_of(job_.outputs(), [&](const OutputSpec& output) {
             return fs::exists(folder_ / file_name(output, key));
           });
  };
}

std::string FolderWriter::write_frame(const Lane& lane, size_t index) const {
  const BatchFrame& frame = lane.batch().frames[index];
  const Variant& variant = lane.batch().scene_of(frame).variant;
  const Vec2i size = variant.scene.image.size;
  const std::string key = frame_key(job_.key_prefix(variant), frame.view);
  const bool listed = is_listed(key);
  Json entry{{"index", variant.index * job_.view_count() + frame.view},
             {"key", key},
             {"view", frame.view},
             {"width", size.x},
             {"height", size.y},
             {"files", Json::object()},
             {"camera", camera_as_json(frame.camera)},
             {"parameters", job_.parameters(variant)}};
  for (size_t i = 0; i < lane.outputs().size(); ++i) {
    const OutputSpec& output = lane.outputs()[i];
    const std::string name = file_name(output, key);
    // A listed frame is here because one of its files was deleted. The user may have edited the
    // others.
    if (listed && fs::exists(folder_ / name)) continue;
    const EncodedOutput encoded = encode_output(output, lane.image(i, index), size);
    const fs::path target = folder_ / (listed ? name + ".partial" : name);
    write_file(target, encoded.bytes);
    if (listed) fs::rename(target, folder_ / name);
    const std::string output_name(output.name());
    entry["files"][output_name] = name;
    if (encoded.scale) entry["scales"][output_name] = *encoded.scale;
    entry["xxh3"][output_name] = fmt::format("{:016x}", hash_bytes(encoded.bytes));
  }
  return listed ? "" : to_text(entry) + "\n";
}

std::function<void()> FolderWriter::store(const Lane& lane) {
  std::vector<std::string> lines(lane.batch().frames.size());
  tbb::parallel_for(size_t{0}, lines.size(),
                    [&](size_t index) { lines[index] = write_frame(lane, index); });
  return [this, text = fmt::format("{}", fmt::join(lines, ""))] { manifest_.write(text); };
}

void FolderWriter::skip(const BadAsset& asset) {
  const Json entry{{"asset", asset.file().string()}, {"reason", asset.what()}};
  write_file(folder_ / kSkipped, to_text(entry) + "\n", OutputFile::Mode::kAppend);
}

}  // namespace shadekiln
