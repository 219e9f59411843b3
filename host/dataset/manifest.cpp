#include "host/dataset/manifest.h"

#include <fnmatch.h>

#include "host/base/files.h"

namespace shadekiln {

std::string shard_suffix(const Shard& shard) {
  return shard.count == 1 ? "" : fmt::format("-{}-of-{}", shard.index, shard.count);
}

bool ShardFiles::goes_with(const ShardFiles& other) const {
  const auto count = [](const std::string& text) { return text.substr(text.rfind('-') + 1); };
  return count(suffix) == count(other.suffix);
}

std::vector<ShardFiles> ShardFiles::all_in(const std::filesystem::path& folder) {
  std::vector<ShardFiles> shards;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name == "manifest.jsonl" ||
        fnmatch("manifest-[0-9]*-of-*[0-9].jsonl", name.c_str(), 0) == 0)
      shards.push_back({folder, entry.path().stem().string().substr(std::strlen("manifest"))});
  }
  std::ranges::sort(shards, {}, [](const ShardFiles& shard) {
    return std::pair(shard.suffix.size(), shard.suffix);
  });
  return shards;
}

bool is_running(const ShardFiles& shard) {
  return exists(shard.manifest()) &&
         !OutputFile(shard.manifest(), OutputFile::Mode::kAppend).try_lock();
}

RunningShards running_shards(const std::filesystem::path& folder) {
  RunningShards running;
  for (const ShardFiles& shard : ShardFiles::all_in(folder)) {
    if (is_running(shard)) running.insert(shard.suffix);
  }
  return running;
}

std::filesystem::path inside(const std::filesystem::path& folder, const std::string& relative) {
  const std::filesystem::path path(relative);
  if (path.is_absolute() || std::ranges::count(path, "..") > 0)
    throw InputError("the manifest names {}, which is outside the dataset", relative);
  return folder / path;
}

void cut_torn_line(const std::filesystem::path& file) {
  if (!exists(file)) return;
  const std::string text = read_file(file);
  if (!text.ends_with('\n')) resize_file(file, text.rfind('\n') + 1);
}

size_t read_json_lines(const std::filesystem::path& file,
                       const std::function<void(const Json&, uint64_t)>& visit) {
  std::ifstream stream(file);
  uint64_t offset = 0;
  size_t number = 1;
  size_t first_damaged = 0;
  for (std::string line; std::getline(stream, line) && !stream.eof();
       offset += line.size() + 1, ++number) {
    try {
      visit(parse_json_or_null(line), offset);
    } catch (const Json::exception&) {
      if (first_damaged == 0) first_damaged = number;
    }
  }
  return first_damaged;
}

void Manifests::for_each(const Visit& visit) const {
  for (size_t shard = 0; shard < shards_.size(); ++shard) {
    const std::filesystem::path file = shards_[shard].manifest();
    const size_t damaged = read_json_lines(file, [&](const Json& entry, uint64_t offset) {
      (void)entry.at("key").get_ref<const std::string&>();
      visit(entry, {shard, offset});
    });
    if (damaged > 0)
      throw InputError("{}:{}: this is not a whole entry; rendering the job again mends that",
                       file.string(), damaged);
  }
}

Json Manifests::reopen_at(Place place) const {
  std::ifstream stream(shards_[place.shard].manifest());
  return read_entry(stream, place);
}

Json Manifests::at(Place place) {
  if (std::exchange(open_shard_, place.shard) != place.shard)
    stream_ = std::ifstream(shards_[place.shard].manifest());
  return read_entry(stream_, place);
}

Json Manifests::read_entry(std::ifstream& stream, Place place) const {
  std::string line;
  std::getline(stream.seekg(static_cast<std::streamoff>(place.offset)), line);
  Json entry = parse_json_or_null(line);
  if (!entry.contains("key"))
    throw InputError("{} has changed since it was opened",
                     shards_[place.shard].manifest().string());
  return entry;
}

}  // namespace shadekiln
