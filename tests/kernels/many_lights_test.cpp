#include "kernels/math/random.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

/// Lights of the given kinds in turn, strewn over and under a floor. `@` stands for a position.
std::vector<std::string> strewn(int count, const std::vector<std::string>& kinds) {
  std::vector<std::string> lights;
  for (int i = 0; i < count; ++i) {
    const auto u = [&](int axis) { return to_unit_interval(hash(i, axis)); };
    std::string light = kinds[i % kinds.size()];
    lights.push_back(
        light.replace(light.find('@'), 1, yaml_of({6 * u(0) - 3, 3 * u(1) - 0.3, 6 * u(2) - 3})));
  }
  return lights;
}

class ManyLights : public RenderTest {
 protected:
  std::vector<Picture> under(const std::string& lights, const std::string& first_lines) {
    return render_all(first_lines + R"(
objects: [{shape: plane, scale: 2, translate: [0, -0.5, 0]}, {shape: sphere, scale: 0.4, material: {model: pbr}}]
cameras: [{elevation: 50, distance: 4}]
outputs: {radiance: npy}
lights: )" + lights);
  }
  Picture under_all(const std::vector<std::string>& lights, const std::string& first_lines) {
    return under(fmt::format("[{}]", fmt::join(lights, ", ")), first_lines).at(0);
  }
  /// A picture for each light
  std::vector<Picture> under_each(const std::vector<std::string>& lights,
                                  const std::string& first_lines) {
    return under(fmt::format("{{each: [[{}]]}}", fmt::join(lights, "], [")), first_lines);
  }
};
TEST_ON_BOTH_DEVICES(ManyLights);

TEST_P(ManyLights, SixteenWithoutASizeAddNoNoise) {
  const std::vector<std::string> lights =
      strewn(16, {"{type: point, position: @, intensity: 1}", "{type: directional, from: @}"});
  const Picture together = under_all(lights, square_image(16));
  const std::vector<Picture> apart = under_each(lights, square_image(16));
  for (const Vec2i& pixel : together.pixels()) {
    Vec3d sum(0);
    for (const Picture& picture : apart) sum += picture.radiance(pixel);
    ASSERT_TRUE(is_near(together.radiance(pixel), sum, 1e-6, 1e-5));
  }
}

TEST_P(ManyLights, ChoosingAmongThemLosesNoLight) {
  const std::vector<std::string> lights =
      strewn(48, {"{type: point, position: @, intensity: 1}",
                  "{type: spot, position: @, look_at: [0, -1, 0], intensity: 5}",
                  "{type: directional, from: @, irradiance: 0.2}",
                  "{type: point, position: @, radius: 0.2, intensity: 1}",
                  "{type: area, position: @, look_at: [0, -1, 0], radiance: 1}",
                  "{type: directional, from: @, irradiance: 0.2, angular_size: 10}"});
  const Picture together = under_all(lights, square_image(12, 512, "bounces: 2"));
  std::array<Vec3d, 4> difference{};
  Vec3d total(0);
  const auto quarter = [](const Vec2i& pixel) { return pixel.y / 6 * 2 + pixel.x / 6; };
  for (const Picture& picture : under_each(lights, square_image(12, 64, "bounces: 2"))) {
    for (const Vec2i& pixel : picture.pixels())
      difference.at(quarter(pixel)) += picture.radiance(pixel);
  }
  for (const Vec2i& pixel : together.pixels()) {
    difference.at(quarter(pixel)) -= together.radiance(pixel);
    total += together.radiance(pixel);
  }
  for (const Vec3d& part : difference) EXPECT_TRUE(is_near(part / total * 4.0, Vec3d(0), 0.01));
}

TEST_P(ManyLights, TheNoiseOfOneSampleIsBounded) {
  const std::vector<std::string> lights =
      strewn(256, {"{type: point, position: @, intensity: 0.1}"});
  const Picture first = under_all(lights, square_image(48) + "seed: 1\n");
  const Picture second = under_all(lights, square_image(48) + "seed: 2\n");
  EXPECT_LT(rms_difference(first, second) / first.mean_radiance().x, 0.15);
}

}  // namespace
}  // namespace shadekiln
