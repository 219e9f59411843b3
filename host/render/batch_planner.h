// Walks through a job's frames, loading their scenes and grouping them into batches.
#pragma once

#include <deque>
#include <set>

#include "host/job/selection.h"
#include "host/render/frame_sink.h"

namespace shadekiln {

class BatchPlanner {
 public:
  /// The most frames in a batch, given its settings.
  using SizeRule = std::function<size_t(const SceneSpec&)>;

  BatchPlanner(const Job& job, Selection selection, AssetCache& assets, FrameSink& sink, Warn warn);

  /// Empty when no frame is left. If it throws OutOfMemory, it can be called again.
  Batch next(const SizeRule& size_of);

  /// A place in the job, between two batches.
  struct Mark {
    uint64_t frame = 0;
    uint64_t done = 0;
  };
  /// The start of the batch that `next` gave last, or failed to give.
  [[nodiscard]] Mark last_start() const { return last_start_; }
  /// Takes back every batch from there on.
  void rewind(const Mark& mark);

  /// Reports what the job's patterns could not take in, as skipped.
  void report_left_out();

  /// Leaves out the next variant, if it has a swept asset to blame.
  bool skip_next(const std::string& reason);

  /// The frames planned, found finished or skipped so far.
  [[nodiscard]] uint64_t done() const { return done_; }
  [[nodiscard]] size_t skipped_assets() const { return bad_assets_.size(); }

 private:
  /// A variant whose assets are being loaded.
  struct Upcoming {
    Selection::Run views;              ///< Those that are left
    std::unique_ptr<Variant> variant;  ///< Until its scene takes it
    std::vector<uint64_t> finished{};
    std::vector<std::shared_ptr<const void>> loads{};

    [[nodiscard]] bool is_finished(uint64_t view) const {
      return std::ranges::binary_search(finished, view);
    }
  };

  void fill(Batch& batch, const SizeRule& size_of);
  /// Moves to the next frame that needs rendering, and loads its scene. False at the job's end.
  bool seek();
  void look_ahead();
  /// Reads the next few variants, on all cores.
  void read_ahead();
  void pass_finished(Upcoming& upcoming);
  /// Where a choice gave a bad file, it is drawn again. Null if the scene had to be skipped.
  std::shared_ptr<const Scene> load_next_scene();
  void skip(const BadInput& input);
  /// Returns whether this is the first time.
  bool warn_once(const BadInput& input);

  const Job& job_;
  Selection selection_;
  AssetCache& assets_;
  FrameSink& sink_;
  Warn warn_;

  std::deque<Upcoming> upcoming_;
  std::deque<Upcoming> read_;  ///< Those that come next, whose assets are not yet asked for
  uint64_t unseen_frame_ = 0;  ///< Where `read_` ends
  std::shared_ptr<const Scene> scene_;  ///< Of the first upcoming frame, once it is loaded
  uint64_t done_ = 0;
  Mark last_start_;
  uint64_t skipped_until_ = 0;  ///< So that a batch that is planned again reports no frame twice
  std::set<std::filesystem::path> bad_assets_;
};

}  // namespace shadekiln
