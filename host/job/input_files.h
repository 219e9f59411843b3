// The files that a job names.
#pragma once

#include <map>
#include <mutex>

#include "host/job/value.h"
#include "host/spec/file_reference.h"

namespace shadekiln {

/// A pattern of a sweep or a choice.
struct FilePattern {
  std::string text;
  bool is_for_meshes;  ///< It then matches nothing else.

  auto operator<=>(const FilePattern&) const = default;
};

/// What is not rendered though a pattern may have meant it, with the reason.
using LeftOut = std::map<std::filesystem::path, std::string>;

/// Several threads may resolve names at once.
class InputFiles {
 public:
  /// Patterns match nothing of a dataset in the folder `output`.
  explicit InputFiles(std::filesystem::path base, GivenFiles given = {},
                      std::filesystem::path output = {})
      : base_(std::move(base)), given_(std::move(given)), output_(std::move(output)) {}

  [[nodiscard]] const std::filesystem::path& base() const { return base_; }

  /// A name, relative to the job file. Unless a pattern found it, the file must exist.
  FileReference resolve(const Value& name);
  /// The same for an asset. One of a sweep's may be missing: it is skipped when its turn comes.
  FileReference resolve_asset(const Value& name);
  /// A file that holds part of the job, with its fingerprint, and then its text.
  std::pair<FileReference, std::string> read(const Value& name);
  /// Returns `make()`, which is called about once for each key, however many scenes ask.
  template <class Result, class Make>
  std::shared_ptr<const Result> remember(const std::string& key, const Make& make);

  /// Sorted. Not for several threads at once.
  const std::vector<std::string>& match(const FilePattern& pattern);
  [[nodiscard]] const auto& matches() const { return matches_; }
  [[nodiscard]] const LeftOut& left_out() const { return left_out_; }

  /// By their names: the files so far that every variant shares.
  [[nodiscard]] const std::map<std::string, FileReference>& shared() const { return shared_; }

 private:
  [[nodiscard]] FileReference reference(const Value& name) const;

  std::filesystem::path base_;
  GivenFiles given_;
  std::filesystem::path output_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
  std::map<std::string, FileReference> shared_;
  std::map<std::string, std::shared_ptr<const void>> remembered_;
  std::map<FilePattern, std::vector<std::string>> matches_;
  LeftOut left_out_;
};

template <class Result, class Make>
std::shared_ptr<const Result> InputFiles::remember(const std::string& key, const Make& make) {
  std::unique_lock lock(*mutex_);
  auto found = remembered_.find(key);
  if (found == remembered_.end()) {
    lock.unlock();
    const auto made = std::make_shared<const Result>(make());
    lock.lock();
    found = remembered_.emplace(key, made).first;
  }
  return std::static_pointer_cast<const Result>(found->second);
}

}  // namespace shadekiln
