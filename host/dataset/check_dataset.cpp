#include "host/dataset/check_dataset.h"

#include <archive.h>
#include <tbb/parallel_for_each.h>

#include <mutex>
#include <set>
#include <unordered_set>

#include "host/base/files.h"

namespace shadekiln {
namespace {

class DatasetChecker {
 public:
  explicit DatasetChecker(DatasetReader& dataset) : dataset_(dataset) {}

  DatasetVerdict check() && {
    noting_errors([&] { check_frames(); });
    tbb::parallel_for_each(tars_, [&](const auto& tar) { check_tar(tar.first, tar.second); });
    noting_errors([&] { check_count(); });
    if (verdict_.problem_count > 0) return std::move(verdict_);
    noting_errors([&] {
      dataset_.make_indexes([&](const std::filesystem::path& file, const std::string& bytes) {
        noting_errors([&] {
          if (read_file(file) != bytes) note(file.string() + " does not match the manifest");
        });
      });
    });
    return std::move(verdict_);
  }

 private:
  void note(const std::string& problem) {
    constexpr size_t kMaxListed = 100;
    const std::scoped_lock lock(mutex_);
    if (verdict_.problem_count++ < kMaxListed) verdict_.problems.push_back(problem);
  }

  template <class Step>
  void noting_errors(const Step& step) {
    try {
      step();
    } catch (const InputError& error) {
      note(error.what());
    } catch (const Json::exception& error) {
      note(fmt::format("an entry is damaged: {}", error.what()));
    }
  }

  void check_frames() {
    constexpr size_t kFramesAtOnce = 4096;
    std::vector<Json> entries;
    const auto check_files = [&] {
      tbb::parallel_for_each(std::exchange(entries, {}), [&](const Json& entry) {
        for (const auto& file : entry["files"].items())
          noting_errors([&] { check_file(entry, file.key()); });
      });
    };
    std::unordered_set<uint64_t> keys;
    dataset_.manifests().for_each([&](const Json& entry, Manifests::Place /*place*/) {
      const std::string key = entry["key"];
      if (keys.insert(hash_bytes(key)).second) ++verdict_.frames;
      else note(fmt::format("frame {} is listed twice", key));
      if (entry.at("files").empty()) note(fmt::format("frame {} has no files", key));
      if (entry.contains("tar")) tars_[dataset_.container_of(entry, "")] += entry["files"].size();
      entries.push_back(entry);
      if (entries.size() == kFramesAtOnce) check_files();
    });
    check_files();
  }

  void check_file(const Json& entry, const std::string& name) {
    if (checksum_of(dataset_.read(entry, name)) == entry.at("xxh3").at(name).get<std::string>())
      return;
    note(fmt::format("{}{} is cut short or altered", dataset_.container_of(entry, name).string(),
                     entry.contains("tar") ? ": " + entry["files"][name].get<std::string>() : ""));
  }

  /// A reader finds the files by their headers, and not by the manifest.
  void check_tar(const std::filesystem::path& file, size_t listed) {
    const std::unique_ptr<archive, int (*)(archive*)> tar(archive_read_new(), archive_read_free);
    archive_read_support_format_tar(tar.get());
    size_t found = 0;
    int status = archive_read_open_filename(tar.get(), file.c_str(), 512);
    for (archive_entry* header = nullptr;
         status == ARCHIVE_OK &&
         (status = archive_read_next_header(tar.get(), &header)) == ARCHIVE_OK;)
      ++found;
    std::error_code missing;
    const bool ends_rightly =
        status == ARCHIVE_EOF &&
        file_size(file, missing) ==
            static_cast<uint64_t>(archive_read_header_position(tar.get())) + 1024;
    if (!ends_rightly || found != listed)
      note(fmt::format("{} is damaged or unfinished: {} of its {} files can be read", file.string(),
                       found, listed));
  }

  void check_count() {
    std::set<std::string> assets;
    for (const ShardFiles& shard : ShardFiles::all_in(dataset_.folder())) {
      read_json_lines(shard.skipped(), "asset", [&](const Json& entry, uint64_t /*offset*/) {
        assets.insert(entry["asset"]);
        verdict_.skipped_frames += entry.value("frames", uint64_t{0});
      });
    }
    verdict_.skipped_assets = assets.size();
    if (!dataset_.description().contains("frames")) return;
    const uint64_t expected = verdict_.expected_frames.emplace(dataset_.description()["frames"]);
    if (verdict_.frames + verdict_.skipped_frames < expected)
      note(fmt::format("{} of the job's {} frames are missing",
                       expected - verdict_.frames - verdict_.skipped_frames, expected));
  }

  DatasetReader& dataset_;
  DatasetVerdict verdict_;
  std::map<std::filesystem::path, size_t> tars_;  ///< With how many files each should hold
  std::mutex mutex_;
};

}  // namespace

DatasetVerdict check_dataset(DatasetReader& dataset) { return DatasetChecker(dataset).check(); }

}  // namespace shadekiln
