#include "host/verify/ggx_study.h"
#include "host/verify/test_cases.h"
#include "kernels/math/random.h"
#include "tests/support/rendering.h"
#include "tests/support/test_kernels.h"

namespace shadekiln {
namespace {

/// The nearest half, ties to even, by way of the library's rounding to whole numbers.
double nearest_half(double x) {
  const double step = std::ldexp(1.0, clamp(std::ilogb(x), -14, 16) - 10);
  const double rounded = std::nearbyint(x / step) * step;
  return std::abs(rounded) > 65504 ? x * HUGE_VAL : rounded;
}

bool is_same(Half half, double expected) {
  const auto value = static_cast<double>(half);
  return std::isnan(expected) ? std::isnan(value)
                              : value == expected && std::signbit(value) == std::signbit(expected);
}

TEST(HalfConversion, RoundsToNearestEvenAroundEveryValue) {
  EXPECT_EQ(Half(1.0).bits(), 0x3c00);
  EXPECT_EQ(Half(-65504.0).bits(), 0xfbff);
  EXPECT_EQ(static_cast<double>(Half::from_bits(1)), 0x1p-24);
  for (uint16_t bits = 0; bits < 0x7c00; ++bits) {
    const auto value = static_cast<double>(Half::from_bits(bits));
    const double middle = value + std::ldexp(1.0, max(std::ilogb(value), -14) - 11);
    ASSERT_EQ(Half(value).bits(), bits);
    for (const double x :
         {std::nextafter(middle, 0.0), middle, std::nextafter(middle, 1e9), -middle}) {
      ASSERT_TRUE(is_same(Half(x), nearest_half(x))) << x;
    }
  }
}

class HalfPrecision : public RenderTest {
 protected:
  GgxFormResult form(GgxForm written_as, double alpha, Precision precision = Precision::kF16) {
    ModelRunner runner(device());
    return measure_ggx_form(runner, written_as, precision, alpha);
  }
};
TEST_ON_BOTH_DEVICES(HalfPrecision);

// Both devices match the one exact answer, and so each other, bit for bit.
TEST_P(HalfPrecision, ArithmeticIsCorrectlyRounded) {
  std::vector<Half> a;
  std::vector<Half> b;
  for (uint32_t i = 0; i < (GetParam() == "cpu" ? 1U << 19U : 1U << 23U); ++i) {
    a.push_back(Half::from_bits(static_cast<uint16_t>(i)));
    b.push_back(Half::from_bits(static_cast<uint16_t>(hash(i))));
  }
  const std::unique_ptr<Queue> queue = device().make_queue();
  const Buffer<Half> left(device(), *queue, a);
  const Buffer<Half> right(device(), *queue, b);
  const Buffer<HalfResults> on_device(device(), a.size());
  do_half_arithmetic(queue->executor(), left.data(), right.data(), on_device.data(), a.size());
  const std::vector<HalfResults> results = on_device.download(*queue);
  for (size_t i = 0; i < a.size(); ++i) {
    const auto x = static_cast<double>(a[i]);
    const auto y = static_cast<double>(b[i]);
    const std::array exact{x + y, x - y, x * y, x / y};
    for (size_t operation = 0; operation < 4; ++operation) {
      for (const Half* way : {results[i].scalar, results[i].first_lane, results[i].second_lane}) {
        ASSERT_TRUE(is_same(way[operation], nearest_half(exact[operation])))
            << x << " " << "+-*/"[operation] << " " << y;
      }
    }
  }
}

TEST_P(HalfPrecision, PackedAndScalarHalvesAgree) {
  ModelUnderTest ggx(find_model("ggx"), device());
  const ModelArguments arguments = ggx.model().default_arguments();
  const auto [lights, views] = direction_pairs(ggx, arguments, 10'000, 0);
  EXPECT_TRUE(ggx.run(arguments, ModelFunction::kEval, Precision::kF16, lights, views) ==
              ModelRunner(device()).run(run_ggx_unpacked, arguments, ModelFunction::kEval,
                                        Precision::kF16, lights, views));
}

TEST_P(HalfPrecision, TheTextbookFormOverflowsAndCancels) {
  for (const double alpha : {0.001, 0.01, 0.0156})
    EXPECT_EQ(form(GgxForm::kTextbook, alpha).error, HUGE_VAL);
  EXPECT_NEAR(form(GgxForm::kTextbook, 0.1).error, 0.15, 0.02);
  EXPECT_NEAR(form(GgxForm::kTextbook, 0.002, Precision::kF32).error, 0.03, 0.01);
}

TEST_P(HalfPrecision, TheCrossProductFormIsAccurateUntilItOverflows) {
  for (const double alpha : {0.008, 0.02, 0.1, 0.5, 1.0})
    EXPECT_LT(form(GgxForm::kCrossProduct, alpha).error, 0.006) << alpha;
  EXPECT_EQ(form(GgxForm::kCrossProduct, 0.0039).error, HUGE_VAL);
  EXPECT_LT(form(GgxForm::kCrossProduct, 0.004).error, 0.02);
}

TEST_P(HalfPrecision, ClampingAfterTheOverflowAddsEnergy) {
  EXPECT_NEAR(form(GgxForm::kClampedLate, 0.003).projected_area, 1.327, 0.002);
}

TEST_P(HalfPrecision, DividingFirstKeepsTheEnergy) {
  for (const auto& [alpha, area] : {std::pair{0.003, 1.0}, {0.002, 0.994}, {0.001, 0.699}}) {
    EXPECT_NEAR(form(GgxForm::kClampedEarly, alpha).projected_area, area, 0.002) << alpha;
    // Cutting the lobe at 65504 removes (1 - √(65504 / peak))² of it, and the shipped form loses no
    // more.
    const double cut = square(1 - std::sqrt(min(65504 * kPi * alpha * alpha, 1.0)));
    EXPECT_NEAR(form(GgxForm::kShipped, alpha).projected_area, 1 - cut, 0.002) << alpha;
  }
}

TEST_P(HalfPrecision, AGrazingHighlightKeepsItsValue) {
  ModelUnderTest ggx(find_model("ggx"), device());
  ModelArguments arguments = ggx.model().default_arguments();
  arguments.slots[1] = Vec3d(0.1);
  const Vec3d v = direction_at_cosine(0.1);
  const auto at = [&](Precision precision) {
    return ggx.run(arguments, ModelFunction::kEval, precision, {{-v.x, 0, v.z}}, {v})[0].x;
  };
  EXPECT_NEAR(at(Precision::kF64), 7919, 0.5);
  EXPECT_NEAR(at(Precision::kF16), 7919, 7940 - 7919);

  // The other order: D × V first overflows, and saturating it leaves too little.
  const Half d(
      ggx.run(arguments, ModelFunction::kDistribution, Precision::kF16, {{0, 0, 1}}, {v})[0].x);
  const Half visibility(at(Precision::kF16) / static_cast<double>(d) / 0.1);
  EXPECT_EQ(static_cast<double>(d * visibility * Half(0.1)), HUGE_VAL);
  EXPECT_EQ(static_cast<double>(finite(d * visibility) * Half(0.1)), 6548);
}

TEST_P(HalfPrecision, EveryModelRendersAlmostAsInF32) {
  const std::vector<Picture> pictures = render_all(
      square_image(48, 1, "precision: {each: [f32, f16]}") +
      "objects: [{shape: knot, material: {model: {each: all}}}]\ncameras: [{azimuth: 20}]");
  const size_t models = pictures.size() / 2;
  for (size_t i = 0; i < models; ++i)
    EXPECT_GE(share_within(pictures[i], pictures[models + i], 2), 0.995)
        << models_without_passes()[i];
  EXPECT_NE(pictures[0].images.at(Output::kRadiance),
            pictures[models].images.at(Output::kRadiance));
}

}  // namespace
}  // namespace shadekiln
