// fingerprints.jsonl: the files behind each fingerprint, with their sizes and times, so that an
// input that has not changed need not be read again. What is lost of it can be made again.
#pragma once

#include <unordered_set>

#include "host/dataset/manifest.h"

namespace shadekiln {

/// A file's name in the job, and the text of a fingerprint of it.
using InputVersion = std::pair<std::string, std::string>;

struct InputRecord {
  Fingerprint fingerprint;
  /// The folder in which it may name files, from the job's; nothing allows any.
  std::optional<std::string> root{};

  static InputRecord of(const Job& job, const std::string& name, const Fingerprint& fingerprint,
                        bool allows_outside_files);
};

class FingerprintStore {
 public:
  explicit FingerprintStore(std::filesystem::path folder);

  [[nodiscard]] const InputRecord* find(const InputVersion& input) const;
  /// The texts of the fingerprints that it has of a file.
  [[nodiscard]] std::vector<std::string> versions_of(const std::string& name) const;
  /// A file with a line that cannot be read, if there is one.
  [[nodiscard]] const std::filesystem::path& damaged_file() const { return damaged_file_; }

  void set(const std::string& name, InputRecord record);
  void keep_only(const std::set<InputVersion>& inputs);
  /// Writes all of it as one file. No shard may be running.
  void save();
  /// Adds the records that were set to a shard's own file.
  void save_news(const ShardFiles& shard);

  /// Joins the shards' files into one, in an order that does not depend on how they ran. No shard
  /// may be running.
  static void gather(const std::filesystem::path& folder);

 private:
  friend class FingerprintLog;

  std::filesystem::path folder_;
  std::map<InputVersion, InputRecord> records_;
  std::set<InputVersion> news_;
  std::filesystem::path damaged_file_;
  bool needs_saving_ = false;
};

/// Records the inputs of new frames. It keeps only a hash of each.
class FingerprintLog {
 public:
  FingerprintLog(const FingerprintStore& store, const Job& job, bool allows_outside_files);

  /// The lines for those that have none yet.
  std::string lines_for(const Fingerprints& inputs);

 private:
  const Job& job_;
  bool allows_outside_files_;
  std::unordered_set<uint64_t> known_;
};

}  // namespace shadekiln
