// dataset.json, which says whose a dataset is, and dataset-record.jsonl, which holds a second copy
// of it and the keys of the job's frames.
#pragma once

#include "host/job/frame_keys.h"

namespace shadekiln {

inline constexpr int kDatasetFormatVersion = 2;
inline constexpr const char* kDescriptionName = "dataset.json";
inline constexpr const char* kRecordName = "dataset-record.jsonl";
/// A key of dataset.json. Version 1 had one series of tar files, and its readers expect no other.
inline constexpr const char* kTarsMixSplits = "tars_mix_splits";

/// What all of a dataset's frames were made under. Only an update changes it.
struct Terms {
  int look = 1;
  std::map<std::string, std::string> files{};  ///< The fingerprints of the job's shared files
  std::map<std::string, std::vector<std::string>> choices{};  ///< As Job::choice_checksums

  bool operator==(const Terms&) const = default;

  static Terms of(const Json& description);
  void store_in(Json& description) const;
};

/// The frames that a job had when it began to run as this many shards.
struct Deal {
  uint64_t shards;
  FrameKeys keys;
};

/// The job as it was last run.
struct Plan {
  FrameKeys keys;
  std::string base;  ///< Where its files are named from, as seen from the dataset's folder
  /// Each with a checksum of the names that it matched.
  std::map<FilePattern, std::string> patterns{};
  std::optional<Deal> deal{};  ///< Until the shards have made every frame

  static std::map<FilePattern, std::string> patterns_of(const InputFiles& files);
};

struct DatasetRecord {
  Json description;
  std::optional<Plan> plan{};        ///< Absent in version 1, and where the second file is damaged
  bool description_is_lost = false;  ///< It then comes from the second file.

  /// Nothing if neither file is usable. Throws InputError if dataset.json is another program's, or
  /// of a later format.
  static std::optional<DatasetRecord> find(const std::filesystem::path& folder);
  /// Throws in place of giving nothing.
  static DatasetRecord read(const std::filesystem::path& folder);

  /// The names and the contents of its files, in the order in which to write them.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> files() const;
  /// Both are on the disk when it returns.
  void write(const std::filesystem::path& folder) const;

  [[nodiscard]] bool has_sweeps() const { return !description.at("inputs").at("sweeps").empty(); }
  /// The job's number of `variants` when this repeat was added to it. Keys and splits depend on it.
  [[nodiscard]] uint64_t repeats_then(uint64_t repeat) const;
};

/// As DatasetRecord::read, but quicker.
Json read_description(const std::filesystem::path& folder);

/// The job's number of `variants`.
uint64_t variants_in(const Json& description);

inline bool uses_tars(const Json& description) { return description.at("layout") == "webdataset"; }

}  // namespace shadekiln
