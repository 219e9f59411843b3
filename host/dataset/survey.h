// Which of a dataset's frames still show what the job and its inputs would give. It changes
// nothing.
#pragma once

#include "host/dataset/dataset_record.h"
#include "host/dataset/input_audit.h"
#include "host/dataset/listing.h"

namespace shadekiln {

struct SurveyRequest {
  Terms recorded;                   ///< What the frames were made under
  Terms wanted;                     ///< With an `update`, its look counts too.
  const FrameKeys* keys = nullptr;  ///< Of the frames that the job has, if that is known
  const Job* job = nullptr;         ///< Needed where the choices differ
  bool update = false;
  /// Such a shard may know of assets that arrived after this process listed its folder.
  bool others_are_running = false;
  bool keys_are_old = false;  ///< The job's patterns match other files than when they were made.
};

enum class Standing : uint8_t {
  kCurrent,
  kKept,       ///< An input of it is gone and nothing else is wrong, or an update has kept it.
  kAbandoned,  ///< An input of it is gone, and so are its own files.
  kStale,
};

struct Survey {
  struct Verdict {
    Standing standing = Standing::kCurrent;
    bool is_in_job = true;
    uint32_t reason = 0;  ///< For a stale one, a position in `reasons`
  };
  struct Reason {
    std::string text;
    uint64_t frames = 0;
    bool is_only_the_look = false;
    bool is_of_terms = false;  ///< It then counts even if no frame is the worse for it.
  };

  Listing listing;
  std::vector<Verdict> verdicts{};  ///< Of each of its frames
  std::vector<Reason> reasons{};
  std::set<InputVersion> gone{};  ///< Of which frames remain; without those that have moved
  std::map<InputVersion, std::string> moves{};
  size_t unchanged_inputs = 0;
  size_t unrecorded_inputs = 0;  ///< As Finding::lacks_record

  /// Entries without fingerprints take those of their files as they are, if the audit can.
  static Survey of(Listing listing, InputAudit& audit, const SurveyRequest& request);

  [[nodiscard]] const Verdict& verdict_on(const ListedFrame& frame) const {
    return verdicts[listing.position_of(frame)];
  }
  [[nodiscard]] uint64_t count(Standing standing) const {
    return std::ranges::count(verdicts, standing, &Verdict::standing);
  }
  /// Those that stay though an input of theirs is gone or cannot be used.
  [[nodiscard]] uint64_t count_kept() const {
    return std::ranges::count_if(listing.frames, [&](const ListedFrame& frame) {
      const Verdict& verdict = verdict_on(frame);
      return verdict.standing == Standing::kKept ||
             (verdict.standing == Standing::kStale && !verdict.is_in_job &&
              gone_input_of(frame) != nullptr);
    });
  }
  /// One of the frame's inputs that is gone, or null.
  [[nodiscard]] const std::string* gone_input_of(const ListedFrame& frame) const;
};

/// The first few of many things, each on a line of its own.
std::string as_lines(const std::vector<std::string>& items);

}  // namespace shadekiln
