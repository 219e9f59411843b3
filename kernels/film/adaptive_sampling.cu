// Decides how many samples each pixel takes, so that a frame ends with about the error of the job's
// number of unbiased samples, at the least cost.
#include "kernels/film/neighbors.h"
#include "kernels/raster/launch_pixels.h"

namespace shadekiln {

namespace {

/// Whole counts add up alike in any order, which sums of floats do not.
template <int BinsPerOctaveLog2, int LowestExponent>
struct LogHistogram {
  static constexpr int kBins = 256;
  uint32_t counts[kBins];

  SK_HD void add(float value) {
    const int bin = static_cast<int>(bit_cast<uint32_t>(positive(value)) >> kShift) - kFirst;
    increment_in_groups(counts[clamp(bin, 0, kBins - 1)]);
  }

  /// Of `function(value)`, over all values.
  template <class Function>
  [[nodiscard]] SK_HD float sum(const Function& function) const {
    float total = 0;
    for (int bin = 0; bin < kBins; ++bin) {
      if (counts[bin] != 0) total += static_cast<float>(counts[bin]) * function(middle_of(bin));
    }
    return total;
  }

  /// A value that about `count` others exceed, or 0 if there are not so many.
  [[nodiscard]] SK_HD float exceeded_by(float count) const {
    for (int bin = kBins - 1; bin > 0; --bin) {
      count -= static_cast<float>(counts[bin]);
      if (count < 0) return middle_of(bin);
    }
    return 0;
  }

 private:
  SK_HD static float middle_of(int bin) {
    return bit_cast<float>((2 * (bin + kFirst) + 1) << (kShift - 1));
  }

  static constexpr int kShift = 23 - BinsPerOctaveLog2;
  static constexpr int kFirst = (127 + LowestExponent) << BinsPerOctaveLog2;
};

}  // namespace

struct FrameNoise {
  LogHistogram<1, -64> brightnesses;
  float brightness;                        ///< The mean, over the pixels that show a surface
  LogHistogram<1, -64> brightest_samples;  ///< Each pixel's, of indirect light
  float light_limit;
  float rare_share;  ///< Of its light, that which comes by few and bright samples
  // Of one sample
  LogHistogram<2, -40> light_variances;
  LogHistogram<2, -40> filtered_variances;
  LogHistogram<2, -40> detail_variances;
  /// How many samples with rays it is worth to take a unit from the frame's squared error
  float worth;
};

namespace {

/// How error falls with samples, and so how many are worth taking.
struct ErrorModel {
  /// Of a sample without rays, over one with them
  static constexpr float kUntracedCost = 0.5F;
  /// The frame aims for this share of the error that the unbiased estimator is predicted to have.
  /// Stratified samples beat that prediction, and the filter's bias is not in it.
  static constexpr float kErrorShare = 0.5F;
  /// No pixel has more positions than `samples`, so detail can come near its aim but not beat it.
  static constexpr float kDetailShare = 1.15F;

  float samples;
  float pilot_samples;

  SK_HD static float light_error(float variance, float count) { return variance / count; }
  /// Stratified samples of edges converge faster than noise does (Mitchell 1996, "Consequences of
  /// Stratified Sampling in Graphics"). The two laws meet at 8 samples.
  SK_HD static float detail_error(float variance, float count) {
    return variance / count * sqrt(8 / count);
  }

  // These minimise cost + worth × error.

  [[nodiscard]] SK_HD float traced_count(float variance, float worth) const {
    return clamp(nearest_power_of_two(sqrt(worth * variance)), pilot_samples, 2 * samples);
  }
  [[nodiscard]] SK_HD float untraced_count(float variance, float worth) const {
    const float best =
        color_power(max(worth * variance * (1.5F * sqrt(8.0F) / kUntracedCost), 1.0F), 0.4F);
    return clamp(nearest_power_of_two(best), max(floor(samples / 4), pilot_samples), samples);
  }

  /// A pixel's first 2ⁿ samples are the stratified ones.
  SK_HD static float nearest_power_of_two(float value) {
    return bit_cast<float>(bit_cast<uint32_t>(value * 1.41421356F) & 0x7f800000U);
  }
};

ErrorModel error_model(const RatioFilm& film) {
  return {static_cast<float>(film.pass.sample_count), static_cast<float>(film.pilot_samples)};
}

struct CountBrightness {
  RatioFilm film;

  SK_HD void visit(uint32_t frame, const Vec2i& /*pixel*/, size_t index) const {
    const PixelEstimate sums = load(film.estimates + index);
    if (!(sums.depth > 0)) return;
    film.frames[frame].brightnesses.add(sums.brightness());
    film.frames[frame].brightest_samples.add(mean(sums.brightest));
  }
};

/// One sample's indirect light may be this many times as bright as its frame or its pixel. The
/// limit rises with the job's samples, so its bias vanishes.
SK_HD inline float brightness_limit(float samples) { return 10 * sqrt(samples / 64); }

struct FindBrightness {
  /// Brighter samples than the limit are no fireflies if they are this common: a room may have all
  /// of its light from one bright patch.
  static constexpr float kCommonShare = 0.001F;
  FrameNoise* frames;
  ErrorModel model;

  SK_HD void operator()(size_t frame) const {
    FrameNoise& noise = frames[frame];
    const float pixels = max(noise.brightnesses.sum([](float /*value*/) { return 1.0F; }), 1.0F);
    const float usual = noise.brightnesses.sum([](float value) { return value; }) / pixels;
    const float usual_limit = usual * brightness_limit(model.samples);
    const float pilots = pixels * model.pilot_samples;
    const float lit =
        noise.brightest_samples.sum([](float value) { return value > 1e-18F ? 1.0F : 0.0F; });
    const float common =
        noise.brightest_samples.exceeded_by(max(min(kCommonShare * pilots, lit / 20), 4.0F));
    noise.light_limit = max(usual_limit, 4 * common);
    const float rare = noise.brightest_samples.sum([&](float value) {
      return positive(min(value, noise.light_limit) - usual_limit);
    }) / pilots;
    noise.brightness = usual + rare > 0 ? usual + rare : 1;
    noise.rare_share = rare / noise.brightness;
  }
};

struct MeasureVariance {
  /// Glass and mirrors show the lights themselves, and what is behind glass is lit by such rays
  /// alone.
  static constexpr float kMirrorLimit = 16;
  /// A few pixels of glints must not excuse noise in all the others, so a variance counts up to
  /// this.
  static constexpr float kLargestVariance = 1;
  RatioFilm film;

  SK_HD void visit(uint32_t frame, const Vec2i& /*pixel*/, size_t index) const {
    FrameNoise& noise = film.frames[frame];
    PixelEstimate sums = load_fresh(film.estimates + index);
    sums.light_limit =
        max(noise.light_limit,
            sums.brightness() * brightness_limit(static_cast<float>(film.pass.sample_count))) *
        (sums.is_a_mirror() ? kMirrorLimit : 1);
    sums.add_indirect(sums.brightest, sums.brightest_reflectance);

    // sRGB is about the power 0.45 of the light, so its slope's square is about the power -1.1.
    constexpr float kDarkest = 0.05F;
    const float coverage =
        static_cast<float>(film.hits[index]) / static_cast<float>(film.pass.hits.layer_count);
    const float scale = square(coverage / noise.brightness) *
                        color_power(sums.brightness() / noise.brightness + kDarkest, -1.1F);
    const auto shown = [&](float variance) { return min(variance * scale, kLargestVariance); };
    const float count = sums.traced_count;
    const auto variance_of = [&](const RatioSums& part) {
      return part.variance(where(mean(part.untraced) > 0, mean(part.traced) / mean(part.untraced)),
                           count);
    };
    sums.light_variance = shown(variance_of(sums.direct) + variance_of(sums.indirect));
    const float even_light = mean(film.pass.batch.frames[frame].light_tree.even_radiance);
    const Rgbf detail =
        sums.emitted + sums.direct.all_untraced + sums.indirect.all_untraced * even_light;
    sums.detail_variance =
        count > 1
            ? shown(positive(sums.detail_squares - mean(square(detail)) / count) / (count - 1))
            : 0;
    store(film.estimates + index, sums);
    noise.light_variances.add(sums.light_variance);
  }
};

/// So few samples tell little of one pixel's variance, so it takes the mean round it.
struct SmoothVariance {
  RatioFilm film;
  float filter_gain;  ///< The filter divides a variance by its number of pixels, to this power.

  SK_HD void visit(uint32_t frame, const Vec2i& pixel, size_t index) const {
    SurfaceLikeness likeness(load(film.pass.batch.frames + frame), load(film.estimates + index));
    Vec3f sums(0);
    for_each_neighbor(film, frame, pixel, [&](size_t other, float squared_distance) {
      const PixelEstimate neighbor = load(film.estimates + other);
      likeness.weigh(neighbor, squared_distance);
      sums += Vec3f(neighbor.light_variance, neighbor.detail_variance, 1) *
              smoothing_weight(squared_distance);
    });
    const Vec2f variances =
        Vec2f(sums.x / color_power(likeness.pixels(), filter_gain), sums.y) / sums.z;
    film.variances[index] = variances;
    film.frames[frame].filtered_variances.add(variances.x);
    film.frames[frame].detail_variances.add(variances.y);
  }
};

/// Each lane tries one value, and the least that meets the frame's aim wins.
struct FindWorth {
  static constexpr int kLanes = 128;
  struct Shared {
    float errors[kLanes];
    float traced[kLanes];
  };
  FrameNoise* frames;
  ErrorModel model;
  float fewest_traced;  ///< In a frame

  SK_HD float worth_at(int step) const {
    return square(model.samples) * std::exp2(static_cast<float>(step) / 4 - 6);
  }

  SK_HD void operator()(Block<kLanes> block, Shared& shared) const {
    FrameNoise& noise = frames[block.index.x];
    block.phase([&](int lane) {
      const float worth = worth_at(lane);
      shared.traced[lane] =
          noise.filtered_variances.sum([&](float v) { return model.traced_count(v, worth); });
      shared.errors[lane] = noise.filtered_variances.sum([&](float v) {
        return ErrorModel::light_error(v, model.traced_count(v, worth));
      }) + noise.detail_variances.sum([&](float v) {
        return ErrorModel::detail_error(v, model.untraced_count(v, worth));
      });
    });
    block.each_lane([&](int lane) {
      if (lane > 0) return;
      const float aim = ErrorModel::kErrorShare * noise.light_variances.sum([&](float v) {
        return ErrorModel::light_error(v, model.samples);
      }) + ErrorModel::kDetailShare * noise.detail_variances.sum([&](float v) {
        return ErrorModel::detail_error(v, model.samples);
      });
      // Half of the most that its pixels can take is `samples` for each.
      const float fewest = min(fewest_traced, shared.traced[kLanes - 1] / 2);
      int step = 0;
      while (step < kLanes - 1 && (shared.errors[step] > aim || shared.traced[step] < fewest))
        ++step;
      noise.worth = worth_at(step);
    });
  }
};

struct ChooseCounts {
  RatioFilm film;
  ErrorModel model;

  SK_HD void visit(uint32_t frame, const Vec2i& /*pixel*/, size_t index) const {
    const PixelEstimate sums = load(film.estimates + index);
    const float worth = film.frames[frame].worth;
    float traced = model.traced_count(film.variances[index].x, worth);
    float all = model.untraced_count(film.variances[index].y, worth);
    const int hits = film.hits_in_pass[index];
    const bool is_outline = hits > 0 && hits < film.pass.hits.layer_count;
    const bool catches_shadows = sums.alpha != sums.count;
    if (is_outline || catches_shadows) all = model.samples;
    // Pilots that missed the rare samples say that there is no noise, and stopping there would
    // darken.
    traced = max(traced, ErrorModel::nearest_power_of_two(
                             model.samples * saturate(8 * film.frames[frame].rare_share)));
    if (sums.traced_count < 2) traced = max(traced, model.samples);
    if (film.pass.batch.frames[frame].shows_nothing_without_rays) traced = max(traced, all);
    film.wanted[index] = {static_cast<uint32_t>(traced), static_cast<uint32_t>(max(all, traced))};
  }
};

struct ListPlannedSamples {
  RatioFilm film;
  bool traced;
  SampleList list;

  /// How many of a pixel's first `count` samples lie at this pass's positions
  [[nodiscard]] SK_HD int in_pass(uint32_t count) const {
    const HitBuffer& hits = film.pass.hits;
    const auto whole = static_cast<int>(count) / film.pass.sample_count;
    return whole * hits.layer_count +
           clamp(static_cast<int>(count) % film.pass.sample_count - hits.first_sample, 0,
                 hits.layer_count);
  }

  SK_HD void visit(uint32_t /*frame*/, const Vec2i& /*pixel*/, size_t index) const {
    if (film.hits_in_pass[index] == 0 && !film.shows_environment) return;
    const SampleCounts wanted = film.wanted[index];
    const int with_rays = in_pass(wanted.traced);
    film.traced_in_pass[index] = static_cast<uint16_t>(with_rays);
    const int count =
        traced ? with_rays - in_pass(film.pilot_samples) : in_pass(wanted.all) - with_rays;
    if (count > 0) list.add(index, count);
  }
};

}  // namespace

size_t bytes_of_frame_noise() { return sizeof(FrameNoise); }

void plan_samples(const Executor& executor, const RatioFilm& film) {
  const uint32_t frames = film.pass.batch.frame_count;
  const ErrorModel model = error_model(film);
  launch_shown(executor, CountBrightness{film});
  launch_each(executor, frames, FindBrightness{film.frames, model});
  launch_shown(executor, MeasureVariance{film});
  // The less noise there is, the more of it is real detail that the filter must keep.
  launch_shown(executor,
               SmoothVariance{film, 0.72F * std::pow(min(64 / model.samples, 1.0F), 0.25F)});
  // What is small in its frame is mostly edges, where the filter does least. It is also cheap.
  const float fewest_traced =
      model.samples / 16 * static_cast<float>(film.pass.batch.pixel_index(1, {0, 0}));
  launch(executor, {frames}, FindWorth{film.frames, model, fewest_traced});
  launch_shown(executor, ChooseCounts{film, model});
}

void list_planned_samples(const Executor& executor, const RatioFilm& film, bool traced,
                          const SampleList& list) {
  launch_shown(executor, ListPlannedSamples{film, traced, list});
}

}  // namespace shadekiln
