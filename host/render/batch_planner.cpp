#include "host/render/batch_planner.h"

#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>

namespace shadekiln {
namespace {

/// A batch ends early once it has loaded this much, so that few assets are held at a time.
constexpr size_t kMaxAssetBytes = size_t{256} << 20U;
/// And once it has this many objects, counted over its frames.
constexpr size_t kMaxDraws = size_t{1} << 18U;
/// And once its depth and irradiance maps take this much.
constexpr size_t kMaxMapBytes = size_t{256} << 20U;

}  // namespace

BatchPlanner::BatchPlanner(const Job& job, Selection selection, AssetCache& assets, FrameSink& sink,
                           Warn warn)
    : job_(job),
      selection_(std::move(selection)),
      assets_(assets),
      sink_(sink),
      warn_(std::move(warn)) {}

Batch BatchPlanner::next(const SizeRule& size_of) {
  const std::deque<Upcoming>& waiting = upcoming_.empty() ? read_ : upcoming_;
  last_start_ = {waiting.empty() ? unseen_frame_
                                 : waiting.front().views.variant * job_.view_count() +
                                       waiting.front().views.first,
                 done_};
  Batch batch;
  try {
    fill(batch, size_of);
  } catch (const OutOfMemory&) {
    // What is planned so far may fit without the scene that did not.
    if (batch.frames.empty()) throw;
  }
  return batch;
}

void BatchPlanner::rewind(const Mark& mark) {
  upcoming_.clear();
  read_.clear();
  unseen_frame_ = mark.frame;
  done_ = mark.done;
  scene_.reset();
}

void BatchPlanner::fill(Batch& batch, const SizeRule& size_of) {
  const size_t loaded_before = assets_.bytes_loaded();
  size_t limit = 1;
  size_t map_bytes = 0;
  for (size_t draws = 0; batch.frames.size() < limit && draws < kMaxDraws && seek();) {
    const SceneSpec& spec = scene_->variant.scene;
    if (batch.scenes.empty() || batch.scenes.back() != scene_ || scene_->maps_follow_camera) {
      map_bytes += scene_->map_bytes;
      if (map_bytes > kMaxMapBytes && !batch.frames.empty()) return;
    }
    if (batch.scenes.empty()) {
      limit = size_of(spec);
      batch.scenes.push_back(scene_);
    } else if (batch.scenes.back() != scene_) {
      const bool alike = spec.image == batch.settings().image &&
                         spec.render == batch.settings().render &&
                         scene_->integrator == batch.scenes.front()->integrator &&
                         scene_->is_simple == batch.scenes.front()->is_simple;
      if (!alike || assets_.bytes_loaded() - loaded_before > kMaxAssetBytes) return;
      batch.scenes.push_back(scene_);
    }
    const uint64_t view = upcoming_.front().views.first++;
    batch.frames.push_back(
        {static_cast<uint32_t>(batch.scenes.size() - 1), view, scene_->camera(view)});
    draws += spec.objects.size();
    ++done_;
    if (job_.draws_per_frame()) scene_.reset();
  }
}

void BatchPlanner::pass_finished(Upcoming& upcoming) {
  for (Selection::Run& views = upcoming.views;
       views.first < views.end && upcoming.is_finished(views.first); ++views.first)
    ++done_;
}

void BatchPlanner::read_ahead() {
  constexpr size_t kAtOnce = 128;
  const uint64_t views = job_.view_count();
  std::deque<Upcoming> read;
  uint64_t unseen = unseen_frame_;
  for (std::optional<Selection::Run> run;
       read.size() < kAtOnce && (run = selection_.next(unseen / views));) {
    if (run->variant == unseen / views) run->first = max(run->first, unseen % views);
    unseen = (run->variant + 1) * views;
    read.push_back({*run, {}});
  }
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(size_t{0}, read.size(), [&](size_t i) {
      const Selection::Run& run = read[i].views;
      read[i].finished = sink_.finished_views(run);
      if (read[i].finished.size() < run.end - run.first)
        read[i].variant = std::make_unique<Variant>(job_.variant(run.variant, run.first));
    });
  });
  read_ = std::move(read);
  unseen_frame_ = unseen;
}

void BatchPlanner::look_ahead() {
  constexpr size_t kMaxUpcoming = 256;
  while (upcoming_.empty() || (upcoming_.size() < kMaxUpcoming && assets_.can_prefetch())) {
    if (read_.empty()) read_ahead();
    if (read_.empty()) return;
    Upcoming upcoming = std::move(read_.front());
    read_.pop_front();
    pass_finished(upcoming);
    if (upcoming.views.first >= upcoming.views.end) continue;
    for (const ObjectSpec& object : upcoming.variant->scene.objects)
      upcoming.loads.push_back(assets_.prefetch(object));
    upcoming_.push_back(std::move(upcoming));
  }
}

bool BatchPlanner::seek() {
  for (;;) {
    if (!scene_) look_ahead();
    if (upcoming_.empty()) return false;
    Upcoming& next = upcoming_.front();
    pass_finished(next);
    if (next.views.first >= next.views.end) {
      upcoming_.pop_front();
      scene_.reset();
      continue;
    }
    if (!scene_) scene_ = load_next_scene();
    if (scene_) return true;
  }
}

std::shared_ptr<const Scene> BatchPlanner::load_next_scene() {
  Upcoming& next = upcoming_.front();
  std::vector<FileReference> met;
  std::shared_ptr<const void> loaded;
  for (std::set<std::string> unusable;;) {
    try {
      const std::unique_ptr<Variant> variant = std::move(next.variant);
      auto scene = std::make_shared<const Scene>(
          load_scene(variant && !job_.draws_per_frame()
                         ? std::move(*variant)
                         : job_.variant(next.views.variant, next.views.first, unusable, met),
                     assets_));
      next.loads.clear();
      return scene;
    } catch (const BadInputs& bad) {
      // One that comes up again has nothing to take its place.
      const auto stays = std::ranges::find_if(bad.inputs(), [&](const BadInput& input) {
        return input.file.choice == nullptr || unusable.contains(input.file.name);
      });
      if (stays != bad.inputs().end()) {
        skip(*stays);
        return nullptr;
      }
      loaded = bad.loaded();
      for (const BadInput& input : bad.inputs()) {
        unusable.insert(input.file.name);
        met.push_back(input.file);
        if (warn_once(input)) sink_.skip(input, {}, 0);
      }
    }
  }
}

bool BatchPlanner::warn_once(const BadInput& input) {
  const bool is_first = bad_assets_.insert(input.file.path).second;
  if (is_first) warn_(fmt::format("skipped an asset: {}", input.reason));
  return is_first;
}

void BatchPlanner::skip(const BadInput& input) {
  Upcoming& next = upcoming_.front();
  Selection::Run run = next.views;
  if (job_.draws_per_frame()) run.end = run.first + 1;
  const uint64_t finished = std::ranges::lower_bound(next.finished, run.end) -
                            std::ranges::lower_bound(next.finished, run.first);
  done_ += run.end - run.first;
  next.views.first = run.end;
  const uint64_t position = run.variant * job_.view_count() + run.end;
  if (position <= skipped_until_) return;
  skipped_until_ = position;
  warn_once(input);
  sink_.skip(input, run, run.end - run.first - finished);
}

void BatchPlanner::report_left_out() {
  for (const auto& [path, reason] : job_.files().left_out()) {
    const BadInput input{{path, ""}, reason};
    if (warn_once(input)) sink_.skip(input, {}, 0);
  }
}

bool BatchPlanner::skip_next(const std::string& reason) {
  if (upcoming_.empty()) return false;
  const Selection::Run& views = upcoming_.front().views;
  const std::vector<ObjectSpec> objects = job_.variant(views.variant, views.first).scene.objects;
  const auto asset = std::ranges::find_if(objects, &ObjectSpec::is_swept_asset);
  if (asset == objects.end()) return false;
  skip({asset->mesh, fmt::format("{} {}", asset->mesh.path.string(), reason)});
  return true;
}

}  // namespace shadekiln
