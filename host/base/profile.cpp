#include "host/base/profile.h"

#include <fmt/format.h>

#include <utility>

namespace shadekiln {

namespace {

struct Resource {
  std::string_view name;
  Stage first;
  Stage last;
  bool has_every_core;
  std::string_view advice;
};

constexpr std::array<Resource, 5> kResources{{
    {"loaders", Stage::kLoad, Stage::kLoad, true,
     "More cores, smaller textures or more views of each asset would help."},
    {"planner", Stage::kPlan, Stage::kLaunch, false,
     "It is one thread, so several processes with --shard would help."},
    {"device", Stage::kVisibility, Stage::kDownload, false,
     "A faster device, or fewer samples, lights or pixels, would help."},
    {"file makers", Stage::kMakeFiles, Stage::kMakeFiles, true,
     "A GPU encodes PNG itself, and --format webdataset creates few files."},
    {"writer", Stage::kWrite, Stage::kWrite, false,
     "A faster disk, smaller outputs or several processes with --shard would help."},
}};

constexpr std::array<std::string_view, kStageCount> kStageNames{
    "parsing and decoding",
    "",
    "reading the job",
    "uploads, mip levels and BVHs",
    "packing and launching",
    "visibility",
    "camera",
    "surface",
    "interior",
    "shading",
    "occlude",
    "intersect",
    "film",
    "labels",
    "encoding",
    "downloads",
    "encoding, checksums and loose files",
    "tar files and the manifest"};

template <class Visit>
void each_stage(const Resource& resource, const Visit& visit) {
  for (auto i = static_cast<size_t>(resource.first); i <= static_cast<size_t>(resource.last); ++i)
    visit(i);
}

thread_local Profile::Scope* innermost_scope = nullptr;

}  // namespace

Profile::Scope::Scope(Profile* profile, Stage stage) : profile_(profile), stage_(stage) {
  if (profile_ == nullptr) return;
  outer_ = std::exchange(innermost_scope, this);
  if (outer_ != nullptr) outer_->profile_->leave(outer_->stage_);
  profile_->enter(stage_);
}

Profile::Scope::~Scope() {
  if (profile_ == nullptr) return;
  profile_->leave(stage_);
  if (outer_ != nullptr) outer_->profile_->enter(outer_->stage_);
  innermost_scope = outer_;
}

Profile::Profile(int cores, std::function<double()> clock)
    : cores_(cores), clock_(std::move(clock)), start_(clock_()), counted_until_(start_) {}

// Stages that run at once on a device share it, so together they are charged the time only once.
void Profile::count(Stage stage, int change) {
  const std::scoped_lock lock(mutex_);
  const double now = clock_();
  const double elapsed = now - std::exchange(counted_until_, now);
  for (const Resource& resource : kResources) {
    int users = 0;
    each_stage(resource, [&](size_t i) { users += active_[i]; });
    const int shares = std::max(users, resource.has_every_core ? cores_ : 1);
    each_stage(resource, [&](size_t i) { seconds_[i] += elapsed * active_[i] / shares; });
  }
  active_[static_cast<size_t>(stage)] += change;
}

Json Profile::summary() const {
  const std::scoped_lock lock(mutex_);
  const double seconds = std::max(clock_() - start_, 1e-9);
  Json summary{{"seconds", seconds}, {"limit", nullptr}};
  double busiest = 0.25;  // Less than this holds nothing up.
  for (const Resource& resource : kResources) {
    double busy = 0;
    Json stages;
    each_stage(resource, [&](size_t i) {
      stages[std::string(kStageNames[i])] = seconds_[i] / seconds;
      busy += seconds_[i] / seconds;
    });
    summary["resources"].push_back({{"name", resource.name}, {"busy", busy}, {"stages", stages}});
    if (busy > busiest) summary["limit"] = resource.name;
    busiest = std::max(busiest, busy);
  }
  return summary;
}

std::string profile_as_text(const Json& summary) {
  std::string text =
      fmt::format("How busy each part was over {:.2f} s:\n", summary["seconds"].get<double>());
  for (const Json& resource : summary["resources"]) {
    text += fmt::format("{:4.0f}%  {}\n", 100 * resource["busy"].get<double>(),
                        resource["name"].get<std::string>());
    for (const auto& [name, busy] : resource["stages"].items())
      text += fmt::format("{:10.0f}%  {}\n", 100 * busy.get<double>(), name);
  }
  if (summary["limit"].is_null())
    return text + "The job was too short, or too idle, for any part to limit it.\n";
  const Resource& limit =
      *std::ranges::find(kResources, summary["limit"].get<std::string>(), &Resource::name);
  return text + fmt::format("The limit: the {}. {}\n", limit.name, limit.advice);
}

}  // namespace shadekiln
