// The baseline of the workload "assets": on every core, read a GLB file, parse its JSON and decode
// its JPEG textures into memory that is used again. Nothing else is done.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <turbojpeg.h>

#include "bench/suite.h"
#include "host/assets/formats/gltf_file.h"
#include "host/base/files.h"

namespace shadekiln {

namespace {

struct Decoder {
  std::unique_ptr<void, int (*)(void*)> jpeg{tjInitDecompress(), tjDestroy};
  std::vector<uint8_t> texels;

  void load(const AssetFile& asset) {
    const std::string bytes = read_file(asset.path);
    GltfFile file(asset, bytes);
    for (const Json& image : file.root().at("images")) {
      const std::string_view view = file.buffer_view(image.at("bufferView"));
      const auto* data = reinterpret_cast<const uint8_t*>(view.data());
      Vec2i size(0);
      Vec2i unused(0);
      tjDecompressHeader3(jpeg.get(), data, view.size(), &size.x, &size.y, &unused.x, &unused.y);
      texels.resize(size_t{4} * size.x * size.y);
      if (tjDecompress2(jpeg.get(), data, view.size(), texels.data(), size.x, 0, size.y, TJPF_RGBA,
                        0) != 0)
        throw std::runtime_error(tjGetErrorStr2(jpeg.get()));
    }
  }
};

void time_loading(benchmark::State& state) {
  const AssetFile helmet{bench_asset("bench/DamagedHelmet/DamagedHelmet.glb")};
  const int count = 16 * tbb::info::default_concurrency();
  tbb::enumerable_thread_specific<Decoder> decoders;
  for ([[maybe_unused]] const auto iteration : state)
    tbb::parallel_for(0, count, [&](int /*index*/) { decoders.local().load(helmet); });
  state.counters["assets_per_second"] = {static_cast<double>(count),
                                         benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace

void register_load_baseline() { register_on_host("load_baseline", time_loading); }

}  // namespace shadekiln
