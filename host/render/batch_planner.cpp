#include "host/render/batch_planner.h"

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

BatchPlanner::BatchPlanner(const Job& job, AssetCache& assets, FrameSink& sink, Warn warn)
    : job_(job), assets_(assets), sink_(sink), warn_(std::move(warn)) {}

Batch BatchPlanner::next(const SizeRule& size_of) {
  batch_start_ = position_;
  Batch batch;
  try {
    fill(batch, size_of);
  } catch (const OutOfMemory&) {
    // What is planned so far may fit without the scene that did not.
    if (batch.frames.empty()) throw;
  }
  return batch;
}

void BatchPlanner::undo() {
  position_ = batch_start_;
  scene_.reset();
}

void BatchPlanner::fill(Batch& batch, const SizeRule& size_of) {
  const size_t loaded_before = assets_.bytes_loaded();
  size_t limit = 1;
  size_t map_bytes = 0;
  for (size_t draws = 0; batch.frames.size() < limit && draws < kMaxDraws && seek(); ++position_) {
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
                         scene_->shading == batch.scenes.front()->shading;
      if (!alike || assets_.bytes_loaded() - loaded_before > kMaxAssetBytes) return;
      batch.scenes.push_back(scene_);
    }
    const uint64_t view = position_ % job_.view_count();
    batch.frames.push_back(
        {static_cast<uint32_t>(batch.scenes.size() - 1), view, spec.cameras.at(view)});
    draws += spec.objects.size();
  }
}

bool BatchPlanner::seek() {
  const uint64_t views = job_.view_count();
  while (position_ < job_.frame_count()) {
    const uint64_t index = position_ / views;
    const uint64_t end = (index + 1) * views;
    std::optional<Variant> variant;
    if (!scene_ || scene_->variant.index != index) {
      scene_.reset();
      variant = job_.variant(index);
      finished_ = sink_.finished_views(*variant);
    }
    while (position_ < end && finished_ && finished_(position_ % views)) ++position_;
    if (position_ < end && (!variant || load(std::move(*variant)))) return true;
    position_ = end;
  }
  return false;
}

bool BatchPlanner::load(Variant variant) {
  const auto is_bad = [&](const ObjectSpec& object) {
    return bad_assets_.contains(object.mesh.path);
  };
  if (std::ranges::any_of(variant.scene.objects, is_bad)) return false;
  try {
    scene_ = std::make_shared<const Scene>(load_scene(std::move(variant), assets_));
    return true;
  } catch (const BadAsset& asset) {
    bad_assets_.insert(asset.file());
    warn_(fmt::format("skipped an asset: {}", asset.what()));
    sink_.skip(asset);
    return false;
  }
}

}  // namespace shadekiln
