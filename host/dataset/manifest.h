// The lists of a dataset's frames: one for each shard.
#pragma once

#include <fstream>
#include <set>

#include "host/base/json.h"
#include "host/job/selection.h"

namespace shadekiln {

/// What the names of a shard's own files carry: "" for the only one, else as in "-3-of-8".
std::string shard_suffix(const Shard& shard);

struct ShardFiles {
  std::filesystem::path folder;
  std::string suffix;

  [[nodiscard]] std::filesystem::path manifest() const {
    return folder / ("manifest" + suffix + ".jsonl");
  }
  [[nodiscard]] std::filesystem::path skipped() const {
    return folder / ("skipped" + suffix + ".jsonl");
  }
  [[nodiscard]] std::filesystem::path fingerprints() const {
    return folder / ("fingerprints" + suffix + ".jsonl");
  }
  /// Whether it and the other are shares of one division of the job.
  [[nodiscard]] bool goes_with(const ShardFiles& other) const;

  /// Of every shard that has begun, sorted.
  static std::vector<ShardFiles> all_in(const std::filesystem::path& folder);
};

/// The suffixes of the shards that other processes are writing.
using RunningShards = std::set<std::string>;

/// A shard runs while its manifest is locked. Only a holder of the dataset's lock may ask.
bool is_running(const ShardFiles& shard);
RunningShards running_shards(const std::filesystem::path& folder);

/// A path that a dataset's own files give. Throws InputError if it leads outside the folder.
std::filesystem::path inside(const std::filesystem::path& folder, const std::string& relative);

/// Removes a last line that has no end, so that it does not run into the next. The file may be
/// absent.
void cut_torn_line(const std::filesystem::path& file);

/// Calls `visit(entry, offset)` for each line. A last one that has no end is still being written,
/// or never was. Returns the number of the first line that is not JSON, or on which `visit` throws
/// Json::exception; or 0.
size_t read_json_lines(const std::filesystem::path& file,
                       const std::function<void(const Json&, uint64_t)>& visit);

/// Every manifest of a dataset. Entries stay on the disk, so millions take little memory.
class Manifests {
 public:
  struct Place {
    size_t shard;
    uint64_t offset;
  };

  explicit Manifests(const std::filesystem::path& folder) : shards_(ShardFiles::all_in(folder)) {}

  using Visit = std::function<void(const Json&, Place)>;

  /// Throws InputError at a line that is damaged.
  void for_each(const Visit& visit) const;
  /// Slower than `at`, but for any thread, and for a forked process.
  [[nodiscard]] Json reopen_at(Place place) const;
  /// Not for several threads at once.
  Json at(Place place);

 private:
  Json read_entry(std::ifstream& stream, Place place) const;

  std::vector<ShardFiles> shards_;
  std::ifstream stream_;
  size_t open_shard_ = SIZE_MAX;
};

}  // namespace shadekiln
