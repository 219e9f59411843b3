#include "host/stream/shared_device.h"

#include <numeric>
#include <utility>

#include "host/base/process_owned.h"

namespace shadekiln {

size_t Array::bytes() const {
  return std::accumulate(shape.begin(), shape.end(), bytes_of(type), std::multiplies());
}

void Array::download(void* destination) const {
  if (bytes() == 0) return;
  device->wait();
  const std::unique_ptr<Queue> queue = device->make_queue();
  queue->copy(destination, data.get(), bytes());
  queue->wait();
}

class SharedDevice::Loan {
 public:
  Loan(std::shared_ptr<SharedDevice> lender, Buffer<char> memory)
      : lender_(std::move(lender)), memory_(std::move(memory)) {}
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;

  ~Loan() {
    const std::scoped_lock lock(lender_->mutex_);
    lender_->bytes_returned_ += memory_.bytes();
    lender_->returned_.push_back(std::move(memory_));
    lender_->changed_.notify_all();
  }

 private:
  std::shared_ptr<SharedDevice> lender_;
  Buffer<char> memory_;
};

SharedDevice::SharedDevice(std::unique_ptr<Device> device)
    : device_(std::move(device)), thread_([this] { free_returns(); }) {
  count_poolings(0);
}

SharedDevice::~SharedDevice() {
  const std::scoped_lock lock(mutex_);
  closing_ = true;
  changed_.notify_all();
}

Array SharedDevice::lend(Buffer<char> memory, std::vector<size_t> shape, ScalarType type) {
  char* data = memory.data();
  return {{make_process_owned<Loan>(shared_from_this(), std::move(memory)), data},
          std::move(shape),
          type,
          device_.get()};
}

void SharedDevice::wait_for_returns(size_t most_bytes) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock,
                [&, returned = bytes_returned_] { return bytes_freed_ + most_bytes >= returned; });
}

void SharedDevice::count_poolings(int change) {
  constexpr size_t kKeptAnyway = size_t{256} << 20U;
  const std::scoped_lock lock(mutex_);
  poolings_ += change;
  device_->keep_idle_memory(poolings_ > 0 ? SIZE_MAX : kKeptAnyway);
}

void SharedDevice::free_returns() {
  for (std::unique_lock lock(mutex_);;) {
    changed_.wait(lock, [&] { return closing_ || !returned_.empty(); });
    if (returned_.empty()) return;
    std::vector<Buffer<char>> returns = std::exchange(returned_, {});
    const uint64_t returned = bytes_returned_;
    lock.unlock();
    try {
      device_->wait();
    } catch (const std::exception& error) {
      (void)std::fprintf(stderr, "warning: %s\n", error.what());
    }
    returns.clear();
    lock.lock();
    bytes_freed_ = returned;
    changed_.notify_all();
  }
}

std::shared_ptr<SharedDevice> share(std::unique_ptr<Device> device) {
  return make_process_owned<SharedDevice>(std::move(device));
}

}  // namespace shadekiln
