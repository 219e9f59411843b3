#include "host/render/batch_slot.h"

#include <algorithm>

#include "host/render/sample_pattern.h"
#include "kernels/film/accumulate.h"
#include "kernels/film/labels.h"
#include "kernels/integrator/fast/shade_plain.h"
#include "kernels/integrator/trace_view.h"
#include "kernels/raster/hit_tiles.h"

namespace shadekiln {
namespace {

/// With fewer, most of the lanes that share a pixel would idle.
constexpr int kFewestLayersByPixel = 16;

bool is_color(const OutputSpec& spec) {
  return spec.output == Output::kRgb || spec.output == Output::kRadiance;
}

bool is_plain(const Batch& batch) { return batch.scenes.front()->integrator == Integrator::kPlain; }

bool traces_paths(const Batch& batch) {
  return batch.scenes.front()->integrator >= Integrator::kWavefront;
}
bool adapts(const Batch& batch) {
  return batch.scenes.front()->integrator == Integrator::kAdaptive;
}

/// The most in any of its scenes, or 0. Smaller triangles are drawn sooner than they are listed.
uint32_t triangles_worth_binning(const Batch& batch) {
  constexpr uint32_t kLeastPixelsPerTriangle = 8;
  const SceneSpec& settings = batch.settings();
  if (!is_plain(batch) || settings.render.method != Method::kRaster) return 0;
  uint32_t most = 0;
  for (const auto& scene : batch.scenes) most = max(most, scene->triangle_count);
  const uint32_t pixels = settings.image.size.x * settings.image.size.y;
  return most <= pixels / kLeastPixelsPerTriangle ? most : 0;
}

}  // namespace

int layers_per_pass(const SceneSpec& settings) {
  constexpr int kMaxHitsPerFrame = 1 << 25;
  const Vec2i size = settings.image.size;
  return clamp(kMaxHitsPerFrame / (size.x * size.y),
               settings.may_adapt() ? SceneSpec::kFewestToAdapt : 1,
               min(settings.render.samples, kMaxLayers));
}

BatchSlot::BatchSlot(Device& device, std::vector<OutputSpec> outputs, const std::atomic<bool>* stop,
                     Profile* profile, size_t wave_bytes)
    : device_(device),
      outputs_(std::move(outputs)),
      profile_(profile),
      wants_colors_(std::ranges::any_of(outputs_, is_color)),
      wants_labels_(!std::ranges::all_of(outputs_, is_color)),
      images_(outputs_.begin(), outputs_.end()),
      queue_(device.make_queue(QueueKind::kThroughput)),
      timed_{profile, queue_.get(), device.is_gpu()},
      waves_(device, timed_, wave_bytes) {
  queue_->abandon = stop;
}

const OutputImages& BatchSlot::images(Output output) const {
  return images_.at(std::ranges::find(outputs_, output, &OutputSpec::output) - outputs_.begin());
}

template <class Pixel>
Pixel* BatchSlot::device_images(Output output) const {
  for (const OutputImages& images : images_) {
    if (images.spec().output == output && images.spec().bytes_per_pixel() == sizeof(Pixel))
      return reinterpret_cast<Pixel*>(images.on_device());
  }
  return nullptr;
}

void BatchSlot::reserve(std::span<const Delivery> deliveries) {
  const SceneSpec& settings = batch_.settings();
  const size_t frames = batch_.frames.size();
  const size_t pixels = packed_.view.pixel_index(packed_.view.frame_count, {0, 0});
  const int layers = wants_colors_ ? layers_per_pass(settings) : 1;
  hits_.reserve(device_, *queue_, settings.image.size, frames, layers);
  if (wants_colors_ && adapts(batch_)) adaptive_.reserve(device_, packed_.view);
  else if (wants_colors_ && layers < settings.render.samples) sums_.reserve(device_, pixels);
  for (size_t i = 0; i < images_.size(); ++i)
    images_[i].reserve(device_, settings.image.size, frames, deliveries[i], encoding_scratch_);
  for (const DrawGroup& group : packed_.groups) {
    if (settings.render.method == Method::kRaster)
      raster_scratch_.reserve(device_, raster_scratch_size(group));
  }
  const uint32_t triangles =
      wants_colors_ && !packed_.shares_views ? triangles_worth_binning(batch_) : 0;
  bins_ = triangles > 0 ? hits_.reserve_bins(device_, *queue_, frames, triangles) : TileBins{};
  if (wants_colors_ && is_plain(batch_)) patches_ = hits_.reserve_patches(device_, *queue_, frames);
  // Last, since it makes do with the memory that is left.
  if (wants_colors_ && traces_paths(batch_))
    waves_.reserve(packed_.view, packed_.needs, pixels * layers);
}

void BatchSlot::render(Batch batch, std::span<const Delivery> deliveries) {
  queue_->wait();
  const Profile::Scope scope(profile_, Stage::kLaunch);
  // The last batch is let go at the end, while the device works.
  std::swap(batch_, batch);
  packed_ = pack_batch(batch_, device_, staging_, maps_.plan(batch_, device_, *queue_));
  reserve(deliveries);
  // Waves wait for a GPU to count their samples, which must not hold up the next batch.
  is_launched_ = false;
  if (!device_.is_gpu() || !traces_paths(batch_)) launch();
}

void BatchSlot::launch() {
  is_launched_ = true;
  staging_.upload(*queue_);
  if (std::ranges::any_of(batch_.scenes, &Scene::has_interiors))
    timed_(Stage::kInterior, [&] { maps_.render(*queue_, packed_.view); });

  const bool one_search_serves = wants_colors_ && batch_.settings().render.samples == 1 &&
                                 std::ranges::none_of(batch_.scenes, &Scene::has_blending);
  if (wants_colors_) render_colors(wants_labels_ && one_search_serves);
  if (wants_labels_ && !one_search_serves)
    label_and_clear(find_hits(kPixelCenter, HitBuffer::kLabels));
  for (OutputImages& images : images_) {
    if (images.delivery().png || images.delivery().array)
      timed_(Stage::kEncode, [&] { images.encode(*queue_, encoding_scratch_); });
    if (images.delivery().pixels)
      timed_(Stage::kDownload, [&] { images.download_pixels(*queue_); });
  }
}

void BatchSlot::finish() {
  if (!is_launched_) launch();
  queue_->wait();
  for (OutputImages& images : images_) {
    if (images.delivery().png)
      timed_(Stage::kDownload, [&] { images.download_pngs(device_, *queue_); });
  }
  queue_->wait();
}

HitBuffer BatchSlot::find_hits(std::span<const Vec2i> offsets, int first_sample,
                               const TileBins& bins) {
  HitBuffer hits = hits_.view(offsets, first_sample);
  if (traces_paths(batch_) && hits.layer_count >= kFewestLayersByPixel &&
      batch_.settings().render.method == Method::kRaster)
    hits.layout = HitLayout::kByPixel;
  timed_(Stage::kVisibility, [&] {
    if (batch_.settings().render.method == Method::kTrace) {
      const auto can_be_seen_through = [](const auto& scene) {
        return scene->has_cutouts || scene->has_single_sided;
      };
      trace_view(queue_->executor(), packed_.view, hits,
                 std::ranges::any_of(batch_.scenes, can_be_seen_through));
    } else {
      for (const DrawGroup& group : packed_.groups)
        rasterize(queue_->executor(), group, hits, raster_scratch_.data(), bins);
    }
    if (packed_.shares_views) copy_shared_views(queue_->executor(), packed_.view, hits);
  });
  return hits;
}

void BatchSlot::clear_hits(const HitBuffer& hits) {
  clear_touched_tiles(queue_->executor(), hits, static_cast<uint32_t>(batch_.frames.size()));
}

void BatchSlot::render_colors(bool with_labels) {
  const SceneSpec& settings = batch_.settings();
  const int samples = settings.render.samples;
  if (std::ssize(pattern_) != samples) pattern_ = sample_pattern(samples);
  FilmPass pass{
      .batch = packed_.view,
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
    pass.hits = find_hits(std::span(pattern_).subspan(first, layers), first, bins_);
    if (is_plain(batch_))
      timed_(Stage::kVisibility,
             [&] { list_patches(queue_->executor(), pass, bins_, patches_, with_labels); });
    shade_pass(pass, with_labels);
    if (with_labels) label_and_clear(hits_.view(kPixelCenter));
  }
}

void BatchSlot::shade_pass(const FilmPass& pass, bool keeps_hits) {
  if (is_plain(batch_)) {
    timed_(Stage::kShading, [&] { shade_plain(queue_->executor(), pass, patches_); });
    return;
  }
  if (traces_paths(batch_)) trace_paths(pass);
  else
    timed_(Stage::kShading,
           [&] { shade(queue_->executor(), pass, batch_.settings().render.precision); });
  if (!keeps_hits) timed_(Stage::kVisibility, [&] { clear_hits(pass.hits); });
}

void BatchSlot::trace_paths(const FilmPass& pass) {
  const RenderSpec& render = batch_.settings().render;
  const Transport transport{render.precision, render.bounces, render.shadows,
                            batch_.settings().image.shows_environment};
  if (adapts(batch_)) {
    adaptive_.render_pass(pass, transport, waves_, timed_);
    return;
  }
  waves_.run(
      pass, transport, {},
      [&](const SampleList& list) {
        list_all_samples(queue_->executor(), pass, transport.shows_environment, list);
      },
      [&](const Executor& executor, const SampleSpan* span, const SampleSlots& slots) {
        add_all_samples(executor, pass, span, slots);
      });
}

void BatchSlot::label_and_clear(const HitBuffer& centers) {
  timed_(Stage::kLabels, [&] {
    render_labels(centers);
    clear_hits(centers);
  });
}

void BatchSlot::render_labels(const HitBuffer& centers) {
  write_labels(
      queue_->executor(), packed_.view, centers,
      {device_images<float>(Output::kDepth), device_images<uint32_t>(Output::kInstance),
       device_images<uint8_t>(Output::kMask), device_images<Vec3f>(Output::kNormal),
       device_images<Vec3f>(Output::kNormalCamera), device_images<Vec3f>(Output::kPosition),
       device_images<Vec2f>(Output::kUv), device_images<Rgbf>(Output::kAlbedoMap),
       device_images<float>(Output::kRoughnessMap), device_images<float>(Output::kMetallicMap)});
  if (auto* ids = device_images<uint32_t>(Output::kBoxes))
    write_labels(queue_->executor(), packed_.view, centers, {.instance = ids});
  if (auto* shadow = device_images<float>(Output::kShadow)) {
    write_shadow_label(queue_->executor(), packed_.view, centers, batch_.settings().render.samples,
                       packed_.most_lights, shadow);
  }
  if (auto* thickness = device_images<float>(Output::kThickness))
    write_thickness_label(queue_->executor(), packed_.view, centers, thickness);
}

}  // namespace shadekiln
