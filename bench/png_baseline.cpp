// The baseline of the workload "disk": the Up filter and libdeflate's level 1, on every core, over
// the PNG files of a folder. Nothing is written.
#include <libdeflate.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include "bench/suite.h"
#include "host/image/image.h"

namespace shadekiln {

namespace {

struct Compressor {
  std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> deflate{
      libdeflate_alloc_compressor(1), libdeflate_free_compressor};
  std::vector<uint8_t> filtered;
  std::vector<uint8_t> deflated;

  size_t png_size(const Image& image) {
    constexpr size_t kFraming = 57;
    constexpr uint8_t kUpFilter = 2;
    const size_t row = image.bytes.size() / image.size.y;
    filtered.resize((row + 1) * image.size.y);
    for (int y = 0; y < image.size.y; ++y) {
      const auto* __restrict from = reinterpret_cast<const uint8_t*>(image.bytes.data()) + y * row;
      uint8_t* __restrict to = &filtered[y * (row + 1)];
      *to++ = kUpFilter;
      if (y == 0) std::copy_n(from, row, to);
      else std::transform(from, from + row, from - row, to, std::minus());
    }
    deflated.resize(libdeflate_zlib_compress_bound(deflate.get(), filtered.size()));
    const size_t size = libdeflate_zlib_compress(deflate.get(), filtered.data(), filtered.size(),
                                                 deflated.data(), deflated.size());
    benchmark::DoNotOptimize(libdeflate_crc32(0, deflated.data(), size));
    return kFraming + size;
  }
};

void time_baseline(benchmark::State& state) {
  const char* folder = std::getenv("SHADEKILN_BENCH_PNGS");
  if (folder == nullptr) throw Skipped("SHADEKILN_BENCH_PNGS is not set");
  std::vector<Image> images;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    images.push_back(read_image(file));
  tbb::enumerable_thread_specific<Compressor> compressors;
  constexpr size_t kRounds = 8;
  const auto count = static_cast<double>(kRounds * images.size());
  for ([[maybe_unused]] const auto iteration : state) {
    std::atomic<size_t> bytes = 0;
    tbb::parallel_for(size_t{0}, kRounds * images.size(), [&](size_t i) {
      bytes += compressors.local().png_size(images[i % images.size()]);
    });
    state.counters["mean_bytes"] = static_cast<double>(bytes) / count;
  }
  state.counters["images_per_second"] = {count, benchmark::Counter::kIsIterationInvariantRate};
}

}  // namespace

void register_png_baseline() { register_on_host("png_baseline", time_baseline); }

}  // namespace shadekiln
