#include "host/scene/material_builder.h"

#include "host/scene/texture_sharing.h"

namespace shadekiln {
namespace {

TextureBinding bind(const TextureSpec& spec, const TextureView& texture, const Parameter& parameter,
                    int slot) {
  const bool direction = parameter.kind == ParameterKind::kDirection;
  const int default_channel = parameter.kind == ParameterKind::kNumber ? 0 : kAllChannels;
  return {
      .texture = texture,
      .slot = slot,
      .channel = spec.channel.value_or(default_channel),
      .uv_set = spec.uv_set,
      .to_image = spec.to_image,
      .sampler = spec.sampler,
      .gain = spec.tint * (direction ? 2.0 : 1.0),
      .bias = direction ? -spec.tint : Vec3d(spec.bias),
      .low = static_cast<float>(parameter.low),
      .high = static_cast<float>(parameter.high),
      .reads_as_the_last = false,
      .place_in_set = kNoSlot,
  };
}

class MaterialBuilder {
 public:
  MaterialBuilder(const ObjectSpec& object, const MaterialSpec& own, const DeviceMesh& mesh,
                  AssetCache& assets, std::vector<std::shared_ptr<const void>>& images)
      : object_(object),
        own_(own),
        mesh_(mesh),
        assets_(assets),
        images_(images),
        model_(*(object.material.model != nullptr ? object.material.model
                 : own.model != nullptr           ? own.model
                                                  : object.default_model)),
        arguments_(model_.default_arguments()) {}

  SceneMaterial build(double scale, bool shadows) && {
    Material& material = result_.material;
    material.model = model_.index;
    result_.model = &model_;
    material.world_direction_slot = kNoSlot;
    material.shown_slot =
        model_.info.emits_albedo ? model_.find_slot(kAlbedo.name).value_or(kNoSlot) : kNoSlot;
    for (int slot = 0; slot < static_cast<int>(model_.parameters.size()); ++slot) {
      const Parameter& parameter = model_.parameters[slot];
      if (const ParameterValue* value = find(parameter)) arguments_.slots[slot] = value->constant;
      material.slots[slot] = arguments_.slots[slot];
      if (parameter.kind == ParameterKind::kSpace && material.slots[slot].x > 0)
        material.world_direction_slot = slot - 1;
      if (parameter.kind != ParameterKind::kTable) bind_texture(parameter, slot);
    }
    add_table();
    const bool occludes = !shadows || object_.material.find(kOcclusion.name) != nullptr;
    material.slots[kOcclusionSlot] = occludes ? constant_of(kOcclusion) : Vec3d(1);
    if (occludes) bind_texture(kOcclusion, kOcclusionSlot);
    material.slots[kEmissionSlot] = constant_of(kEmission);
    const auto next_binding = static_cast<int>(result_.bindings.size());
    material.emission_binding = bind_texture(kEmission, kEmissionSlot) ? next_binding : kNoSlot;
    material.has_normal_map = bind_texture(kNormalMap, kNormalMapSlot);
    material.uses_tangent = material.has_normal_map || model_.info.anisotropic;
    add_vertex_colors();
    describe_transport();
    // A file's own absorption is per unit of the file.
    const std::optional<int> absorption = model_.find_slot("absorption");
    if (absorption && own_.find("absorption") != nullptr &&
        object_.material.find("absorption") == nullptr)
      material.slots[*absorption] =
          glm::min(own_.find("absorption")->constant / scale, Range::kLargest);
    material.binding_count = static_cast<int>(result_.bindings.size());
    share_texture_reads(material, result_.bindings);
    assign_planes();
    add_coverage();
    return std::move(result_);
  }

 private:
  [[nodiscard]] const ParameterValue* find(const Parameter& parameter) const {
    const ParameterValue* from_job = object_.material.find(parameter.name);
    return from_job != nullptr ? from_job : own_.find(parameter.name);
  }

  [[nodiscard]] Vec3d constant_of(const Parameter& parameter) const {
    return find(parameter) != nullptr ? find(parameter)->constant : Vec3d(parameter.fallback[0]);
  }

  void assign_planes() {
    Material& material = result_.material;
    int planes = 0;
    for (int slot = 0; slot < kSlotCount; ++slot) {
      const bool varies = slot == material.vertex_color_slot ||
                          slot == material.world_direction_slot ||
                          std::ranges::count(result_.bindings, slot, &TextureBinding::slot) > 0;
      // The surface stage itself uses the others.
      const bool is_kept = varies && (slot < kMaxParameters || slot == kOcclusionSlot);
      const bool wide = is_kept && slot < kMaxParameters && is_wide(model_.parameters[slot].kind);
      material.first_plane[slot] = static_cast<int16_t>(is_kept ? planes : kNoSlot);
      material.wide_slots |= wide ? 1U << slot : 0;
      planes += wide ? 3 : is_kept ? 1 : 0;
    }
    material.anisotropic = model_.info.anisotropic;
    material.plane_count = planes + (material.anisotropic ? kTangentPlanes : 0) +
                           (material.subsurface == Subsurface::kDiffusion ? kUvPlanes : 0);
  }

  void add_coverage() {
    Material& material = result_.material;
    material.single_sided = constant_of(kDoubleSided).x == 0;
    material.alpha_cutoff = static_cast<float>(constant_of(kAlphaCutoff).x);
    material.slots[kOpacitySlot] = constant_of(kOpacity);
    material.opacity_binding =
        bind_texture(kOpacity, kOpacitySlot) ? material.binding_count : kNoSlot;
    const bool is_even = material.opacity_binding == kNoSlot && mesh_.view.colors == nullptr;
    material.opaque =
        find(kOpacity) == nullptr ||
        (is_even && material.slots[kOpacitySlot].x == 1 && material.alpha_cutoff <= 1);
  }

  bool bind_texture(const Parameter& parameter, int slot) {
    const ParameterValue* value = find(parameter);
    if (value == nullptr || !value->texture) return false;
    const TextureSpec& spec = *value->texture;
    if (mesh_.view.tangents == nullptr) {
      if (object_.material.values.contains(parameter.name)) {
        throw InputError("{} has no texture coordinates, which the texture on {} needs",
                         object_.mesh.path.string(), parameter.name);
      }
      // Exporters leave such maps in the materials of meshes that they wrote without UVs.
      if (value->constant == Vec3d(0) && slot < kMaxParameters)
        result_.material.slots[slot] = model_.default_arguments().slots[slot];
      return false;
    }
    if (spec.image) {
      const DeviceTexture& texture = mesh_.textures[*spec.image];
      if (!texture.error.empty()) throw InputError("{}", texture.error);
      result_.bindings.push_back(bind(spec, texture.view, parameter, slot));
      return true;
    }
    const auto texture =
        assets_.texture(spec.file, spec.srgb.value_or(parameter.kind == ParameterKind::kColor));
    images_.push_back(texture);
    result_.bindings.push_back(bind(spec, *texture, parameter, slot));
    return true;
  }

  void add_table() {
    for (const Parameter& parameter : model_.parameters) {
      const ParameterValue* value =
          parameter.kind == ParameterKind::kTable ? find(parameter) : nullptr;
      const auto table =
          value != nullptr ? load_table(*value, model_, arguments_, assets_) : nullptr;
      if (!table) continue;
      result_.material.table = *table;
      images_.push_back(table);
    }
  }

  void describe_transport() {
    Material& material = result_.material;
    material.albedo_slot = model_.find_slot(kAlbedo.name).value_or(kNoSlot);
    material.roughness_slot = model_.find_slot("roughness").value_or(kNoSlot);
    material.metallic_slot = model_.find_slot("metallic").value_or(kNoSlot);
    material.transmits = model_.info.transmits;
    material.dark_from_behind = model_.info.dark_from_behind;
    material.subsurface = model_.info.subsurface;
    material.catches_shadows = object_.catches_shadows;
    // A texture may hold any value in its parameter's range.
    ModelArguments brightest = arguments_;
    for (const TextureBinding& binding : result_.bindings) {
      if (binding.slot < kMaxParameters) brightest.slots[binding.slot] = Vec3d(binding.high);
    }
    if (material.vertex_color_slot != kNoSlot)
      brightest.slots[material.vertex_color_slot] = Vec3d(1);
    const bool conserves =
        model_.info.laws.conserves_energy && model_.within_energy_bound(brightest);
    material.bounces_as_lambert = !conserves && !model_.info.gain_is_small;
  }

  /// They never change an albedo that the job gives.
  void add_vertex_colors() {
    const ParameterValue* albedo = find(kAlbedo);
    const bool wanted = mesh_.view.colors != nullptr &&
                        !object_.material.values.contains(kAlbedo.name) &&
                        (own_.multiplies_vertex_colors || albedo == nullptr || !albedo->texture);
    const int slot = wanted ? model_.find_slot(kAlbedo.name).value_or(kNoSlot) : kNoSlot;
    result_.material.vertex_color_slot = slot;
    if (slot != kNoSlot && !own_.multiplies_vertex_colors) result_.material.slots[slot] = Rgbf(1);
  }

  const ObjectSpec& object_;
  const MaterialSpec& own_;
  const DeviceMesh& mesh_;
  AssetCache& assets_;
  std::vector<std::shared_ptr<const void>>& images_;
  const ModelEntry& model_;
  ModelArguments arguments_;
  SceneMaterial result_{};
};

}  // namespace

SceneMaterial build_material(const ObjectSpec& object, const MaterialSpec& own,
                             const DeviceMesh& mesh, double scale, bool shadows, AssetCache& assets,
                             std::vector<std::shared_ptr<const void>>& images) {
  return MaterialBuilder(object, own, mesh, assets, images).build(scale, shadows);
}

std::shared_ptr<const Table> load_table(const ParameterValue& value, const ModelEntry& model,
                                        const ModelArguments& arguments, AssetCache& assets) {
  if (value.texture) return assets.table(*value.texture);
  return value.constant.x > 0 ? assets.baked_table(model, arguments) : nullptr;
}

}  // namespace shadekiln
