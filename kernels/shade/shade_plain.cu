// Shades materials that are the same all over, in their meshes' own spaces. A lane takes 16 pixels
// of a tile, and looks up its instance, its material and its model only when they change.
#include "kernels/models/support/model_list.h"
#include "kernels/raster/tile_hits.h"
#include "kernels/shade/direct_light.h"
#include "kernels/shade/shade.h"

namespace shadekiln {

namespace {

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

SK_HD inline CameraRays in_pixels_from(const CameraRays& rays, const Vec2f& position,
                                       bool orthographic) {
  const Ray first = rays.through(position, orthographic);
  return {first.origin, rays.per_x * float{kSubpixels}, rays.per_y * float{kSubpixels},
          first.direction};
}

// These two are kept out of line, so that the common case has the registers to itself.

SK_HD SK_NOINLINE Illumination illuminate_from_a_point(const Frame* source, uint32_t light,
                                                       Vec2f position, Hit hit) {
  const Frame frame = load(source);
  return illuminate(
      load(frame.lights + light),
      frame.rays.through(position, frame.orthographic).at(hit.depth(frame.orthographic)));
}

SK_HD SK_NOINLINE void store_in_any_form(const Film& film, const ColorImages& images, size_t index,
                                         Rgbf radiance) {
  images.store(index, film.develop({radiance, 1}, 1));
}

/// A lane's pixels of a tile, which lie 8 and 4 apart.
struct PixelShare {
  Vec2i first;
  uint32_t waiting = 0;  ///< A bit for each that has a hit and is not yet shaded

  SK_HD PixelShare(const TileHits& hits, uint32_t lane) : first(lane % 8, lane / 8) {
    SK_UNROLL
    for (uint32_t i = 0; i < Tile::kPixels / TileHits::kLanes; ++i)
      waiting |= hits.is_missed(pixel(i)) ? 0 : 1U << i;
  }

  [[nodiscard]] SK_HD Vec2i pixel(uint32_t i) const { return first + Vec2i(i % 4 * 8, i / 4 * 4); }
  [[nodiscard]] SK_HD Vec2i next() const { return pixel(lowest_bit(waiting)); }
};

struct ShadePlainTile {
  static constexpr int kLanes = TileHits::kLanes;
  static constexpr int kBlocksPerMultiprocessor = 24;
  using Shared = TileHits;

  HitBuffer hits;
  TileBins bins;
  BatchView batch;
  Film film;
  ColorImages images;
  DevelopedPixel empty;
  uint32_t empty_word;  ///< Its 8-bit form, which nvcc would put together again for every row
  bool only_bytes;      ///< The only image is of 8 bits, with no tone curve.
  bool keeps_hits;

  SK_HD void operator()(Block<kLanes> block, TileHits& tile_hits) const {
    const Tile tile{block.index.z,
                    Vec2i(block.index.x * Tile::kWidth, block.index.y * Tile::kHeight)};
    const TileHits::Contents contents(tile, hits, bins);
    block.phase([&](int lane) {
      const auto fill = [&](auto* image, const auto& value) {
        if (image == nullptr || !hits.contains(tile.corner + Vec2i(lane, 0))) return;
        image += batch.pixel_index(tile.frame, tile.corner + Vec2i(lane, 0));
        const int rows = min<int>(hits.size.y - tile.corner.y, Tile::kHeight);
        for (int row = 0; row < rows; ++row, image += hits.size.x) *image = value;
      };
      fill(reinterpret_cast<uint32_t*>(images.rgba8), empty_word);
      fill(images.rgba16, empty.rgba16);
      fill(images.radiance, empty.radiance);
    });
    if (!contents.touched && contents.binned == 0) return;
    const Frame frame = load(batch.frames + tile.frame);
    tile_hits.gather(block, tile, contents, hits, bins, frame.orthographic,
                     keeps_hits || frame.has_point_light);
    if (keeps_hits) tile_hits.put_back(block, tile, hits);
    block.each_lane([&](uint32_t lane) {
      for (PixelShare share(tile_hits, lane); share.waiting != 0;)
        shade_one_material(tile, tile_hits, share);
    });
  }

  /// That of the first pixel that is waiting.
  SK_HD void shade_one_material(const Tile& tile, const TileHits& tile_hits,
                                PixelShare& share) const {
    const Frame* source = batch.frames + tile.frame;
    const Frame frame = load(source);
    const uint32_t first = tile_hits.triangle_at(share.next());
    const uint32_t index = find_instance(frame, first);
    const Instance instance = load(frame.instances + index);
    const CameraRays rays = in_pixels_from(load(&frame.draws[index].object_rays),
                                           hits.position(0, tile.corner), frame.orthographic);
    const size_t start = batch.pixel_index(tile.frame, tile.corner);
    const float shifts_origin = frame.orthographic ? 1 : 0;
    const glm::mat3 to_world =
        instance.normal_to_world *
        inverse_sqrt(dot(instance.normal_to_world[0], instance.normal_to_world[0]));
    const uint32_t number =
        load(instance.mesh.triangles + (first - instance.first_triangle)).material;
    const Material& material = instance.materials[number];
    const Rgbf own_light = light_of_its_own(material, material.slots);

    const auto shade_run = [&](const auto& reflect) {
      for (; share.waiting != 0; share.waiting &= share.waiting - 1) {
        const Vec2i pixel = share.next();
        const uint32_t triangle = tile_hits.triangle_at(pixel) - instance.first_triangle;
        if (triangle >= instance.mesh.triangle_count) return;
        TrianglePoint point = TrianglePoint::on(instance, triangle);
        if (point.triangle.material != number) return;

        const Vec2f position = pixel;
        const Vec3f across = rays.per_x * position.x + rays.per_y * position.y;
        const Vec3f direction = rays.corner + across * (1 - shifts_origin);
        point.locate_along({rays.eye + across * shifts_origin, direction});
        const MirroredFrame local(shading_normal(point, direction));
        const Vec3f view = local.to_local(direction) * -inverse_sqrt(dot(direction, direction));
        Rgbf radiance = own_light;
        SK_NO_UNROLL
        for (uint32_t i = 0; i < frame.light_count; ++i) {
          const Light light = load(frame.lights + i);
          const Illumination lit =
              light.type == LightType::kDirectional
                  ? Illumination{light.place, light.power}
                  : illuminate_from_a_point(source, i, hits.position(0, tile.corner + pixel),
                                            tile_hits.at(pixel));
          radiance += reflect(local.to_local(lit.to_light * to_world), view) * lit.irradiance;
        }
        const size_t place = start + static_cast<uint32_t>(pixel.y * hits.size.x + pixel.x);
        if (only_bytes)
          images.rgba8[place] = {{linear_to_srgb(radiance * film.gain) * 255.0F + 0.5F, 255}};
        else store_in_any_form(film, images, place, radiance);
      }
    };
    AllModels::visit(material.model, [&]<class Model>(Model /*model*/) {
      if constexpr (kCanBePlain<Model>) {
        const auto parameters = read_parameters<Model, float>(material.slots, material.table);
        shade_run([&](const Vec3f& l, const Vec3f& v) { return Model::eval(parameters, l, v); });
      } else {
        share.waiting = 0;
      }
    });
  }
};

}  // namespace

void shade_plain(const Executor& executor, const ShadePass& pass, const TileBins& bins,
                 bool keeps_hits) {
  const ColorImages& images = pass.images;
  const bool only_bytes = images.rgba16 == nullptr && images.radiance == nullptr &&
                          pass.film.tone_curve == ToneMap::kNone;
  const DevelopedPixel empty = pass.film.develop({Rgbf(0), 0}, 1);
  const uint32_t columns = tiles_per_row(pass.hits.size);
  launch(executor, {columns, tiles_per_frame(pass.hits.size) / columns, pass.batch.frame_count},
         ShadePlainTile{pass.hits, bins, pass.batch, pass.film, images, empty,
                        bit_cast<uint32_t>(empty.rgba8), only_bytes, keeps_hits});
}

}  // namespace shadekiln
