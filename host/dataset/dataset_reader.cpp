#include "host/dataset/dataset_reader.h"

#include <tbb/parallel_for_each.h>

#include <mutex>

namespace shadekiln {

DatasetReader::DatasetReader(const std::filesystem::path& folder)
    : FrameFiles(folder), description_(read_description(folder)), manifests_(folder) {}

std::vector<std::string> DatasetReader::make_indexes(const IndexVisit& visit) const {
  const std::unique_ptr<Layout> layout = Layout::named(description_["layout"].get<std::string>());
  if (layout->index_names(description_).empty()) return {};
  struct Ranked {
    uint64_t rank;
    std::string key;
    Manifests::Place place;
  };
  using Folders = std::map<std::string, std::vector<Ranked>>;
  Folders folders;
  manifests_.for_each([&](const Json& entry, Manifests::Place place) {
    const uint64_t rank = description_["format_version"] == 1 ? entry.at("index").get<uint64_t>()
                                                              : layout->rank_of(entry);
    folders[entry.at("folder")].push_back({rank, entry["key"], place});
  });

  const auto request_for = [&](std::vector<Ranked>& frames, const std::string& where) {
    IndexRequest request{
        description_,
        {},
        [&](const Json& entry, const char* file) { return read(entry, file); },
        [&, path = inside(folder(), where)](const std::string& file, const std::string& bytes) {
          visit(path / file, bytes);
        }};
    std::ranges::sort(frames, {},
                      [](const Ranked& frame) { return std::tie(frame.rank, frame.key); });
    for (const Ranked& frame : frames) {
      Json& entry = request.entries.emplace_back(manifests_.reopen_at(frame.place));
      for (const char* unused : {"parameters", "inputs", "xxh3", "sizes"}) entry[unused] = nullptr;
    }
    return request;
  };
  std::mutex mutex;
  std::vector<std::string> failures;
  tbb::parallel_for_each(folders, [&](Folders::value_type& frames) {
    const auto fail = [&](const std::exception& error) {
      const std::scoped_lock lock(mutex);
      failures.push_back(fmt::format("the indexes of {} cannot be made: {}",
                                     (folder() / frames.first).string(), error.what()));
    };
    try {
      layout->make_indexes(request_for(frames.second, frames.first));
    } catch (const InputError& error) {
      fail(error);
    } catch (const Json::exception& error) {
      fail(error);
    }
  });

  size_t most = 0;
  for (const auto& [name, frames] : folders) most = max(most, frames.size());
  std::vector<std::string> fullest;
  for (const auto& [name, frames] : folders) {
    if (frames.size() == most && !name.empty()) fullest.push_back(name);
  }
  if (!fullest.empty()) layout->make_top_indexes(fullest, request_for(folders[fullest[0]], ""));
  std::ranges::sort(failures);
  return failures;
}

}  // namespace shadekiln
