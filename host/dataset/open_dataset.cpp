#include "host/dataset/open_dataset.h"

#include "host/dataset/categories.h"
#include "host/dataset/frame_map.h"
#include "host/dataset/mend.h"
#include "host/dataset/migration.h"
#include "host/dataset/update.h"
#include "host/render/look.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

class DatasetOpener {
 public:
  DatasetOpener(const fs::path& folder, const Job& job, const DatasetOptions& options,
                const RenderOptions& rendering, Claim& claim)
      : folder_(folder),
        job_(job),
        options_(options),
        rendering_(rendering),
        record_(claim.record),
        description_(claim.record.description),
        running_(running_shards(folder)),
        audit_(folder, job.files(), job.resolved(), &job, rendering.limits, rendering.stop) {}

  OpenDataset open(const Fingerprints& shared) {
    wanted_ = {kLook, {}, job_.choice_checksums()};
    for (const auto& [name, fingerprint] : shared) {
      wanted_.files[name] = fingerprint->text();
      audit_.add(name, *fingerprint);
    }
    Listing listing = list();
    const bool is_version_1 = description_["format_version"] == 1;
    if (is_version_1 && !running_.empty())
      throw Busy("an earlier release is writing to {}", folder_.string());
    if (is_version_1) upgrade_description(description_, listing, job_, shared);
    Survey survey = survey_or_refuse(std::move(listing));

    // Nothing on the disk has changed up to here.
    if (mend_and_unlist(survey)) survey = survey_or_refuse(list());
    // Only now, since mending can find frames in tar files.
    if (survey.listing.frames.empty() && running_.empty()) wanted_.store_in(description_);
    // The estimator can differ from the record's only in a dataset of look 1; see check_same_job.
    const bool adds_frames =
        options_.update || options_.allow_build_change || survey.listing.frames.empty();
    if (adds_frames) description_["job"]["render"] = job_.resolved()["render"];
    record_the_job();
    save_fingerprints();
    if (upgrade_entries(survey, description_, running_)) survey = survey_or_refuse(list());
    if (is_version_1 && !std::ranges::all_of(survey.listing.origins, [](const Origin& origin) {
          return origin.inputs.empty();
        }))
      rendering_.warn(
          "this dataset is from before fingerprints, so its swept and drawn inputs could not be "
          "checked; they are recorded as they are now");
    forget_skipped_of_other_divisions();

    std::optional<Listing> update;
    const bool has_work = survey.count(Standing::kStale) > 0 || Terms::of(description_) != wanted_;
    if (options_.update && has_work)
      update = begin_update(folder_, record_, audit_, request(), running_, rendering_);
    else if (!has_work && running_.empty() && fs::remove_all(folder_ / kUpdateFolder) > 0)
      rendering_.warn("an unfinished update is no longer needed, and is dropped");
    return {record_,
            std::move(survey),
            std::move(update),
            {audit_.store(), job_, rendering_.limits.allow_outside_files}};
  }

 private:
  [[nodiscard]] Listing list() const { return Listing::read(folder_, record_.has_sweeps()); }

  [[nodiscard]] SurveyRequest request() const {
    return {Terms::of(description_), wanted_,          &job_.keys(), &job_,
            options_.update,         !running_.empty()};
  }

  Survey survey_or_refuse(Listing listing) {
    Survey survey = Survey::of(std::move(listing), audit_, request());
    // A copy of a folder under another name is known by its contents.
    if (description_["inputs"]["folder"] != parse_json(to_text(job_.source())) &&
        survey.unchanged_inputs <= wanted_.files.size() && !survey.listing.frames.empty())
      throw different_job(folder_, "inputs/folder");
    if (options_.update) refuse_lost_sources(survey);
    else refuse_changes(survey);
    return survey;
  }

  void refuse_changes(const Survey& survey) const {
    std::vector<std::string> reasons;
    for (const Survey::Reason& reason : survey.reasons) {
      if (reason.frames > 0 || reason.is_of_terms) reasons.push_back(reason.text);
    }
    if (!reasons.empty()) {
      std::ranges::sort(reasons);
      throw InputError(
          "{} no longer matches its inputs:{}\nPass --update to make {} of its frames again, or "
          "choose another folder",
          folder_.string(), as_lines(reasons), survey.count(Standing::kStale));
    }
    const int look = Terms::of(description_).look;
    if (look == kLook || options_.allow_build_change || survey.listing.frames.empty()) return;
    FrameMap map(job_.keys());
    for (const ListedFrame& frame : survey.listing.frames) map.cover(frame);
    const auto skipped = read_skipped(folder_);
    map.cover(skipped);
    // A list of version 1 only counts its frames. If one has been mended, the writer refuses.
    uint64_t counted = 0;
    for (const auto& [path, asset] : skipped) counted += asset.runs.empty() ? asset.frames : 0;
    if (map.missing_count() > counted) throw different_look(folder_, look);
  }

  void refuse_lost_sources(const Survey& survey) const {
    std::set<std::string> gone;
    for (const ListedFrame& frame : survey.listing.frames) {
      const Survey::Verdict& verdict = survey.verdict_on(frame);
      if (verdict.standing != Standing::kStale || verdict.is_in_job) continue;
      if (const std::string* name = survey.gone_input_of(frame))
        gone.insert(audit_.path_of(*name) + " is gone");
    }
    if (!gone.empty() && !options_.allow_build_change) throw cannot_replace(folder_, gone);
  }

  [[nodiscard]] bool mend_and_unlist(const Survey& survey) const {
    Mending mending{running_};
    for (const ListedFrame& frame : survey.listing.frames) {
      if (survey.verdict_on(frame).standing == Standing::kAbandoned)
        mending.unlist(survey.listing, frame);
    }
    if (!mending.unwanted.empty())
      rendering_.warn(
          fmt::format("{} frames have lost their files and their assets, and are unlisted",
                      mending.unwanted.size()));
    return mend(survey.listing, description_, mending);
  }

  void save_fingerprints() {
    const ShardFiles own{folder_, shard_suffix(options_.shard)};
    if (running_.empty()) audit_.store().save();
    else audit_.store().save_news(own);
  }

  void record_the_job() {
    if (variants_in(description_) < job_.keys().repeats) {
      description_["earlier_variants"].push_back(variants_in(description_));
      description_["job"]["variants"] = job_.keys().repeats;
    }
    description_["inputs"]["folder"] = job_.source();
    if (std::ranges::count(job_.outputs(), Output::kBoxes, &OutputSpec::output) > 0) {
      Categories categories = Categories::of(description_);
      categories.extend(job_.catalog(), rendering_.warn);
      categories.store_in(description_);
    }

    const fs::path base = fs::relative(job_.files().base() / ".", folder_);
    Plan plan{job_.keys(), base, Plan::patterns_of(job_.files())};
    const std::optional<Plan> earlier = record_.plan;
    // A shard that listed the job's folder sooner can get here later.
    if (earlier && !running_.empty() && earlier->keys.frame_count() > job_.frame_count())
      plan = *earlier;
    const uint64_t shards = options_.shard.count;
    if (earlier && earlier->deal && earlier->deal->shards == shards) plan.deal = earlier->deal;
    else if (shards > 1) plan.deal = {shards, job_.keys()};
    description_["frame_count"] = plan.keys.frame_count();
    record_.plan = std::move(plan);
    record_.write(folder_);
  }

  /// Every asset gets another try, so this division's lists replace theirs.
  void forget_skipped_of_other_divisions() const {
    const ShardFiles own{folder_, shard_suffix(options_.shard)};
    for (const ShardFiles& other : ShardFiles::all_in(folder_)) {
      if (!other.goes_with(own)) fs::remove(other.skipped());
    }
  }

  const fs::path& folder_;
  const Job& job_;
  const DatasetOptions& options_;
  const RenderOptions& rendering_;
  DatasetRecord& record_;
  Json& description_;
  RunningShards running_;
  InputAudit audit_;
  Terms wanted_;
};

}  // namespace

void open_dataset(const fs::path& folder, const Job& job, const Device& device,
                  const DatasetOptions& options, const RenderOptions& rendering,
                  const Fingerprints& shared, const std::function<void(OpenDataset)>& take_over) {
  try {
    Claim claim = claim_folder(folder, job, device, options);
    refuse_rivals({folder, shard_suffix(options.shard)});
    take_over(DatasetOpener(folder, job, options, rendering, claim).open(shared));
  } catch (const std::system_error& error) {
    const bool is_of_lock = std::string_view(error.what()).starts_with("cannot lock");
    throw InputError("cannot {} {}: {}", is_of_lock ? "lock" : "write to", folder.string(),
                     error.code().message());
  }
}

void refuse_rivals(const ShardFiles& shard) {
  if (is_running(shard)) throw Busy("another process is writing to {}", shard.folder.string());
  for (const ShardFiles& other : ShardFiles::all_in(shard.folder)) {
    if (!other.goes_with(shard) && is_running(other))
      throw InputError("another process is writing to {}, with another number of shards",
                       shard.folder.string());
  }
}

InputError different_look(const fs::path& folder, int look) {
  return InputError(
      "{} was rendered with look {}, and this build's pictures have look {}; pass --update to "
      "render it all again, or --allow-build-change to mix the two",
      folder.string(), look, kLook);
}

}  // namespace shadekiln
