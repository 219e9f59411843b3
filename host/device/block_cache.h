// Keeps blocks of memory that are slow to get, for use again.
#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <unordered_map>

namespace shadekiln {

/// For several threads at once.
class BlockCache {
 public:
  /// `allocate` gives null if there is no room.
  BlockCache(std::function<void*(size_t)> allocate, std::function<void(void*)> free,
             size_t most_idle_bytes)
      : allocate_(std::move(allocate)), free_(std::move(free)), most_idle_bytes_(most_idle_bytes) {}
  BlockCache(const BlockCache&) = delete;
  BlockCache& operator=(const BlockCache&) = delete;
  ~BlockCache() { keep_at_most(0); }

  /// Null if there is no room.
  void* take(size_t bytes) {
    // Spare room lets a block serve later requests that are a little larger.
    const size_t generous = bytes + bytes / 4;
    {
      const std::scoped_lock lock(mutex_);
      const auto found = idle_by_size_.lower_bound({bytes, nullptr});
      if (found != idle_by_size_.end() && found->first.first <= 2 * generous)
        return take_idle(found->first.second);
    }
    void* block = allocate_(generous);
    const std::scoped_lock lock(mutex_);
    const size_t size = block == nullptr ? bytes : generous;
    if (block == nullptr) {
      keep_at_most(0);
      block = allocate_(size);
    }
    if (block != nullptr) sizes_[block] = size;
    return block;
  }

  void give_back(void* block) {
    const std::scoped_lock lock(mutex_);
    idle_.push_front(block);
    idle_by_size_[{sizes_[block], block}] = idle_.begin();
    idle_bytes_ += sizes_[block];
    keep_at_most(most_idle_bytes_);
  }

  void keep_idle(size_t bytes) {
    const std::scoped_lock lock(mutex_);
    most_idle_bytes_ = bytes;
    keep_at_most(bytes);
  }

 private:
  void* take_idle(void* block) {
    idle_.erase(idle_by_size_.extract({sizes_[block], block}).mapped());
    idle_bytes_ -= sizes_[block];
    return block;
  }

  void keep_at_most(size_t bytes) {
    while (idle_bytes_ > bytes) {
      void* block = take_idle(idle_.back());
      sizes_.erase(block);
      free_(block);
    }
  }

  std::function<void*(size_t)> allocate_;
  std::function<void(void*)> free_;
  size_t most_idle_bytes_;
  std::mutex mutex_;
  std::unordered_map<void*, size_t> sizes_;
  std::list<void*> idle_;  ///< The most recently used comes first.
  std::map<std::pair<size_t, void*>, std::list<void*>::iterator> idle_by_size_;
  size_t idle_bytes_ = 0;
};

}  // namespace shadekiln
