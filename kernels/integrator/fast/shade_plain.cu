// Shades patches in their meshes' own spaces. A lane takes one pixel of each of a run of patches,
// and looks up its instance, its material and its model only when they change.
#include "kernels/exec/launch.h"
#include "kernels/exec/memory.h"
#include "kernels/integrator/fast/direct_light.h"
#include "kernels/integrator/fast/shade_plain.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {

namespace {

template <class Model>
inline constexpr bool kIsDarkFromBehind = Model::kInfo.dark_from_behind;

template <class Model>
inline constexpr bool kCanBePlain = !Model::kInfo.anisotropic && !Model::kInfo.transmits;

/// A local frame for models that ignore the tangent: space, mirrored so that the normal lies along
/// z. It takes half the work of a basis.
struct MirroredFrame {
  Vec3f normal;
  float side;
  float scale;

  SK_HD explicit MirroredFrame(const Vec3f& n)
      : normal(n), side(std::copysign(1.0F, n.z)), scale(reciprocal(1 + abs(n.z))) {}

  [[nodiscard]] SK_HD Vec3f to_local(const Vec3f& v) const {
    const float height = dot(v, normal);
    return {Vec2f(v) - Vec2f(normal) * ((height + side * v.z) * scale), height};
  }
};

/// As untextured_surface gives it, but in the mesh's space.
SK_HD inline Vec3f shading_normal(const TrianglePoint& point, const Vec3f& direction) {
  const Vec3f face = point.face_normal();
  const Vec3f blended = point.blend(point.a.normal, point.b.normal, point.c.normal);
  const float agreement = dot(blended, face);
  // The factor keeps the square of a tiny triangle's normal within range.
  const Vec3f normal = agreement == 0 ? face * 0x1p40F : blended;
  const float scale = inverse_sqrt(max(dot(normal, normal), FLT_MIN));
  return normal * ((agreement < 0) == (dot(direction, face) > 0) ? scale : -scale);
}

/// Rays whose positions are whole pixels.
SK_HD inline CameraRays through_pixel_centers(const CameraRays& rays, bool orthographic) {
  const Ray first = rays.through(Vec2f(0.5F * kSubpixels), orthographic);
  return {first.origin, rays.per_x * float{kSubpixels}, rays.per_y * float{kSubpixels},
          first.direction};
}

/// Out of line, so that the common case has the registers to itself. `covered` is 0 or 1.
SK_HD SK_NOINLINE void store_in_any_form(const Film& film, const ColorImages& images, size_t index,
                                         Rgbf radiance, float covered) {
  images.store(index, film.develop({radiance, covered}, 1));
}

/// One lane's pixel of each of a run of patches. It reads a patch ahead, which hides the wait.
class PixelRun {
 public:
  SK_HD PixelRun(const PatchList& patches, size_t first, uint32_t count, uint32_t lane)
      : corners_(patches.corners + first),
        triangles_(patches.triangles + first * PatchList::kPixels + lane),
        left_(count),
        lane_(lane) {
    read();
  }

  [[nodiscard]] SK_HD bool is_done() const { return left_ == 0; }
  [[nodiscard]] SK_HD uint32_t triangle() const { return triangle_; }
  [[nodiscard]] SK_HD Vec2i pixel() const { return PatchList::pixel(corner_, lane_); }

  SK_HD void advance() {
    --left_;
    read();
  }

 private:
  SK_HD void read() {
    if (left_ == 0) return;
    corner_ = load(corners_++);
    triangle_ = load(triangles_);
    triangles_ += PatchList::kPixels;
  }

  const uint32_t* corners_;
  const uint32_t* triangles_;
  uint32_t left_;
  uint32_t lane_;
  uint32_t corner_ = 0;
  uint32_t triangle_ = 0;
};

struct ShadePlain {
  static constexpr int kLanes = 64;
  static constexpr int kBlocksPerMultiprocessor = 10;

  PatchList patches;
  BatchView batch;
  Film film;
  ColorImages images;
  bool only_bytes;  ///< The only image is of 8 bits, with no tone curve.
  uint32_t empty_word;
  uint32_t runs;  ///< In each frame

  SK_HD void operator()(Block<kLanes> block) const {
    const uint32_t frame = block.index.y;
    const uint32_t count = patches.counts[frame];
    const uint32_t length = divide_rounding_up(count, runs);
    block.each_lane([&](uint32_t lane) {
      const uint32_t first = (block.index.x * kLanes + lane) / PatchList::kPixels * length;
      if (first >= count) return;
      PixelRun run(patches, size_t{frame} * patches.capacity + first, min(length, count - first),
                   lane % PatchList::kPixels);
      while (!run.is_done()) {
        for (; !run.is_done() && run.triangle() == PatchList::kMissed; run.advance())
          leave_empty(frame, run.pixel());
        if (!run.is_done()) shade_one_material(frame, run);
      }
    });
  }

  SK_HD void leave_empty(uint32_t frame, const Vec2i& pixel) const {
    if (pixel.x >= batch.size.x || pixel.y >= batch.size.y) return;
    if (only_bytes)
      reinterpret_cast<uint32_t*>(images.rgba8)[batch.pixel_index(frame, pixel)] = empty_word;
    else store_in_any_form(film, images, batch.pixel_index(frame, pixel), Rgbf(0), 0);
  }

  /// That of the run's next pixel.
  SK_HD void shade_one_material(uint32_t frame_index, PixelRun& run) const {
    const Frame frame = load(batch.frames + frame_index);
    const uint32_t first = run.triangle();
    const uint32_t index = find_instance(frame, first);
    const Instance instance = load(frame.instances + index);
    const CameraRays rays =
        through_pixel_centers(load(&frame.draws[index].object_rays), frame.orthographic);
    const float shifts_origin = frame.orthographic ? 1 : 0;
    const ObjectLight* lights = frame.draws[index].lights;
    const uint32_t number =
        load(instance.mesh.triangles + (first - instance.first_triangle)).material;
    const Material& material = instance.materials[number];
    const Rgbf emission = emitted_radiance(material, material.slots);

    const auto shade_run = [&](bool dark_from_behind, const auto& reflect) {
      while (!run.is_done()) {
        const Vec2i pixel = run.pixel();
        const uint32_t triangle = run.triangle() - instance.first_triangle;
        if (triangle >= instance.mesh.triangle_count) {
          if (run.triangle() != PatchList::kMissed) return;
          leave_empty(frame_index, pixel);
          run.advance();
          continue;
        }
        TrianglePoint point = TrianglePoint::on(instance, triangle);
        if (point.triangle.material != number) return;
        run.advance();

        const Vec2f position = pixel;
        const Vec3f across = rays.per_x * position.x + rays.per_y * position.y;
        const Vec3f direction = rays.corner + across * (1 - shifts_origin);
        point.locate_along({rays.eye + across * shifts_origin, direction});
        const MirroredFrame local(shading_normal(point, direction));
        const Vec3f view = local.to_local(direction) * -inverse_sqrt(dot(direction, direction));
        const Vec3f on_mesh = point.position();
        Rgbf radiance = emission;
        SK_NO_UNROLL
        for (uint32_t i = 0; i < frame.light_count; ++i) {
          const Illumination lit = illuminate(load(lights + i), on_mesh);
          const Vec3f l = local.to_local(lit.to_light);
          if (dark_from_behind && l.z < 0) continue;
          radiance += reflect(l, view) * lit.irradiance;
        }
        const size_t place = batch.pixel_index(frame_index, pixel);
        if (only_bytes)
          images.rgba8[place] = {{linear_to_srgb(radiance * film.gain) * 255.0F + 0.5F, 255}};
        else store_in_any_form(film, images, place, radiance, 1);
      }
    };
    AllModels::visit(material.model, [&]<class Model>(Model /*model*/) {
      if constexpr (kCanBePlain<Model>) {
        const auto parameters = read_parameters<Model, float>(material.slots, material.table);
        shade_run(kIsDarkFromBehind<Model>,
                  [&](const Vec3f& l, const Vec3f& v) { return Model::eval(parameters, l, v); });
      } else {
        run.advance();
      }
    });
  }
};

}  // namespace

void shade_plain(const Executor& executor, const FilmPass& pass, const PatchList& patches) {
  // A run has this many patches if the whole frame is covered.
  constexpr uint32_t kLongestRun = 128;
  const ColorImages& images = pass.images;
  const bool only_bytes = images.rgba16 == nullptr && images.radiance == nullptr &&
                          pass.film.tone_curve == ToneMap::kNone;
  constexpr uint32_t kRunsPerBlock = ShadePlain::kLanes / PatchList::kPixels;
  const uint32_t blocks = divide_rounding_up(patches.capacity, kLongestRun * kRunsPerBlock);
  launch(executor, {blocks, pass.batch.frame_count},
         ShadePlain{patches, pass.batch, pass.film, images, only_bytes,
                    bit_cast<uint32_t>(pass.film.develop({Rgbf(0), 0}, 1).rgba8),
                    blocks * kRunsPerBlock});
}

}  // namespace shadekiln
