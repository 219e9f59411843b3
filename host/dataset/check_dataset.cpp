#include "host/dataset/check_dataset.h"

#include <tbb/parallel_for_each.h>

#include <mutex>

#include "host/dataset/finish_dataset.h"
#include "host/dataset/frame_content.h"
#include "host/dataset/frame_map.h"
#include "host/dataset/mend.h"
#include "host/dataset/survey.h"
#include "host/dataset/tar_shards.h"
#include "host/dataset/transaction.h"

namespace shadekiln {
namespace {

namespace fs = std::filesystem;

class DatasetChecker {
 public:
  explicit DatasetChecker(const DatasetReader& dataset)
      : dataset_(dataset), folder_(dataset.folder()), record_(DatasetRecord::read(folder_)) {
    for (const char* kind :
         {"missing", "doubled", "stale", "damaged", "not_finite", "blank", "unlabelled"})
      verdict_.keys[kind];
    check_records();
    survey_frames();
    check_lists();
    check_frames();
    if (uses_tars(record_.description)) check_tars();
    check_completeness();
    if (verdict_.problems.empty()) check_indexes();
    summarize_content();
    std::ranges::sort(verdict_.problems);
    for (auto& [kind, keys] : verdict_.keys) std::ranges::sort(keys);
  }

  [[nodiscard]] const DatasetVerdict& verdict() const { return verdict_; }

  /// The dataset must have been locked before it was checked.
  void repair() {
    verdict_.unlisted = mending_.unwanted.size();
    if (record_.description_is_lost) record_.write(folder_);
    mend(survey_.listing, record_.description, mending_);
    for (const std::string& failure : write_indexes(folder_)) note(failure);
  }

 private:
  void note(const std::string& problem) {
    const std::scoped_lock lock(mutex_);
    verdict_.problems.push_back(problem);
    ++verdict_.problem_count;
  }

  void name(const char* kind, const Json& entry) {
    const std::scoped_lock lock(mutex_);
    verdict_.keys[kind].push_back(entry.at("key"));
  }

  /// Returns whether there was none.
  template <class Step>
  bool noting_errors(const Step& step) {
    try {
      step();
      return true;
    } catch (const InputError& error) {
      note(error.what());
    } catch (const Json::exception& error) {
      note(fmt::format("an entry is damaged: {}", error.what()));
    }
    return false;
  }

  void check_records() {
    if (record_.description_is_lost)
      note(fmt::format("{} is missing or damaged", (folder_ / kDescriptionName).string()));
    if (record_.description["format_version"] == 1) record_.plan.reset();
    else if (!record_.plan)
      note(fmt::format("{} is missing or damaged", (folder_ / kRecordName).string()));
    if (Transaction::is_pending(folder_)) note("it was left in the middle of a change");
    if (fs::exists(folder_ / kUpdateFolder))
      verdict_.warnings.emplace_back("an update was begun, and has not taken effect");
  }

  /// Only the job can tell which draws have changed. Without its files, that is left unasked.
  [[nodiscard]] std::optional<Job> reload_job(const fs::path& base) const {
    try {
      return Job(document_from_json(record_.description["job"], kDescriptionName), base, "",
                 {.output = folder_});
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  void survey_frames() {
    Listing listing = Listing::read(folder_, record_.has_sweeps());
    if (!record_.plan) {
      survey_ = {std::move(listing)};
      survey_.verdicts.resize(survey_.listing.frames.size());
      return;
    }
    const Plan& plan = *record_.plan;
    const fs::path base = fs::proximate(folder_ / plan.base);
    InputFiles files(base, {}, folder_);
    for (const auto& [pattern, checksum] : plan.patterns) files.match(pattern);
    SurveyRequest request{Terms::of(record_.description), Terms::of(record_.description),
                          &plan.keys};
    const bool has_same_files = Plan::patterns_of(files) == plan.patterns;
    request.keys_are_old = !has_same_files;
    const bool may_draw_anew = !has_same_files || fs::exists(folder_ / kUpdateFolder);
    const std::optional<Job> job =
        may_draw_anew && !request.recorded.choices.empty() ? reload_job(base) : std::nullopt;
    if (job) {
      request.job = &*job;
      request.wanted.choices = job->choice_checksums();
    }

    InputAudit audit(folder_, files, record_.description["job"]);
    survey_ = Survey::of(std::move(listing), audit, request);
    for (const Survey::Reason& reason : survey_.reasons) {
      if (reason.frames > 0)
        note(fmt::format("{} frames are stale: {}", reason.frames, reason.text));
    }
    if (survey_.unrecorded_inputs > 0 || !audit.store().damaged_file().empty())
      note(
          fmt::format("{} is missing or damaged", ShardFiles{folder_, ""}.fingerprints().string()));
    for (const auto& [name, text] : survey_.gone)
      verdict_.gone_inputs.push_back(audit.path_of(name));
    verdict_.kept_frames = survey_.count(Standing::kKept);
    if (!has_same_files && survey_.gone.empty() && survey_.moves.empty())
      verdict_.warnings.emplace_back("the job's patterns match other files than at its last run");
  }

  void check_lists() {
    for (const Listing::Manifest& shard : survey_.listing.shards) {
      if (shard.damaged_lines > 0)
        note(fmt::format("{} has {} lines that are not whole entries",
                         shard.files.manifest().string(), shard.damaged_lines));
    }
    const int look = Terms::of(record_.description).look;
    uint64_t of_other_look = 0;
    uint64_t outdated = 0;
    for (const ListedFrame& frame : survey_.listing.frames) {
      const Origin& origin = survey_.listing.origins[frame.origin];
      of_other_look += origin.look.value_or(look) != look ? 1 : 0;
      outdated += origin.is_outdated ? 1 : 0;
    }
    if (of_other_look > 0)
      verdict_.warnings.push_back(fmt::format("{} frames have another look", of_other_look));
    if (outdated > 0)
      verdict_.warnings.push_back(
          fmt::format("{} frames were kept from before an update", outdated));
  }

  void check_frames() {
    const Listing& listing = survey_.listing;
    const auto is_repeat = [&](const ListedFrame& frame) {
      return &frame != listing.frames.data() && (&frame)[-1].identity() == frame.identity();
    };
    visit_in_parallel(listing, listing.frames, [&](const ListedFrame& frame, LineSource& lines) {
      const Json entry = lines.entry(frame);
      if (is_repeat(frame)) name("doubled", entry);
      if (survey_.verdict_on(frame).standing == Standing::kStale) name("stale", entry);
      if (check_files(entry)) return;
      name("damaged", entry);
      const std::scoped_lock lock(mutex_);
      mending_.unlist(listing, frame);
    });
    const size_t doubled = verdict_.keys["doubled"].size();
    verdict_.frames = listing.frames.size() - doubled;
    if (doubled > 0) note(fmt::format("{} frames are listed twice", doubled));
  }

  /// Returns whether they are intact.
  bool check_files(const Json& entry) {
    std::map<std::string, std::string> files;
    for (const auto& file : entry["files"].items())
      noting_errors([&] { files.emplace(file.key(), dataset_.read_checked(entry, file.key())); });
    if (entry["files"].empty()) note(fmt::format("frame {} has no files", to_text(entry["key"])));
    if (files.empty() || files.size() < entry["files"].size()) return false;
    return noting_errors([&] {
      const ContentFlaws flaws = find_content_flaws(entry, files, record_.description["job"]);
      if (flaws.is_blank) name("blank", entry);
      if (flaws.has_unlabelled_object) name("unlabelled", entry);
      if (!flaws.not_finite.empty()) name("not_finite", entry);
      for (const std::string& output : flaws.not_finite)
        note(fmt::format("the {} of frame {} holds a NaN or an infinity", output,
                         entry["key"].get<std::string>()));
    });
  }

  void check_tars() {
    std::map<std::string, size_t> listed;
    for (const auto& [tar, parts] : TarName::all_in(folder_, split_names(record_.description)))
      listed[tar] = 0;
    for (const ListedFrame& frame : survey_.listing.frames) {
      if (frame.tar != ListedFrame::kLoose) ++listed[survey_.listing.tars[frame.tar]];
    }
    tbb::parallel_for_each(listed, [&](const std::pair<const std::string, size_t>& tar) {
      noting_errors([&] { check_tar(tar.first, tar.second); });
    });
  }

  /// Each sample ends with its entry, whose name has only one dot.
  void check_tar(const std::string& tar, size_t listed) {
    const TarContents contents = TarContents::of(inside(folder_, tar));
    const auto samples =
        static_cast<size_t>(std::ranges::count_if(contents.members, [](const auto& member) {
          return std::ranges::count(member.name, '.') == 1;
        }));
    if (contents.ends_rightly && samples == listed) return;
    note(fmt::format(
        "{} is damaged or unfinished: a reader finds {} frames in it, and {} are listed",
        (folder_ / tar).string(), samples, listed));
    const std::scoped_lock lock(mutex_);
    mending_.damaged_tars.insert(tar);
  }

  void check_completeness() {
    const std::map<std::string, SkippedAsset> skipped = read_skipped(folder_);
    verdict_.skipped_assets = skipped.size();
    for (const auto& [path, asset] : skipped) verdict_.skipped_frames += asset.frames;
    if (verdict_.frames == 0) note("it has no frames");
    uint64_t missing = 0;
    if (record_.plan) {
      verdict_.expected_frames = record_.plan->keys.frame_count();
      missing = name_missing(record_.plan->keys, skipped);
    } else if (record_.description.contains("frames")) {
      // Version 1 has a count, and no keys.
      const uint64_t expected = verdict_.expected_frames.emplace(record_.description["frames"]);
      missing = expected - min(verdict_.frames + verdict_.skipped_frames, expected);
    }
    if (missing > 0)
      note(fmt::format("{} of the job's {} frames are missing", missing,
                       verdict_.expected_frames.value_or(0)));
  }

  /// Returns how many there are.
  uint64_t name_missing(const FrameKeys& keys, const std::map<std::string, SkippedAsset>& skipped) {
    constexpr size_t kMostNamed = 1'000'000;
    FrameMap map(keys);
    for (const ListedFrame& frame : survey_.listing.frames) map.cover(frame);
    map.cover(skipped);
    std::vector<std::string>& named = verdict_.keys["missing"];
    for (const auto& [first, end] : map.gaps()) {
      for (uint64_t index = first; index < end && named.size() < kMostNamed; ++index) {
        const uint64_t variant = index / keys.views;
        const std::string prefix =
            keys.prefix(keys.name_of(keys.stem, keys.steps_of(variant)), keys.hash_of(variant),
                        record_.repeats_then(variant / keys.variants_per_repeat()));
        named.push_back(frame_key(prefix, index % keys.views));
      }
    }
    return map.missing_count();
  }

  void check_indexes() {
    const auto compare = [&](const fs::path& file, const std::string& bytes) {
      noting_errors([&] {
        if (read_file(file) != bytes) note(file.string() + " does not match the manifest");
      });
    };
    noting_errors([&] {
      for (const std::string& failure : dataset_.make_indexes(compare)) note(failure);
    });
  }

  void summarize_content() {
    if (const size_t count = verdict_.keys["blank"].size(); count > 0)
      verdict_.warnings.push_back(fmt::format("{} frames are blank", count));
    if (const size_t count = verdict_.keys["unlabelled"].size(); count > 0)
      verdict_.warnings.push_back(fmt::format("{} frames show an object with no label", count));
  }

  const DatasetReader& dataset_;
  fs::path folder_;
  DatasetRecord record_;
  Survey survey_{};
  Mending mending_;
  DatasetVerdict verdict_;
  std::mutex mutex_;
};

}  // namespace

DatasetVerdict check_dataset(DatasetReader& dataset) { return DatasetChecker(dataset).verdict(); }

DatasetVerdict repair_dataset(const fs::path& folder) {
  read_description(folder);  // So that no lock is left in a folder that is not a dataset.
  const OutputFile lock = lock_dataset(folder);
  if (!running_shards(folder).empty())
    throw Busy("another process is writing to {}", folder.string());
  const DatasetReader dataset(folder);
  DatasetChecker checker(dataset);
  checker.repair();
  return checker.verdict();
}

}  // namespace shadekiln
