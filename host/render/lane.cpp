#include "host/render/lane.h"

#include <algorithm>

#include "host/render/sample_pattern.h"
#include "kernels/scene/hit_tiles.h"
#include "kernels/shade/labels.h"
#include "kernels/trace/trace_view.h"

namespace shadekiln {
namespace {

bool is_color(const OutputSpec& spec) {
  return spec.output == Output::kRgb || spec.output == Output::kRadiance;
}

}  // namespace

int layers_per_pass(const SceneSpec& settings) {
  constexpr int kMaxHitsPerFrame = 1 << 25;
  const Vec2i size = settings.image.size;
  return clamp(kMaxHitsPerFrame / (size.x * size.y), 1, min(settings.render.samples, kMaxLayers));
}

Lane::Lane(Device& device, std::vector<OutputSpec> outputs, const std::atomic<bool>* stop)
    : device_(device),
      outputs_(std::move(outputs)),
      wants_colors_(std::ranges::any_of(outputs_, is_color)),
      wants_labels_(!std::ranges::all_of(outputs_, is_color)),
      images_(outputs_.size()),
      queue_(device.make_queue()) {
  queue_->abandon = stop;
}

size_t Lane::pixels_per_frame() const {
  const Vec2i size = batch_.settings().image.size;
  return static_cast<size_t>(size.x) * size.y;
}

template <class Pixel>
Pixel* Lane::device_images(Output output) const {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (outputs_[i].output == output && outputs_[i].bytes_per_pixel() == sizeof(Pixel)) {
      return reinterpret_cast<Pixel*>(images_[i].device.data());
    }
  }
  return nullptr;
}

std::string_view Lane::image(Output output, size_t frame) const {
  const size_t i = std::ranges::find(outputs_, output, &OutputSpec::output) - outputs_.begin();
  const size_t bytes = pixels_per_frame() * outputs_.at(i).bytes_per_pixel();
  return {images_[i].host.data() + frame * bytes, bytes};
}

void Lane::reserve(bool download) {
  const size_t pixels = pixels_per_frame() * batch_.frames.size();
  const int layers = wants_colors_ ? layers_per_pass(batch_.settings()) : 1;
  hits_.reserve(device_, *queue_, batch_.settings().image.size, batch_.frames.size(), layers);
  if (wants_colors_ && layers < batch_.settings().render.samples) sums_.reserve(device_, pixels);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    images_[i].device.reserve(device_, pixels * outputs_[i].bytes_per_pixel());
    if (download)
      images_[i].host.reserve(device_, pixels * outputs_[i].bytes_per_pixel(), Memory::kHost);
  }
}

void Lane::render(Batch batch, bool download) {
  wait();
  batch_ = std::move(batch);
  reserve(download);
  const PackedBatch packed =
      pack_batch(batch_, device_, staging_, maps_.plan(batch_, device_, *queue_));
  for (const MeshDraws& mesh : packed.meshes) {
    if (batch_.settings().render.method == Method::kRaster)
      raster_scratch_.reserve(device_, raster_scratch_size(mesh));
  }
  staging_.upload(*queue_);
  maps_.render(*queue_, packed.view);
  if (wants_colors_) render_colors(packed);
  if (wants_labels_) render_labels(packed);
  clear_hits();
  for (size_t i = 0; download && i < outputs_.size(); ++i) {
    queue_->copy(images_[i].host.data(), images_[i].device.data(),
                 image(outputs_[i].output, 0).size() * batch_.frames.size());
  }
}

HitBuffer Lane::find_hits(const PackedBatch& packed, std::span<const Vec2i> offsets,
                          int first_sample) {
  clear_hits();
  const HitBuffer hits = held_hits_.emplace(hits_.view(offsets, first_sample));
  if (batch_.settings().render.method == Method::kTrace) {
    trace_view(queue_->executor(), packed.view, hits,
               std::ranges::any_of(packed.meshes,
                                   [](const MeshDraws& mesh) { return mesh.frames != nullptr; }));
  } else {
    for (const MeshDraws& mesh : packed.meshes)
      rasterize(queue_->executor(), mesh, hits, raster_scratch_.data());
  }
  list_touched_tiles(queue_->executor(), hits, packed.view.frame_count);
  return hits;
}

void Lane::clear_hits() {
  if (held_hits_) clear_touched_tiles(queue_->executor(), *held_hits_);
  held_hits_.reset();
}

void Lane::render_colors(const PackedBatch& packed) {
  const SceneSpec& settings = batch_.settings();
  const int samples = settings.render.samples;
  if (std::ssize(pattern_) != samples) pattern_ = sample_pattern(samples);
  ShadePass pass{
      .batch = packed.view,
      .hits = hits_.view({}),
      .film = {settings.image.background, settings.image.transparent, settings.image.tone_map,
               static_cast<float>(std::exp2(settings.image.exposure))},
      .images = {device_images<Texel<uint8_t>>(Output::kRgb),
                 device_images<Texel<uint16_t>>(Output::kRgb),
                 device_images<Rgbf>(Output::kRadiance)},
      .sums = sums_.data(),
      .sample_count = samples,
      .sample_spacing = kSubpixels / std::sqrt(static_cast<float>(samples)),
  };
  for (int first = 0; first < samples; first += pass.hits.layer_count) {
    const int layers = min(layers_per_pass(settings), samples - first);
    pass.hits = find_hits(packed, std::span(pattern_).subspan(first, layers), first);
    const RenderSpec& render = settings.render;
    const Shading shading = batch_.scenes.front()->shading;
    if (shading != Shading::kDirect) {
      (shading == Shading::kPaths        ? shade_paths
       : shading == Shading::kSubsurface ? shade_subsurface
                                         : shade_scattering)(
          queue_->executor(), pass,
          {render.precision, render.bounces, render.shadows, settings.image.shows_environment},
          packed.most_lights);
    } else {
      shade(queue_->executor(), pass, render.precision, packed.detailed);
    }
  }
}

void Lane::render_labels(const PackedBatch& packed) {
  const bool already_found = wants_colors_ && batch_.settings().render.samples == 1 &&
                             std::ranges::none_of(batch_.scenes, &Scene::has_blending);
  const HitBuffer centers = already_found ? hits_.view(kPixelCenter)
                                          : find_hits(packed, kPixelCenter, HitBuffer::kLabels);
  write_labels(
      queue_->executor(), packed.view, centers,
      {device_images<float>(Output::kDepth), device_images<uint32_t>(Output::kInstance),
       device_images<uint8_t>(Output::kMask), device_images<Vec3f>(Output::kNormal),
       device_images<Vec3f>(Output::kNormalCamera), device_images<Vec3f>(Output::kPosition),
       device_images<Vec2f>(Output::kUv), device_images<Rgbf>(Output::kAlbedoMap),
       device_images<float>(Output::kRoughnessMap), device_images<float>(Output::kMetallicMap)});
  if (auto* ids = device_images<uint32_t>(Output::kBoxes))
    write_labels(queue_->executor(), packed.view, centers, {.instance = ids});
  if (auto* shadow = device_images<float>(Output::kShadow)) {
    write_shadow_label(queue_->executor(), packed.view, centers, batch_.settings().render.samples,
                       packed.most_lights, shadow);
  }
  if (auto* thickness = device_images<float>(Output::kThickness))
    write_thickness_label(queue_->executor(), packed.view, centers, thickness);
}

}  // namespace shadekiln
