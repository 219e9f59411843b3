// How AssetCache holds an entry, for the files that define its members.
#pragma once

#include "host/scene/asset_cache.h"
#include "host/scene/tables.h"

namespace shadekiln {

/// Owns the device memory behind one asset's views.
class AssetCache::Storage {
 public:
  Storage(Device& device, Queue& queue) : device_(device), queue_(queue) {}

  std::byte* allocate(size_t size) {
    bytes_ += size;
    return buffers_.emplace_back(device_, size).data();
  }

  /// Null if there are no values.
  template <class T>
  const T* upload(const std::vector<T>& values) {
    if (values.empty()) return nullptr;
    std::byte* data = allocate(values.size() * sizeof(T));
    queue_.copy(data, values.data(), values.size() * sizeof(T));
    return reinterpret_cast<const T*>(data);
  }

  Table upload(TableImage image) {
    image.table.texels = upload(image.texels);
    return image.table;
  }

  [[nodiscard]] size_t bytes() const { return bytes_; }

 private:
  Device& device_;
  Queue& queue_;
  std::vector<Buffer<std::byte>> buffers_;
  size_t bytes_ = 0;
};

template <class Asset, class Load>
std::shared_ptr<const Asset> AssetCache::find_or_load(const std::string& key, const Load& load) {
  if (const auto found = by_key_.find(key); found != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return std::static_pointer_cast<const Asset>(entries_.front().asset);
  }
  const auto stored =
      std::make_shared<std::pair<Storage, Asset>>(Storage(device_, *queue_), Asset{});
  const Profile::Scope scope(profile_, Stage::kUpload);
  finish_with(*queue_, [&] { stored->second = load(stored->first); });

  // Each entry also counts for the driver's and our own bookkeeping, so that tiny ones stay few.
  const size_t bytes = stored->first.bytes() + (size_t{1} << 20U);
  std::shared_ptr<const Asset> asset(stored, &stored->second);
  entries_.push_front({key, asset, bytes});
  by_key_[key] = entries_.begin();
  bytes_held_ += bytes;
  bytes_loaded_ += bytes;
  // A scene can hold thousands of assets, and each load must not walk past all of them.
  constexpr size_t kMostInUse = 2;
  evict(kMostInUse);
  return asset;
}

}  // namespace shadekiln
