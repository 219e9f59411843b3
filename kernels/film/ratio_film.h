// The film of `estimator: fast`.
//
// A pixel's detail is in what needs no rays: its edges, its textures, and its shading with nothing
// in the way. That takes many samples. What rays add is a ratio to it, which is smooth, so it takes
// few and is shared with the neighbours (after Heitz, Hill and McGuire 2018, "Combining Analytic
// Direct Illumination and Stochastic Shadows"). There is one ratio for the shadows of the lights,
// and one for all other light.
//
// What glass and mirrors show is not smooth, so their pixels share nothing.
//
// A few pilot samples come first. They tell how many more each pixel needs.
#pragma once

#include "kernels/film/film_pass.h"
#include "kernels/film/sample_list.h"

namespace shadekiln {

/// Over a pixel's samples. The squares and products are of the means of the channels.
struct alignas(16) RatioSums {
  Rgbf traced;  ///< Light that rays found
  float traced_squares;
  Rgbf untraced;  ///< What the same samples give without rays
  float products;
  Rgbf all_untraced;  ///< With the samples that have no rays
  float untraced_squares;

  SK_HD void add_traced(const Rgbf& light, float without_rays) {
    traced += light;
    traced_squares += square(mean(light));
    products += mean(light) * without_rays;
  }

  /// The variance of one of `count` samples, about `ratio` times its untraced value.
  [[nodiscard]] SK_HD float variance(float ratio, float count) const {
    const float residual = mean(traced) - ratio * mean(untraced);
    const float squares = traced_squares - 2 * ratio * products + square(ratio) * untraced_squares;
    return count > 1 ? positive(squares - square(residual) / count) / (count - 1) : 0;
  }
};

struct alignas(16) PixelEstimate {
  RatioSums direct;
  RatioSums indirect;
  Rgbf emitted;
  float alpha;
  Vec3f normal;  ///< This and the depth are of the samples with rays.
  float depth;
  float count;  ///< Of the samples that saw something
  float traced_count;
  float mirror_reflectance;  ///< The part of `indirect.all_untraced` that glass and mirrors give
  float light_limit;         ///< On one sample's indirect light; 0 for none

  // Of the pilot samples
  Rgbf brightest;  ///< The most indirect light. It is kept out of the sums until there is a limit.
  float brightest_reflectance;
  float detail_squares;  ///< Of what needs no rays, channel by channel
  float light_variance;  ///< These two are as a display shows them, in a frame of brightness 1.
  float detail_variance;

  [[nodiscard]] SK_HD float brightness() const {
    return mean(emitted + direct.traced + indirect.traced) / max(traced_count, 1.0F);
  }

  [[nodiscard]] SK_HD float albedo() const {
    return mean(indirect.all_untraced) / max(count, 1.0F);
  }

  [[nodiscard]] SK_HD bool is_a_mirror() const {
    return mirror_reflectance > mean(indirect.all_untraced) / 2;
  }

  SK_HD void add_indirect(const Rgbf& light, float reflectance) {
    indirect.add_traced(
        light_limit > 0 && mean(light) > light_limit ? light * (light_limit / mean(light)) : light,
        reflectance);
  }
};

/// How many samples a pixel takes in all.
struct SampleCounts {
  uint32_t traced;
  uint32_t all;
};

/// A pixel's light with its neighbours' ratios, and what its own samples say beyond that.
struct alignas(16) SharedLight {
  Rgbf light;
  struct alignas(16) Residual {
    Rgbf light;
    float variance;
  } residuals[2];
};

struct FrameNoise;

struct RatioFilm {
  FilmPass pass;  ///< Its `sums` are unused.
  bool shows_environment;
  uint32_t pilot_samples;

  // For each pixel
  /// In the passes so far. It starts at 0, and nothing else of a pixel holds until it grows.
  uint32_t* hits;
  uint8_t* hits_in_pass;
  PixelEstimate* estimates;
  Vec2f* variances;  ///< Those of its estimate, smoothed, and with what the filter gains
  SampleCounts* wanted;
  uint16_t* traced_in_pass;
  SharedLight* shared;

  FrameNoise* frames;  ///< They start as zeros.
};

size_t bytes_of_frame_noise();

// The steps, in order. The lists are taken through the integrator, and `add_ratio_samples` gets
// each of their waves.

/// In each pass. In the first, it also lists the pilot samples.
void count_coverage(const Executor& executor, const RatioFilm& film, const SampleList& pilots);
/// Once, after those.
void plan_samples(const Executor& executor, const RatioFilm& film);
/// In each pass: the samples with rays, and then those without.
void list_planned_samples(const Executor& executor, const RatioFilm& film, bool traced,
                          const SampleList& list);
/// After the last pass. It writes the images.
void filter_and_develop(const Executor& executor, const RatioFilm& film);

enum class SampleKind : uint8_t { kPilot, kTraced, kUntraced };

void add_ratio_samples(const Executor& executor, const RatioFilm& film, SampleKind kind,
                       const SampleSpan* span, const SampleSlots& slots);

}  // namespace shadekiln
