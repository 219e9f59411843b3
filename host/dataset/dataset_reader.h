// A dataset on the disk, of any layout.
#pragma once

#include "host/dataset/layout.h"
#include "host/dataset/manifest.h"

namespace shadekiln {

class DatasetReader {
 public:
  /// Throws InputError if the folder holds no dataset, or one of a later format.
  explicit DatasetReader(std::filesystem::path folder);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  /// dataset.json
  [[nodiscard]] const Json& description() const { return description_; }
  Manifests& manifests() { return manifests_; }
  [[nodiscard]] const Manifests& manifests() const { return manifests_; }

  /// Where one of an entry's files lies: by itself, or in a tar file. Throws InputError if that is
  /// outside the dataset.
  [[nodiscard]] std::filesystem::path container_of(const Json& entry,
                                                   const std::string& name) const;
  /// Throws InputError if it is missing or cut short.
  [[nodiscard]] std::string read(const Json& entry, const std::string& name) const;

  /// Calls `visit(path, bytes)` for each index that the listed frames should have.
  void make_indexes(
      const std::function<void(const std::filesystem::path&, const std::string&)>& visit);

 private:
  [[nodiscard]] std::filesystem::path inside(const std::string& relative) const;

  std::filesystem::path folder_;
  Json description_;
  Manifests manifests_;
};

}  // namespace shadekiln
