// The device memory behind a HitBuffer.
#pragma once

#include <algorithm>
#include <span>

#include "host/device/buffer.h"
#include "kernels/raster/patch_list.h"
#include "kernels/raster/tile_bins.h"
#include "kernels/scene/hit_buffer.h"

namespace shadekiln {

class HitStorage {
 public:
  /// Makes room, and queues the clearing of any memory that is new. Throws OutOfMemory.
  void reserve(Device& device, Queue& queue, const Vec2i& size, size_t frames, int layers) {
    const size_t tiles = frames * tiles_per_frame(size);
    reserve_cleared(hits_, device, queue, frames * size.x * size.y * layers);
    reserve_cleared(touched_, device, queue, tiles);
    list_.reserve(device, 1 + tiles);
    size_ = size;
  }

  [[nodiscard]] HitBuffer view(std::span<const Vec2i> offsets,
                               int first_sample = HitBuffer::kLabels) const {
    HitBuffer buffer{hits_.data(),
                     touched_.data(),
                     {list_.data()},
                     size_,
                     static_cast<int>(offsets.size()),
                     first_sample,
                     {}};
    std::ranges::copy(offsets, buffer.offsets);
    return buffer;
  }

  /// For the same frames. Throws OutOfMemory.
  TileBins reserve_bins(Device& device, Queue& queue, size_t frames, uint32_t triangles_per_frame) {
    const size_t tiles = frames * tiles_per_frame(size_);
    reserve_cleared(bin_counts_, device, queue, tiles);
    return {bin_counts_.data(), bin_entries_.reserve(device, tiles * TileBins::kCapacity),
            binned_.reserve(device, frames * triangles_per_frame), triangles_per_frame};
  }

  /// For the same frames. It queues the emptying of the list. Throws OutOfMemory.
  PatchList reserve_patches(Device& device, Queue& queue, size_t frames) {
    const uint32_t capacity = tiles_per_frame(size_) * PatchList::kPerTile;
    uint32_t* triangles =
        patches_.reserve(device, frames * (capacity * size_t{PatchList::kPixels + 1} + 1));
    uint32_t* corners = triangles + frames * capacity * PatchList::kPixels;
    uint32_t* counts = corners + frames * capacity;
    queue.clear(counts, frames * sizeof(uint32_t));
    return {counts, corners, triangles, capacity};
  }

 private:
  template <class T>
  static void reserve_cleared(Buffer<T>& buffer, Device& device, Queue& queue, size_t size) {
    if (size > buffer.size()) queue.clear(buffer.reserve(device, size), size * sizeof(T));
  }

  Buffer<Hit> hits_;
  Buffer<uint8_t> touched_;
  Buffer<uint32_t> list_;
  Buffer<uint32_t> patches_;
  Buffer<uint32_t> bin_counts_;
  Buffer<BinEntry> bin_entries_;
  Buffer<BinnedTriangle> binned_;
  Vec2i size_{0};
};

inline const std::array<Vec2i, 1> kPixelCenter{Vec2i(kSubpixels / 2)};

}  // namespace shadekiln
