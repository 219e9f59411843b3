#include "host/verify/image_agreement.h"

#include "host/assets/given_files.h"
#include "host/render/memory_sink.h"

namespace shadekiln {
namespace {

constexpr const char* kDirectScene = R"(
image: {width: 192, height: 192}
render: {precision: {each: [f64, f32, f16]}}
objects: [{shape: knot}]
lights:
  - {type: directional, from: [-1, 1, 1], irradiance: [2.5, 2, 1.5]}
  - {type: point, position: [2, 0, -1], intensity: [3, 4, 6]}
cameras: [{azimuth: 20, elevation: 15}])";

constexpr const char* kSceneWithBounces = R"(
image: {width: 64, height: 64}
render: {samples: 8, bounces: 3}
objects: [{shape: knot}, {shape: plane, scale: 2, translate: [0, -1, 0], material: {model: pbr}}]
lights:
  - {type: environment, radiance: 0.3}
  - {type: directional, from: [-1, 2, 1], irradiance: 2, angular_size: 10}
cameras: [{azimuth: 20, elevation: 30, distance: 3.5}])";

/// It serves as a colour and as a normal map.
Image ripples() {
  constexpr int kSide = 128;
  Image image{Vec2i(kSide), TexelType::kUint8, {}};
  for (int i = 0; i < kSide * kSide; ++i) {
    const Vec2d place = Vec2i(i % kSide, i / kSide);
    for (const double value : {0.4 * sin_pi(place.x / 8), 0.4 * sin_pi(place.y / 16), 0.8, 1.0})
      image.bytes.push_back(static_cast<char>(std::lround(127.5 * (1 + value))));
  }
  return image;
}

Node scene_under(const ModelEntry& model, const char* scene) {
  Node document = parse_document(scene, "verify");
  assign(document, fmt::format("objects.0.material.model={}", model.info.name));
  return document;
}

RenderedFrame render_with_bounces(const ModelEntry& model, Device& device, int seed) {
  JobContext context;
  const std::string map = give_image(ripples(), context.files);
  Node document = scene_under(model, kSceneWithBounces);
  for (const char* parameter : {"albedo", "normal_map"})
    assign(document, fmt::format("objects.1.material.{}={}", parameter, map));
  assign(document, fmt::format("seed={}", seed));
  return render_to_memory(device, Job(std::move(document), "", "", std::move(context))).front();
}

double rgb_distance(const RenderedFrame& a, const RenderedFrame& b) {
  const std::string& first = a.images.at(Output::kRgb);
  const std::string& second = b.images.at(Output::kRgb);
  double sum = 0;
  for (size_t i = 0; i < first.size(); ++i)
    sum += square(static_cast<uint8_t>(first[i]) - static_cast<uint8_t>(second[i]));
  return std::sqrt(sum);
}

}  // namespace

std::vector<ImageAgreement> compare_images(const ModelEntry& model, Device& cpu, Device& gpu) {
  const Job job(scene_under(model, kDirectScene), "");
  const std::vector<RenderedFrame> from_cpu = render_to_memory(cpu, job);
  const std::vector<RenderedFrame> from_gpu = render_to_memory(gpu, job);
  std::vector<ImageAgreement> results;
  results.reserve(kPrecisions.size() + 1);
  for (size_t i = 0; i < kPrecisions.size(); ++i)
    results.push_back({kPrecisions[i], share_within(from_cpu[i], from_gpu[i], 1)});

  const RenderedFrame on_cpu = render_with_bounces(model, cpu, 0);
  const RenderedFrame on_gpu = render_with_bounces(model, gpu, 0);
  results.push_back(
      {Precision::kF32, share_within(on_cpu, on_gpu, 1),
       rgb_distance(on_cpu, on_gpu) / rgb_distance(on_cpu, render_with_bounces(model, cpu, 1))});
  return results;
}

}  // namespace shadekiln
