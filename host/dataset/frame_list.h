// A dataset's frames in the job's order, to be read in any order.
#pragma once

#include "host/dataset/dataset_reader.h"

namespace shadekiln {

/// For several threads at once, and for forked processes.
class FrameList {
 public:
  /// With a `split`, only the frames that have that label. Throws InputError.
  explicit FrameList(const std::filesystem::path& folder,
                     const std::optional<std::string>& split = {});

  [[nodiscard]] const Json& description() const { return reader_.description(); }
  [[nodiscard]] size_t size() const { return places_.size(); }
  [[nodiscard]] Json entry(size_t position) const;
  /// Throws InputError if it is missing, cut short or altered.
  [[nodiscard]] std::string read(const Json& entry, const std::string& name) const;

 private:
  DatasetReader reader_;
  std::vector<std::pair<uint64_t, Manifests::Place>> places_;  ///< With their indices
};

}  // namespace shadekiln
