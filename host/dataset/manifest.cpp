#include "host/dataset/manifest.h"

#include <fnmatch.h>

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

uint64_t read_json_lines(const std::filesystem::path& file, const char* required,
                         const std::function<void(const Json&, uint64_t)>& visit) {
  std::ifstream stream(file);
  uint64_t offset = 0;
  size_t number = 1;
  for (std::string line; std::getline(stream, line) && !stream.eof();
       offset += line.size() + 1, ++number) {
    const Json entry = Json::parse(line, nullptr, false);
    const auto damaged = [&] {
      return InputError("{}:{}: this is not a whole entry", file.string(), number);
    };
    if (!entry.contains(required) || !entry[required].is_string()) throw damaged();
    try {
      visit(entry, offset);
    } catch (const Json::exception&) {
      throw damaged();
    }
  }
  return offset;
}

size_t Manifests::add(const ShardFiles& shard) {
  const size_t position =
      std::ranges::find(shards_, shard.suffix, &ShardFiles::suffix) - shards_.begin();
  if (position == shards_.size()) shards_.push_back(shard);
  open_shard_ = SIZE_MAX;
  return position;
}

void Manifests::for_each(const Visit& visit) const {
  for (size_t shard = 0; shard < shards_.size(); ++shard) for_each_in(shard, visit);
}

void Manifests::for_each_in(size_t shard, const Visit& visit) const {
  read_json_lines(shards_[shard].manifest(), "key",
                  [&](const Json& entry, uint64_t offset) { visit(entry, {shard, offset}); });
}

Json Manifests::reopen_at(Place place) const {
  const std::filesystem::path file = shards_[place.shard].manifest();
  std::string line;
  std::getline(std::ifstream(file).seekg(static_cast<std::streamoff>(place.offset)), line);
  Json entry = Json::parse(line, nullptr, false);
  if (!entry.contains("key")) throw InputError("{} has changed since it was opened", file.string());
  return entry;
}

std::string Manifests::line_at(Place place) {
  if (std::exchange(open_shard_, place.shard) != place.shard)
    stream_ = std::ifstream(shards_[place.shard].manifest());
  std::string line;
  std::getline(stream_.seekg(static_cast<std::streamoff>(place.offset)), line);
  return line;
}

Json Manifests::at(Place place) { return Json::parse(line_at(place)); }

void Manifests::set_checksum(Place place, const std::string& name, const std::string& checksum) {
  const std::string line = line_at(place);
  const Json entry = Json::parse(line);
  if (!entry.contains("xxh3")) return;
  const std::string old = entry["xxh3"].value(name, checksum);
  if (old == checksum || old.size() != checksum.size()) return;
  const size_t at = line.find(old, line.find(to_text(name), line.rfind("\"xxh3\"")));
  const std::filesystem::path file = shards_[place.shard].manifest();
  std::fstream stream(file);
  stream.seekp(static_cast<std::streamoff>(place.offset + at)) << checksum << std::flush;
  if (!stream)
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

}  // namespace shadekiln
