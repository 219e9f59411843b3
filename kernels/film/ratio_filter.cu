// Gives each pixel its neighbours' ratios, and then gives back as much of its own samples as noise
// cannot explain, which keeps the edges of shadows and reflections (Lee 1980, "Digital Image
// Enhancement and Noise Filtering by Use of Local Statistics").
#include "kernels/film/neighbors.h"

namespace shadekiln {

namespace {

/// Weighted sums over the neighbours.
struct SharedRatio {
  Rgbf traced{0};
  Rgbf untraced{0};

  SK_HD void add(const RatioSums& sums, float weight) {
    traced += sums.traced * weight;
    untraced += sums.untraced * weight;
  }

  /// A channel that the surface hardly reflects takes the mean ratio of the three.
  [[nodiscard]] SK_HD Rgbf ratio() const {
    constexpr float kShare = 0.005F;
    return mean(untraced) > 0 ? (traced + kShare * mean(traced)) /
                                    glm::max(untraced + kShare * mean(untraced), FLT_MIN)
                              : Rgbf(0);
  }
};

/// Of the mean of stratified samples, from that of one. Eight have 0.8 of the variance that
/// independent ones would, and the share falls as they grow in number.
SK_HD inline float variance_of_mean(float variance, float count) {
  return 0.8F * sqrt(sqrt(8 / count)) * variance / count;
}

struct ShareLight {
  RatioFilm film;

  SK_HD void visit(uint32_t frame, const Vec2i& pixel, size_t index) const {
    const PixelEstimate own = load(film.estimates + index);
    SurfaceLikeness likeness(load(film.pass.batch.frames + frame), own);
    SharedRatio direct;
    SharedRatio indirect;
    for_each_neighbor(film, frame, pixel, [&](size_t other, float squared_distance) {
      const PixelEstimate neighbor = load(film.estimates + other);
      const float weight = likeness.weigh(neighbor, squared_distance);
      direct.add(neighbor.direct, weight);
      indirect.add(neighbor.indirect, weight);
    });

    const float traced = max(own.traced_count, 1.0F);
    SharedLight result{own.emitted, {}};
    const auto residual_of = [&](const RatioSums& sums, const Rgbf& ratio) {
      result.light += ratio * sums.all_untraced;
      const Rgbf expected = ratio * sums.untraced;
      const float variance = sums.variance(
          where(mean(sums.untraced) > 0, mean(expected) / mean(sums.untraced)), traced);
      return SharedLight::Residual{
          (sums.traced - expected) / traced,
          variance_of_mean(variance, traced) * (1 - 1 / likeness.pixels())};
    };
    result.residuals[0] = residual_of(own.direct, direct.ratio());
    result.residuals[1] = residual_of(own.indirect, indirect.ratio());
    result.light /= max(own.count, 1.0F);
    store(film.shared + index, result);
  }
};

struct DevelopRatios {
  RatioFilm film;
  DevelopedPixel empty;

  SK_HD void operator()(uint32_t frame, const Vec2i& pixel) const {
    const size_t index = film.pass.batch.pixel_index(frame, pixel);
    const auto hits = static_cast<float>(film.hits[index]);
    if (hits == 0) {
      film.pass.images.store(index, empty);
      return;
    }
    Vec2f noise(0);
    Vec2f squares(0);
    for_each_neighbor(film, frame, pixel, [&](size_t other, float squared_distance) {
      const SharedLight neighbor = load(film.shared + other);
      const auto& [direct, indirect] = neighbor.residuals;
      noise += Vec2f(direct.variance, indirect.variance) * smoothing_weight(squared_distance);
      squares += square(Vec2f(mean(direct.light), mean(indirect.light))) *
                 smoothing_weight(squared_distance);
    });
    const PixelEstimate sums = load(film.estimates + index);
    const SharedLight own = load(film.shared + index);
    const auto kept = [&](int part) {
      return own.residuals[part].light * (noise[part] > 0 && !sums.is_a_mirror()
                                              ? saturate(1 - noise[part] / squares[part])
                                              : 1);
    };
    const PixelSum total{glm::max(own.light + kept(0) + kept(1), 0.0F) * hits,
                         sums.alpha == sums.count ? hits : sums.alpha / sums.count * hits};
    film.pass.images.store(
        index, film.pass.film.develop(total, static_cast<float>(film.pass.sample_count)));
  }
};

}  // namespace

void filter_and_develop(const Executor& executor, const RatioFilm& film) {
  launch_shown(executor, ShareLight{film});
  launch_pixels<8>(executor, film.pass.batch.frame_count, film.pass.batch.size,
                   DevelopRatios{film, film.pass.film.develop({Rgbf(0), 0}, 1)});
}

}  // namespace shadekiln
