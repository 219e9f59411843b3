// The files that a job names.
#pragma once

#include <map>
#include <mutex>

#include "host/job/value.h"

namespace shadekiln {

struct Image;
struct MeshSource;

/// A file, and the place that named it, for messages.
struct FileReference {
  std::filesystem::path path;
  std::string named_at;
  // One of these is set if the name stands for something in memory.
  std::shared_ptr<const Image> image{};
  std::shared_ptr<const MeshSource> mesh{};

  /// Returns `read(path)`, with the place added to any InputError.
  template <class Read>
  auto read_with(const Read& read) const {
    try {
      return read(path);
    } catch (const InputError& error) {
      if (named_at.empty()) throw;
      throw InputError("{} (named at {})", error.what(), named_at);
    }
  }
};

/// Images and meshes in memory, by the names that a job uses for them.
using GivenFiles = std::map<std::string, FileReference>;

/// Several threads may resolve names at once.
class InputFiles {
 public:
  explicit InputFiles(std::filesystem::path base, GivenFiles given = {})
      : base_(std::move(base)), given_(std::move(given)) {}

  [[nodiscard]] const std::filesystem::path& base() const { return base_; }

  /// A name, relative to the job file. The file must exist.
  FileReference resolve(const Value& name);
  /// The same for an asset. One of a sweep's may be missing: it is skipped when its turn comes.
  FileReference resolve_asset(const Value& name);
  /// A JSON file, parsed once however many variants name it.
  const Node& document(const Value& name);
  /// By their names in the job: the files so far that every variant shares.
  [[nodiscard]] const std::map<std::string, std::filesystem::path>& fixed() const { return fixed_; }

 private:
  [[nodiscard]] FileReference reference(const Value& name) const;

  std::filesystem::path base_;
  GivenFiles given_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();
  std::map<std::string, std::filesystem::path> fixed_;
  std::map<std::filesystem::path, Node> documents_;
};

}  // namespace shadekiln
