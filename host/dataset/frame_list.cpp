#include "host/dataset/frame_list.h"

#include <set>

#include "host/base/files.h"

namespace shadekiln {

FrameList::FrameList(const std::filesystem::path& folder, const std::optional<std::string>& split)
    : reader_(std::filesystem::absolute(folder)) {
  std::set<std::string> splits;
  reader_.manifests().for_each([&](const Json& entry, Manifests::Place place) {
    if (entry.contains("split")) splits.insert(entry["split"]);
    if (!split || entry.value("split", "") == *split)
      places_.emplace_back(entry.at("index"), place);
  });
  // A small dataset may have no frame in one of its job's splits.
  const Json job_splits = description().value("job", Json::object()).value("split", Json::object());
  for (const auto& part : job_splits.items()) splits.insert(part.key());
  if (split) index_of_name("split", *split, Names(splits.begin(), splits.end()));
  std::ranges::stable_sort(places_, {}, [](const auto& place) { return place.first; });
}

Json FrameList::entry(size_t position) const {
  return reader_.manifests().reopen_at(places_.at(position).second);
}

std::string FrameList::read(const Json& entry, const std::string& name) const {
  std::string bytes = reader_.read(entry, name);
  if (entry.contains("xxh3") && checksum_of(bytes) != entry["xxh3"].value(name, ""))
    throw InputError("{}: the {} of frame {} is cut short or altered",
                     reader_.container_of(entry, name).string(), name,
                     entry["key"].get<std::string>());
  return bytes;
}

}  // namespace shadekiln
