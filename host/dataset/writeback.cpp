#include "host/dataset/writeback.h"

#include <fcntl.h>

#include "host/base/descriptor.h"

namespace shadekiln {

void Writeback::add(std::filesystem::path file) {
  constexpr size_t kMostWaiting = 4096;
  const std::scoped_lock lock(mutex_);
  if (waiting_.size() < kMostWaiting) waiting_.push_back(std::move(file));
  added_.notify_one();
}

void Writeback::serve(const std::stop_token& stop) {
  for (std::unique_lock lock(mutex_);; lock.lock()) {
    added_.wait(lock, stop, [&] { return !waiting_.empty(); });
    if (stop.stop_requested()) return;
    const std::filesystem::path path = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
    sync_file_range(file.get(), 0, 0, SYNC_FILE_RANGE_WRITE);
  }
}

}  // namespace shadekiln
