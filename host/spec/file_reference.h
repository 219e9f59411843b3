// A file that a job or an asset names.
#pragma once

#include <map>

#include "host/base/error.h"
#include "host/base/fingerprint.h"
#include "host/image/image.h"

namespace shadekiln {

struct Node;
struct MeshSource;

/// A file, and the place that named it, for messages.
struct FileReference {
  std::filesystem::path path;
  std::string named_at;
  // One of these is set if the name stands for something in memory.
  std::shared_ptr<const Image> image{};
  std::shared_ptr<const MeshSource> mesh{};

  std::string name{};            ///< As the job spells it
  bool varies = false;           ///< It is swept or drawn, so only some frames use it.
  const Node* choice = nullptr;  ///< The value of a `choice` that brought it, if any
  /// Set for a file that the job reads itself.
  std::shared_ptr<const Fingerprint> fingerprint{};

  [[nodiscard]] bool is_in_memory() const { return image || mesh; }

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

/// From the file, or from memory if it was given so.
Image image_of(const FileReference& file);

}  // namespace shadekiln
