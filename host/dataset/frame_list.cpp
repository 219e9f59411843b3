#include "host/dataset/frame_list.h"

#include <set>

#include "host/dataset/transaction.h"

namespace shadekiln {

FrameList::FrameList(const std::filesystem::path& folder, const std::optional<std::string>& split)
    : reader_(std::filesystem::absolute(folder)) {
  if (Transaction::is_pending(folder))
    throw InputError(
        "{} was left in the middle of a change; render its job again, or run "
        "`shadekiln check --repair`",
        folder.string());
  std::set<std::string> splits;
  reader_.manifests().for_each([&](const Json& entry, Manifests::Place place) {
    if (entry.contains("split")) splits.insert(entry["split"].get<std::string>());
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
  return reader_.read_checked(entry, name);
}

}  // namespace shadekiln
