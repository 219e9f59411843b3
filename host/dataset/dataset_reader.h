// A dataset on the disk, of any layout.
#pragma once

#include "host/dataset/dataset_record.h"
#include "host/dataset/frame_files.h"
#include "host/dataset/layout.h"
#include "host/dataset/manifest.h"

namespace shadekiln {

class DatasetReader : public FrameFiles {
 public:
  /// Throws InputError if the folder holds no dataset, or one of a later format.
  explicit DatasetReader(const std::filesystem::path& folder);

  /// dataset.json
  [[nodiscard]] const Json& description() const { return description_; }
  Manifests& manifests() { return manifests_; }
  [[nodiscard]] const Manifests& manifests() const { return manifests_; }

  using IndexVisit = std::function<void(const std::filesystem::path&, const std::string&)>;

  /// Calls `visit(path, bytes)` for each index that the listed frames should have, on several
  /// threads. Returns why any folder's could not be made.
  std::vector<std::string> make_indexes(const IndexVisit& visit) const;

 private:
  Json description_;
  Manifests manifests_;
};

}  // namespace shadekiln
