#include "host/dataset/survey.h"

#include "host/dataset/frame_files.h"
#include "host/dataset/frame_map.h"
#include "host/dataset/moves.h"

namespace shadekiln {
namespace {

class Surveyor {
 public:
  Surveyor(Survey& survey, InputAudit& audit, const SurveyRequest& request)
      : survey_(survey), listing_(survey.listing), audit_(audit), request_(request) {}

  void run() {
    survey_.verdicts.resize(listing_.frames.size());
    adopt_fingerprints();
    examine_inputs();
    find_abandoned();
    find_moves();
    compare_terms();
    std::optional<FrameMap> map;
    if (request_.keys != nullptr) map.emplace(*request_.keys);
    std::vector<std::optional<uint32_t>> by_origin;
    for (const Origin& origin : listing_.origins) by_origin.push_back(change_in(origin));
    for (const ListedFrame& frame : listing_.frames) {
      Survey::Verdict& verdict = survey_.verdicts[listing_.position_of(frame)];
      verdict.is_in_job = !map || map->variant_of(frame);
      if (verdict.standing != Standing::kAbandoned) judge(frame, by_origin[frame.origin], verdict);
    }
  }

 private:
  [[nodiscard]] bool is_gone(const InputVersion& input) const {
    return !input.second.empty() && audit_.finding(input).kind == Finding::Kind::kGone;
  }

  uint32_t reason(const std::string& text) {
    const auto [found, added] = reasons_.try_emplace(text, survey_.reasons.size());
    if (added) survey_.reasons.push_back({text});
    return found->second;
  }

  void adopt_fingerprints() {
    if (!audit_.can_load()) return;
    std::set<std::string> names;
    for (const Origin& origin : listing_.origins) {
      if (origin.is_recorded) continue;
      for (const auto& [name, fingerprint] : origin.inputs) names.insert(name);
    }
    const std::map<std::string, std::string> taken = audit_.adopt_fingerprints(names);
    for (Origin& origin : listing_.origins) {
      if (origin.is_recorded) continue;
      for (auto& [name, fingerprint] : origin.inputs) fingerprint = taken.at(name);
    }
  }

  void examine_inputs() {
    std::set<InputVersion> inputs;
    std::set<InputVersion> obstacles;
    for (const Origin& origin : listing_.origins) {
      inputs.insert(origin.inputs.begin(), origin.inputs.end());
      if (origin.obstacle) obstacles.insert(*origin.obstacle);
    }
    audit_.examine(obstacles);
    inputs.insert(request_.recorded.files.begin(), request_.recorded.files.end());
    std::erase_if(inputs, [](const InputVersion& input) { return input.second.empty(); });
    audit_.examine(inputs);
    for (const InputVersion& input : inputs) {
      const Finding& finding = audit_.finding(input);
      if (finding.kind == Finding::Kind::kSame) settled_.insert(input.first);
      if (finding.lacks_record) ++survey_.unrecorded_inputs;
      if (finding.kind == Finding::Kind::kGone) any_is_gone_ = true;
    }
    survey_.unchanged_inputs = settled_.size();
  }

  void find_abandoned() {
    if (!any_is_gone_) return;
    std::vector<bool> lacks_source;
    for (const Origin& origin : listing_.origins)
      lacks_source.push_back(std::ranges::any_of(
          origin.inputs, [&](const InputVersion& input) { return is_gone(input); }));
    std::vector<int64_t> tar_sizes;
    for (const std::string& tar : listing_.tars)
      tar_sizes.push_back(FileState::stamp(inside(listing_.folder, tar)).size);
    const FrameFiles files(listing_.folder);
    visit_in_parallel(listing_, listing_.frames, [&](const ListedFrame& frame, LineSource& lines) {
      if (lacks_source[frame.origin] &&
          (frame.tar == ListedFrame::kLoose
               ? files.any_is_lost(lines.line(frame))
               : static_cast<int64_t>(frame.tar_end) > tar_sizes[frame.tar]))
        survey_.verdicts[listing_.position_of(frame)].standing = Standing::kAbandoned;
    });
    for (const ListedFrame& frame : listing_.frames) {
      if (!lacks_source[frame.origin] || survey_.verdict_on(frame).standing == Standing::kAbandoned)
        continue;
      lacks_source[frame.origin] = false;  // Once is enough.
      for (const InputVersion& input : listing_.origins[frame.origin].inputs) {
        if (is_gone(input)) survey_.gone.insert(input);
      }
    }
  }

  void find_moves() {
    std::set<InputVersion> gone = survey_.gone;
    std::erase_if(gone, [&](const InputVersion& input) {
      return request_.others_are_running && FileState::stamp(audit_.path_of(input.first)).exists();
    });
    survey_.moves = shadekiln::find_moves(audit_, gone, settled_);
    for (const auto& [input, name] : survey_.moves) survey_.gone.erase(input);
  }

  void compare_terms() {
    // With no frames, there is nothing that they could be at odds with.
    if (listing_.frames.empty() && !request_.others_are_running) return;
    for (const InputVersion input : request_.recorded.files) {
      const Finding& finding = audit_.finding(input);
      const auto wanted = request_.wanted.files.find(input.first);
      if (finding.kind == Finding::Kind::kGone) survey_.gone.insert(input);
      if (wanted != request_.wanted.files.end() && wanted->second != input.second)
        shared_change_ = reason(finding.kind == Finding::Kind::kChanged
                                    ? finding.message
                                    : audit_.path_of(input.first) + " has changed");
      else if (finding.kind == Finding::Kind::kChanged && !request_.update)
        shared_change_ = reason(finding.message);
    }
    for (const auto& [path, checksums] : request_.wanted.choices) {
      const auto recorded = request_.recorded.choices.find(path);
      if (recorded == request_.recorded.choices.end() || recorded->second != checksums)
        choice_change_ = reason(fmt::format("the choice at {} now matches other files", path));
    }
    for (Survey::Reason& found : survey_.reasons) found.is_of_terms = true;
    if (choice_change_ && !shared_change_) find_changed_draws();
  }

  void find_changed_draws() {
    const Job& job = *request_.job;
    FrameMap map(job.keys());
    std::vector<std::optional<uint64_t>> variants;
    for (const ListedFrame& frame : listing_.frames) variants.push_back(map.variant_of(frame));
    draw_changed_.resize(variants.size());
    visit_in_parallel(listing_, listing_.frames, [&](const ListedFrame& frame, LineSource& lines) {
      const size_t position = listing_.position_of(frame);
      // What an asset that is gone would draw cannot be known.
      draw_changed_[position] = 1;
      if (!variants[position]) return;
      const Json entry = lines.entry(frame);
      std::set<std::string> unusable;
      for (const Json& name : entry.value("redrawn", Json::array()))
        unusable.insert(unescape_file_name(name.get<std::string>()));
      const Json now = job.parameters(job.variant(*variants[position], frame.view, unusable));
      draw_changed_[position] = to_text(now) != to_text(entry.at("parameters")) ? 1 : 0;
    });
  }

  std::optional<uint32_t> change_in(const Origin& origin) {
    std::optional<uint32_t> found;
    for (const InputVersion& input : origin.inputs) {
      if (input.second.empty()) continue;
      const Finding& finding = audit_.finding(input);
      if (finding.kind == Finding::Kind::kChanged) found = reason(finding.message);
      if (const auto move = survey_.moves.find(input); move != survey_.moves.end())
        found = reason(fmt::format("{} has moved to {}", audit_.path_of(input.first),
                                   audit_.path_of(move->second)));
    }
    return found;
  }

  void judge(const ListedFrame& frame, std::optional<uint32_t> change, Survey::Verdict& verdict) {
    const Origin& origin = listing_.origins[frame.origin];
    const bool lacks_source = survey_.gone_input_of(frame) != nullptr;
    // The user has been asked about these already. An update tries again, as limits may have risen.
    if (origin.is_outdated &&
        (lacks_source || (!request_.update && audit_.still_stands(origin.obstacle)))) {
      verdict.standing = Standing::kKept;
      return;
    }
    if (!change) change = shared_change_;
    if (!change && !draw_changed_.empty() && draw_changed_[listing_.position_of(frame)] != 0)
      change = choice_change_;
    if (!change && origin.is_outdated)
      change = reason("frames that an update had to keep can now be made again");
    if (!change && !verdict.is_in_job && !lacks_source && !request_.keys_are_old)
      change = reason("some frames are no longer in the job");
    if (!change && request_.update &&
        origin.look.value_or(request_.recorded.look) != request_.wanted.look) {
      change = reason("the renderer's look has changed");
      survey_.reasons[*change].is_only_the_look = true;
    }
    verdict.standing = change         ? Standing::kStale
                       : lacks_source ? Standing::kKept
                                      : Standing::kCurrent;
    if (change) ++survey_.reasons[verdict.reason = *change].frames;
  }

  Survey& survey_;
  Listing& listing_;
  InputAudit& audit_;
  const SurveyRequest& request_;
  std::set<std::string> settled_;
  bool any_is_gone_ = false;
  std::map<std::string, uint32_t> reasons_;
  std::optional<uint32_t> shared_change_;
  std::optional<uint32_t> choice_change_;
  std::vector<uint8_t> draw_changed_;  ///< For each frame
};

}  // namespace

Survey Survey::of(Listing listing, InputAudit& audit, const SurveyRequest& request) {
  Survey survey{std::move(listing)};
  Surveyor(survey, audit, request).run();
  return survey;
}

const std::string* Survey::gone_input_of(const ListedFrame& frame) const {
  if (gone.empty()) return nullptr;
  for (const InputVersion& input : listing.origins[frame.origin].inputs) {
    if (gone.contains(input)) return &input.first;
  }
  return nullptr;
}

std::string as_lines(const std::vector<std::string>& items) {
  constexpr size_t kMostShown = 20;
  std::string lines;
  for (size_t i = 0; i < min(items.size(), kMostShown); ++i) lines += "\n  " + items[i];
  if (items.size() > kMostShown) lines += fmt::format("\n  and {} more", items.size() - kMostShown);
  return lines;
}

}  // namespace shadekiln
