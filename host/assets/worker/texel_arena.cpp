#include "host/assets/worker/texel_arena.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include "host/base/descriptor.h"

namespace shadekiln {

std::shared_ptr<char> map_arena(int file, bool writable) {
  void* start =
      mmap(nullptr, kArenaBytes, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, file, 0);
  check_system(start == MAP_FAILED ? -1 : 0, "cannot share memory");
  return {static_cast<char*>(start), [](char* mapped) { munmap(mapped, kArenaBytes); }};
}

TexelArena::TexelArena(int file) : start_(map_arena(file, true)) {
  rlimit file_size{};
  getrlimit(RLIMIT_FSIZE, &file_size);
  size_ = std::min<size_t>(kArenaBytes, file_size.rlim_cur);
  check_system(ftruncate(file, static_cast<off_t>(size_)), "cannot share memory");
}

std::optional<size_t> TexelArena::offset_of(const void* bytes) const {
  const size_t offset =
      reinterpret_cast<uintptr_t>(bytes) - reinterpret_cast<uintptr_t>(start_.get());
  return offset < size_ ? std::optional(offset) : std::nullopt;
}

void* TexelArena::do_allocate(size_t bytes, size_t alignment) {
  constexpr size_t kLine = 64;
  const size_t room = (bytes / kLine + 1) * kLine;
  for (size_t used = used_; room <= size_ - used && alignment <= kLine;) {
    if (used_.compare_exchange_weak(used, used + room)) return start_.get() + used;
  }
  return std::pmr::new_delete_resource()->allocate(bytes, alignment);
}

void TexelArena::do_deallocate(void* block, size_t bytes, size_t alignment) {
  if (!offset_of(block)) std::pmr::new_delete_resource()->deallocate(block, bytes, alignment);
}

}  // namespace shadekiln
