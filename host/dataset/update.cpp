#include "host/dataset/update.h"

#include "host/dataset/frame_files.h"
#include "host/dataset/frame_map.h"
#include "host/dataset/mend.h"
#include "host/dataset/revision.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

fs::path terms_file(const fs::path& folder) { return folder / kUpdateFolder / "terms.jsonl"; }

std::optional<Terms> read_update_terms(const fs::path& folder) {
  std::optional<Terms> terms;
  read_json_lines(terms_file(folder),
                  [&](const Json& line, uint64_t /*offset*/) { terms = Terms::of(line); });
  return terms;
}

Listing mended(Listing listing, const Json& description, const Mending& mending) {
  if (!mend(listing, description, mending)) return listing;
  return Listing::read(listing.folder, listing.has_sweeps);
}

class UpdateMerger {
 public:
  UpdateMerger(const Survey& survey, const Listing& update, InputAudit& audit)
      : survey_(survey),
        listing_(survey.listing),
        update_(update),
        audit_(audit),
        skipped_(read_skipped(listing_.folder)) {
    for (const auto& [path, asset] : skipped_) {
      if (asset.frames > 0) failures_[asset.name] = &asset;
      for (const SkippedRun& run : asset.runs) by_first_frame_[{run.variant, run.first}] = &asset;
    }
  }

  /// How many of the job's frames are neither whole, nor sure to be skipped.
  [[nodiscard]] uint64_t count_unmade(const FrameKeys& keys) const {
    FrameMap map(keys);
    map.cover(skipped_);
    for (const ListedFrame& frame : listing_.frames) {
      if (survey_.verdict_on(frame).standing != Standing::kStale) map.cover(frame);
    }
    for (const ListedFrame& frame : update_.frames) map.cover(frame);
    return map.missing_count();
  }

  /// Why stale frames have to stay, unless the user has been asked about them already.
  [[nodiscard]] const std::set<std::string>& new_obstacles() const { return new_obstacles_; }
  /// The files that were skipped, among the causes of that.
  [[nodiscard]] const std::set<std::string>& unusable() const { return unusable_; }

  Revision plan(const Terms& before, const Terms& after) {
    Revision revision{.update = &update_};
    const auto look_of = [=, this](const ListedFrame& frame) {
      return listing_.origins[frame.origin].look.value_or(before.look);
    };
    for (const ListedFrame& frame : listing_.frames) {
      const bool needs_look = before.look != after.look && !listing_.origins[frame.origin].look;
      Fate fate = needs_look ? Fate::kAmend : Fate::kKeep;
      if (!update_.find(frame.variant, frame.view, frame.view + 1).empty()) fate = Fate::kDelete;
      else if (survey_.verdict_on(frame).standing == Standing::kStale)
        fate = std::max(fate, fate_without_replacement(frame));
      revision.fates.push_back(fate);
    }
    revision.amend = [this, look_of, look = after.look,
                      texts = audit_.take_fingerprints(unusable_)](const ListedFrame& frame,
                                                                   Json& entry) {
      if (look_of(frame) != look) entry["look"] = look_of(frame);
      const Survey::Verdict& verdict = survey_.verdict_on(frame);
      const bool lacks_source = survey_.gone_input_of(frame) != nullptr;
      if (verdict.standing != Standing::kStale ||
          (!lacks_source && survey_.reasons[verdict.reason].is_only_the_look))
        return;
      entry["outdated"] = true;
      const SkippedAsset* failure = lacks_source ? nullptr : failure_of(frame);
      if (failure != nullptr && texts.contains(failure->name))
        entry["obstacle"] = {escape_file_name(failure->name), texts.at(failure->name)};
    };
    return revision;
  }

 private:
  /// For a stale frame with none of its key in the update.
  Fate fate_without_replacement(const ListedFrame& frame) {
    if (const std::string* name = survey_.gone_input_of(frame)) {
      new_obstacles_.insert(audit_.path_of(*name) + " is gone");
      return Fate::kAmend;
    }
    const SkippedAsset* failure = failure_of(frame);
    if (failure == nullptr) return Fate::kDelete;
    if (audit_.still_stands(listing_.origins[frame.origin].obstacle)) return Fate::kKeep;
    new_obstacles_.insert(failure->reason);
    unusable_.insert(failure->name);
    return Fate::kAmend;
  }

  /// What kept it from being made again. Null if it is not needed any more.
  [[nodiscard]] const SkippedAsset* failure_of(const ListedFrame& frame) const {
    for (const InputVersion& input : listing_.origins[frame.origin].inputs) {
      const auto move = survey_.moves.find(input);
      const auto failure = failures_.find(move != survey_.moves.end() ? move->second : input.first);
      if (failure != failures_.end()) return failure->second;
    }
    // The update is whole, so a frame of the job that it lacks was skipped.
    const auto next = by_first_frame_.upper_bound(frame.identity());
    const bool was_skipped = survey_.verdict_on(frame).is_in_job && !by_first_frame_.empty();
    return !was_skipped ? nullptr
                        : (next == by_first_frame_.begin() ? next : std::prev(next))->second;
  }

  const Survey& survey_;
  const Listing& listing_;
  const Listing& update_;
  InputAudit& audit_;
  std::map<std::string, SkippedAsset> skipped_;
  std::map<std::string, const SkippedAsset*> failures_;  ///< By the assets' names in the job
  std::map<std::pair<uint64_t, uint64_t>, const SkippedAsset*> by_first_frame_;  ///< Of each run
  std::set<std::string> new_obstacles_;
  std::set<std::string> unusable_;
};

/// Without the frames that a power cut has robbed of a file.
Listing whole_frames_of_update(const fs::path& folder, const DatasetRecord& record) {
  Listing update = Listing::read(folder / kUpdateFolder, record.has_sweeps());
  Mending mending;
  std::mutex mutex;
  visit_in_parallel(update, update.frames, [&](const ListedFrame& frame, LineSource& lines) {
    if (!FrameFiles(update.folder).any_is_lost(lines.line(frame))) return;
    const std::scoped_lock lock(mutex);
    mending.unlist(update, frame);
  });
  return mended(std::move(update), record.description, mending);
}

void forget_unused_fingerprints(const fs::path& folder, const DatasetRecord& record,
                                FingerprintStore& store) {
  const Terms terms = Terms::of(record.description);
  std::set<InputVersion> used(terms.files.begin(), terms.files.end());
  for (const Origin& origin : Listing::read(folder, record.has_sweeps()).origins) {
    used.insert(origin.inputs.begin(), origin.inputs.end());
    if (origin.obstacle) used.insert(*origin.obstacle);
  }
  store.keep_only(used);
  store.save();
}

}  // namespace

Listing begin_update(const fs::path& folder, const DatasetRecord& record, InputAudit& audit,
                     SurveyRequest request, const RunningShards& running,
                     const RenderOptions& rendering) {
  const fs::path place = folder / kUpdateFolder;
  if (read_update_terms(folder) != request.wanted) {
    if (!running.empty() && fs::exists(place))
      throw Busy("another process is updating {} from other inputs", folder.string());
    fs::remove_all(place);
    fs::create_directory(place);
    Json terms;
    request.wanted.store_in(terms);
    replace_file(terms_file(folder), to_text(terms) + "\n", Sync::kYes);
  }
  request.recorded = request.wanted;
  // Mending can list frames again, and those must be looked at too.
  Listing listing =
      mended(Listing::read(place, record.has_sweeps()), record.description, {running});
  Survey survey = Survey::of(std::move(listing), audit, request);
  // To keep them could mix an asset's old and new contents, or show it under two names.
  if (running.empty() && survey.count(Standing::kKept) > 0)
    rendering.warn(
        fmt::format("{} frames of the unfinished update are dropped, since their assets are gone",
                    survey.count(Standing::kKept)));
  Mending mending{running};
  for (const ListedFrame& frame : survey.listing.frames) {
    const Survey::Verdict& verdict = survey.verdict_on(frame);
    if (verdict.standing == Standing::kStale || (!verdict.is_in_job && running.empty()))
      mending.unlist(survey.listing, frame);
  }
  return mended(std::move(survey.listing), record.description, mending);
}

void apply_update(const fs::path& folder, DatasetRecord& record, const Job& job,
                  const DatasetOptions& options, const RenderOptions& rendering) {
  const std::optional<Terms> after = read_update_terms(folder);
  if (!after) return;
  const Terms before = Terms::of(record.description);
  InputAudit audit(folder, job.files(), job.resolved(), &job, rendering.limits);
  const Survey survey =
      Survey::of(mended(Listing::read(folder, record.has_sweeps()), record.description, {}), audit,
                 {before, *after, &job.keys(), &job, true});
  const Listing update = whole_frames_of_update(folder, record);
  UpdateMerger merger(survey, update, audit);
  if (const uint64_t unmade = merger.count_unmade(job.keys()); unmade > 0) {
    rendering.warn(
        fmt::format("the update takes effect once its other {} frames are made", unmade));
    return;
  }

  const Revision revision = merger.plan(before, *after);
  const std::set<std::string>& obstacles = merger.new_obstacles();
  if (!obstacles.empty() && !options.allow_build_change) {
    if (update.frames.empty()) fs::remove_all(folder / kUpdateFolder);
    // The user may mend them, and no shard should then go by another's word that they are bad.
    forget_skipped(folder, merger.unusable());
    throw cannot_replace(folder, obstacles);
  }
  for (const std::string& obstacle : obstacles) rendering.warn("old frames are kept: " + obstacle);
  Transaction transaction(folder);
  revise(survey.listing, record.description, revision, transaction);
  after->store_in(record.description);
  for (const auto& [name, bytes] : record.files()) write_file(transaction.stage(name), bytes);
  transaction.end_update();
  transaction.commit();
  forget_unused_fingerprints(folder, record, audit.store());
}

InputError cannot_replace(const fs::path& folder, const std::set<std::string>& reasons) {
  return InputError(
      "{} is not updated, since some of its frames cannot be made again:{}\nPass "
      "--allow-build-change to keep those as they are",
      folder.string(), as_lines({reasons.begin(), reasons.end()}));
}

}  // namespace shadekiln
