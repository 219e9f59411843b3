// Samples the lights for a point, whatever its model, and queues it for that model's kernel.
#pragma once

#include "kernels/integrator/wavefront/parameters.h"
#include "kernels/light/frame_lights.h"
#include "kernels/light/light_tree.h"

namespace shadekiln {

/// Goes by the names of the material's parameters, since its model's kernel comes later.
SK_HD inline void guess_highlight(const Wave& wave, uint32_t index, const ShadingPoint& point,
                                  Receiver& receiver) {
  const Material& material = *point.material;
  if (material.roughness_slot == kNoSlot) return;
  const auto value_or = [&](int slot, float fallback) {
    return slot == kNoSlot ? fallback : mean_of_fresh_slot(wave, index, material, slot);
  };
  const float albedo = value_or(material.albedo_slot, 0);
  const float metallic = value_or(material.metallic_slot, 0);
  const float cosine = saturate(dot(point.normal, point.to_viewer));
  const float specular = glm::mix(glm::mix(0.04F, albedo, metallic), 1.0F, pow5(1 - cosine));
  receiver.mirror_direction = point.normal * (2 * cosine) - point.to_viewer;
  receiver.gloss = specular / (albedo * (1 - metallic) + 0.05F * specular);
  // A reflection turns twice as far as its facet.
  receiver.lobe_width = square(2 * max(square(value_or(material.roughness_slot, 1)), 0.001F));
}

/// What one of a point's light samples brings. Its estimate is 0 if that is nothing.
template <bool FromCamera, bool Simple>
SK_HD inline IncidentLight sample_chosen_light(const Wave& wave, const ShadingPoint& point,
                                               const TurnNumbers& numbers, const Receiver& receiver,
                                               float occlusion, uint32_t number,
                                               const LightChoice& choice) {
  const Frame* frame = wave.batch.frames + point.frame;
  const Light light = load(frame->lights + choice.light);
  // An emissive object hides most of itself, so its light says little without rays.
  const bool is_surface = light.type == LightType::kSurfaces;
  if (is_surface && !wave.round.traces) return {};
  Vec2f u(0);
  if (!light.is_hard())
    u = FromCamera ? wave.sampler(point.path, Purpose::kFirstLight, number).next_2d()
                   : numbers.for_light();
  const LightSample sample =
      sample_frame_light<!Simple>(frame, choice.light, point.position, point.normal, u);
  const float cosine = dot(sample.direction, receiver.normal);
  if (cosine < 0) return {};

  // Light that grazes a surface, as a ceiling's own lamp does, is seldom worth a ray.
  constexpr float kGrazingCosine = 0.02F;
  const float chance =
      FromCamera || receiver.normal == Vec3f(0) ? 1 : min(cosine / kGrazingCosine, 1.0F);
  if (chance < 1 && !(numbers.for_roulette() < chance)) return {};
  const float weight =
      choice.weight / chance * (light.type == LightType::kEnvironment ? occlusion : 1);
  return {sample.direction, is_surface ? -sample.distance : sample.distance,
          sample.estimate() * weight,
          casts_shadows(frame, choice.light, wave.transport.shadows) ? sample.pdf : -sample.pdf};
}

/// Returns a bit for each sample that brings light.
template <bool FromCamera, bool Simple>
SK_HD inline uint32_t sample_lights(const Wave& wave, uint32_t index, const ShadingPoint& point,
                                    float occlusion) {
  const LightTree& tree = wave.batch.frames[point.frame].light_tree;
  Receiver receiver{point.position, point.material->dark_from_behind ? point.normal : Vec3f(0)};
  if (!Simple && tree.draws > 0) guess_highlight(wave, index, point, receiver);
  const uint32_t count = FromCamera ? first_surface_choices(tree) : later_surface_choices(tree);
  const TurnNumbers numbers(point.path, wave.turn);
  float u = 0;
  if (FromCamera && tree.draws > 0)
    u = wave.sampler(point.path, Purpose::kFirstLightChoice).next_1d();
  if (!FromCamera && tree.node_count > 1) u = numbers.for_light_choice();
  uint32_t useful = 0;
  SK_NO_UNROLL
  for (uint32_t i = 0; i < count; ++i) {
    const LightChoice choice = FromCamera ? choose_at_first_surface(tree, i, receiver, u)
                                          : choose_at_later_surface(tree, i, receiver, u);
    if (!(choice.weight > 0)) continue;
    const IncidentLight incident = sample_chosen_light<FromCamera, Simple>(
        wave, point, numbers, receiver, occlusion, i, choice);
    if (!(max_component(incident.estimate) > 0)) continue;
    wave.incident.nth(i).set(index, incident);
    useful |= 1U << i;
  }
  return useful;
}

/// The wave must hold the point already.
template <bool FromCamera, bool Simple>
SK_HD inline void queue_for_shading(const Wave& wave, uint32_t index, const ShadingPoint& point,
                                    float occlusion) {
  const uint32_t light_samples =
      point.is_lit ? sample_lights<FromCamera, Simple>(wave, index, point, occlusion) : 0;
  wave.model_queue(point.material->shading_queue).push({index, light_samples});
}

}  // namespace shadekiln
