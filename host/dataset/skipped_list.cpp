#include "host/dataset/skipped_list.h"

#include "host/base/files.h"

namespace shadekiln {
namespace {

std::string skipped_line(const SkippedAsset& asset) {
  Json runs = Json::array();
  for (const SkippedRun& run : asset.runs)
    runs.push_back({run.variant, run.repeat, run.index, run.first, run.end});
  return to_text({{"asset", asset.asset},
                  {"reason", asset.reason},
                  {"frames", asset.frames},
                  {"name", escape_file_name(asset.name)},
                  {"runs", runs}}) +
         "\n";
}

}  // namespace

std::map<std::string, SkippedAsset> read_skipped(const std::filesystem::path& folder) {
  std::map<std::string, SkippedAsset> assets;
  for (const ShardFiles& shard : ShardFiles::all_in(folder)) {
    read_json_lines(shard.skipped(), [&](const Json& line, uint64_t /*offset*/) {
      const SkippedAsset found{line.at("asset"), line.at("reason"),
                               unescape_file_name(line.value("name", ""))};
      SkippedAsset& asset = assets.try_emplace(found.asset, found).first->second;
      asset.frames += line.value("frames", uint64_t{0});
      for (const Json& run : line.value("runs", Json::array()))
        asset.runs.push_back({run.at(0), run.at(1), run.at(2), run.at(3), run.at(4)});
    });
  }
  return assets;
}

void forget_skipped(const std::filesystem::path& folder, const std::set<std::string>& names) {
  for (const ShardFiles& shard : ShardFiles::all_in(folder)) {
    std::string lines;
    read_json_lines(shard.skipped(), [&](const Json& line, uint64_t /*offset*/) {
      if (!names.contains(unescape_file_name(line.value("name", ""))))
        lines += to_text(line) + "\n";
    });
    if (lines.empty()) std::filesystem::remove(shard.skipped());
    else replace_file(shard.skipped(), lines);
  }
}

void SkippedList::add(const BadInput& input, const FrameKeys& keys, const Selection::Run& run,
                      uint64_t frames) {
  const auto [found, added] = assets_.try_emplace(
      input.file.path, SkippedAsset{input.file.path, input.reason, input.file.name});
  SkippedAsset& asset = found->second;
  asset.frames += frames;
  if (frames > 0) {
    asset.runs.push_back({keys.hash_of(run.variant), run.variant / keys.variants_per_repeat(),
                          run.variant * keys.views + run.first, run.first, run.end});
  }
  if (added) write_file(file_, skipped_line(asset), OutputFile::Mode::kAppend);
}

void SkippedList::close() {
  std::string lines;
  for (const auto& [path, asset] : assets_) lines += skipped_line(asset);
  if (!lines.empty()) replace_file(file_, lines);
}

}  // namespace shadekiln
