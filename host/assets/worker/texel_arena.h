// Memory that an asset worker decodes textures into, and that its parent maps too. Through
// the socket, texels would be copied twice, into fresh pages.
#pragma once

#include <atomic>
#include <memory>
#include <memory_resource>
#include <optional>

namespace shadekiln {

inline constexpr size_t kArenaBytes = size_t{128} << 20U;

/// Maps that much of a file, whose size may be less.
std::shared_ptr<char> map_arena(int file, bool writable);

/// For several threads at once. What does not fit goes to the heap.
class TexelArena final : public std::pmr::memory_resource {
 public:
  /// `file` is an empty one in memory.
  explicit TexelArena(int file);

  /// Nothing in it may still be in use.
  void clear() { used_ = 0; }
  /// Where they are in the file, if they are.
  [[nodiscard]] std::optional<size_t> offset_of(const void* bytes) const;

 private:
  void* do_allocate(size_t bytes, size_t alignment) override;
  void do_deallocate(void* block, size_t bytes, size_t alignment) override;
  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  std::shared_ptr<char> start_;
  size_t size_;
  std::atomic<size_t> used_ = 0;
};

}  // namespace shadekiln
