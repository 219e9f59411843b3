// Compares the inputs that frames were made from with the files as they are now.
#pragma once

#include "host/assets/worker/asset_worker.h"
#include "host/dataset/fingerprint_store.h"

namespace shadekiln {

/// The fingerprint of an input that was gone when its frames were first given theirs.
inline constexpr std::string_view kUnknownFingerprint = "unknown";

struct Finding {
  enum class Kind : uint8_t { kSame, kChanged, kGone };

  Kind kind = Kind::kSame;
  std::string message{};      ///< For a change
  bool lacks_record = false;  ///< So the files that it names could not be compared.
};

class InputAudit {
 public:
  /// `files` has matched the job's patterns, and `written` is the job as dataset.json has it. With
  /// a `job`, assets can be loaded, to make the records that are lost.
  InputAudit(const std::filesystem::path& folder, const InputFiles& files, const Json& written,
             const Job* job = nullptr, AssetLimits limits = {},
             const std::atomic<bool>* stop = nullptr);

  [[nodiscard]] FingerprintStore& store() { return store_; }
  [[nodiscard]] const FingerprintStore& store() const { return store_; }
  [[nodiscard]] const InputFiles& files() const { return files_; }
  [[nodiscard]] const Json& written() const { return written_; }
  [[nodiscard]] AssetFile asset_at(const std::string& name, const InputRecord& record) const;
  [[nodiscard]] bool can_load() const { return job_ != nullptr; }
  [[nodiscard]] std::string path_of(const std::string& name) const;

  /// Reads only the files whose size or time has changed, each once.
  void examine(const std::set<InputVersion>& inputs);
  /// Of one that was examined.
  [[nodiscard]] const Finding& finding(const InputVersion& input) const {
    return findings_.at(input);
  }

  /// Whether there is one, and it is unchanged. It must have been examined.
  [[nodiscard]] bool still_stands(const std::optional<InputVersion>& obstacle) const {
    return obstacle && finding(*obstacle).kind == Finding::Kind::kSame;
  }

  /// The texts of these files' fingerprints as they are now. It needs a job.
  std::map<std::string, std::string> take_fingerprints(const std::set<std::string>& names);
  /// The same for files whose frames lack theirs. One that was taken earlier stands, since an entry
  /// that is listed again from a tar file of version 1 has lost it.
  std::map<std::string, std::string> adopt_fingerprints(std::set<std::string> names);
  /// Records a fingerprint that was taken elsewhere. It needs a job.
  void add(const std::string& name, const Fingerprint& fingerprint);

 private:
  [[nodiscard]] bool is_present(const std::string& name, const FileState& stamp) const;
  [[nodiscard]] AssetFile job_asset(const std::string& name) const;
  /// Whether it is an asset that is a link to a file outside its folder.
  [[nodiscard]] bool leads_outside(const std::string& name) const;
  /// Gives `refreshed` a value if only sizes and times have changed.
  Finding compare(const InputVersion& input, std::optional<InputRecord>& refreshed) const;

  const InputFiles& files_;
  const Json& written_;
  std::unordered_set<std::string> written_names_;  ///< Every string in the job
  const Job* job_;
  AssetLimits limits_;
  const std::atomic<bool>* stop_;
  FingerprintStore store_;
  std::map<InputVersion, Finding> findings_;
  std::map<std::string, std::string> taken_;
};

}  // namespace shadekiln
