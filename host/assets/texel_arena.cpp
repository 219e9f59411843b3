#include "host/assets/texel_arena.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "host/base/descriptor.h"

namespace shadekiln {

TexelArena::TexelArena(int file) {
  constexpr size_t kWanted = size_t{128} << 20U;
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  size_ = std::min<size_t>(kWanted, file_size.rlim_cur);
  start_ = static_cast<char*>(mmap(nullptr, kWanted, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0));
  check_system(start_ == MAP_FAILED ? -1 : ftruncate(file, static_cast<off_t>(size_)),
               "cannot share memory");
}

std::optional<size_t> TexelArena::offset_of(const void* bytes) const {
  const size_t offset = reinterpret_cast<uintptr_t>(bytes) - reinterpret_cast<uintptr_t>(start_);
  return offset < size_ ? std::optional(offset) : std::nullopt;
}

void* TexelArena::do_allocate(size_t bytes, size_t alignment) {
  constexpr size_t kLine = 64;
  const size_t room = (bytes / kLine + 1) * kLine;
  for (size_t used = used_; room <= size_ - used && alignment <= kLine;) {
    if (used_.compare_exchange_weak(used, used + room)) return start_ + used;
  }
  return std::pmr::new_delete_resource()->allocate(bytes, alignment);
}

void TexelArena::do_deallocate(void* block, size_t bytes, size_t alignment) {
  if (!offset_of(block)) std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
}

}  // namespace shadekiln
