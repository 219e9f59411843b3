// What a dataset's manifests list, in a few words for each frame. Millions are read in seconds.
#pragma once

#include <span>

#include "host/base/descriptor.h"
#include "host/dataset/manifest.h"

namespace shadekiln {

/// What frames were made from, beyond what dataset.json says of all of them.
struct Origin {
  /// The swept and drawn files, by their names in the job, each with its fingerprint.
  std::vector<std::pair<std::string, std::string>> inputs;
  std::optional<int> look;   ///< Where it is not the dataset's
  bool is_outdated = false;  ///< An update could not replace it, and was told to keep it.
  /// The file that could not be used then, and its fingerprint; unless the cause was one that is
  /// gone.
  std::optional<std::pair<std::string, std::string>> obstacle;
  /// An entry of format version 1 has no inputs. The files among its parameters stand in, with
  /// empty fingerprints.
  bool is_recorded = true;

  bool operator==(const Origin&) const = default;
};

struct ListedFrame {
  static constexpr uint32_t kLoose = UINT32_MAX;

  // These two identify it.
  uint64_t variant;  ///< The hash in its key
  uint64_t view;
  uint64_t repeat;
  uint64_t index;   ///< In the job as it was then
  uint64_t offset;  ///< Of its line
  uint32_t size;    ///< Of its line, without the break
  // Positions in the lists of Listing
  uint32_t shard;
  uint32_t origin;
  uint32_t tar;
  // From the first byte of its first file in that tar file, to the end of its last one's padding
  uint64_t tar_begin;
  uint64_t tar_end;

  [[nodiscard]] std::pair<uint64_t, uint64_t> identity() const { return {variant, view}; }
};

struct Listing {
  struct Manifest {
    ShardFiles files;
    uint64_t whole_bytes = 0;  ///< Without a last line that has no end
    uint64_t damaged_lines = 0;
  };

  std::filesystem::path folder;
  bool has_sweeps;
  std::vector<Manifest> shards{};
  std::vector<ListedFrame> frames{};  ///< By identity, and then in the order of their lines
  std::vector<Origin> origins{};
  std::vector<std::string> tars{};

  /// Of every shard in the folder, which need not exist. `has_sweeps` is true of the job.
  static Listing read(const std::filesystem::path& folder, bool has_sweeps);
  static Listing read(const ShardFiles& shard, bool has_sweeps);

  /// Those of views [first, end) of a variant.
  [[nodiscard]] std::span<const ListedFrame> find(uint64_t variant, uint64_t first,
                                                  uint64_t end) const;
  [[nodiscard]] size_t position_of(const ListedFrame& frame) const {
    return &frame - frames.data();
  }
  [[nodiscard]] const std::string& suffix_of(const ListedFrame& frame) const {
    return shards[frame.shard].files.suffix;
  }
};

/// Reads the lines of listed frames. Each thread needs its own.
class LineSource {
 public:
  explicit LineSource(const Listing& listing) : listing_(listing) {}

  /// It lasts until the next call. Throws InputError if the manifest has changed.
  const std::string& line(const ListedFrame& frame);
  Json entry(const ListedFrame& frame) { return parse_json(line(frame)); }

 private:
  const Listing& listing_;
  Descriptor file_;
  uint32_t open_shard_ = UINT32_MAX;
  std::string line_;
};

/// Calls `visit(frame, lines)` for each of the listing's frames that is given, on all cores.
void visit_in_parallel(const Listing& listing, std::span<const ListedFrame> frames,
                       const std::function<void(const ListedFrame&, LineSource&)>& visit);

}  // namespace shadekiln
