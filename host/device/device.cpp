#include "host/device/device.h"

#include "host/base/resources.h"
#include "host/base/text.h"

namespace shadekiln {

std::atomic<size_t>& Device::bytes_in_use(Memory memory) {
  return is_gpu() && memory == Memory::kHost ? pinned_bytes_ : device_bytes_;
}

void* Device::allocate(size_t bytes, Memory memory) {
  const bool pinned = is_gpu() && memory == Memory::kHost;
  size_t limit = pinned ? SIZE_MAX : limit_;
  // The system grants more than it has and kills the process later, so we keep our own limit.
  if (pinned || !is_gpu()) limit = memory_budget(limit, 2);
  void* data = (bytes_in_use(memory) += bytes) <= limit ? try_allocate(bytes, memory) : nullptr;
  if (data == nullptr) {
    const size_t held = bytes_in_use(memory) -= bytes;
    throw OutOfMemory(
        fmt::format("out of {} memory: {:.1f} MiB more are needed, with {:.1f} MiB in use",
                    pinned ? "pinned host" : id(), static_cast<double>(bytes) * 0x1p-20,
                    static_cast<double>(held) * 0x1p-20));
  }
  return data;
}

void Device::release(void* data, size_t bytes, Memory memory) noexcept {
  deallocate(data, memory);
  bytes_in_use(memory) -= bytes;
}

OpenedDevice open_device(std::string_view request) {
  if (request.starts_with("cuda:")) {
    const std::optional<int64_t> index = parse_integer(request.substr(5));
    if (!index || *index < 0 || *index > 1023) {
      throw InputError("device '{}' needs one GPU's number, such as cuda:0", excerpt(request));
    }
    return {open_gpu(static_cast<int>(*index)), ""};
  }
  index_of_name("device", request, {"auto", "cpu", "cuda", "cuda:N"});
  if (request == "cpu") return {open_cpu(), ""};
  try {
    return {open_gpu(0), ""};
  } catch (const InputError& error) {
    if (request != "auto") throw;
    return {open_cpu(), error.what(), build_lacks_cuda_for_gpu()};
  }
}

std::vector<std::string> list_devices(std::string_view request) {
  constexpr size_t kMaxDevices = 64;
  if (!request.starts_with("cuda:")) return {std::string(request)};
  std::vector<std::string> devices;
  if (request == "cuda:all") {
    for (int index = 0; index < count_gpus(); ++index)
      devices.push_back(fmt::format("cuda:{}", index));
    return devices;
  }
  for (size_t start = 0; start <= request.size();) {
    const size_t end = std::min(request.find(',', start), request.size());
    std::string_view number = trim(request.substr(start, end - start));
    if (number.starts_with("cuda:")) number.remove_prefix(5);
    if (parse_integer(number).value_or(-1) < 0 || devices.size() == kMaxDevices)
      throw InputError(
          "device '{}' needs from 1 to {} GPUs' numbers, as in cuda:0 or cuda:0,1; or cuda:all",
          excerpt(request), kMaxDevices);
    devices.push_back(fmt::format("cuda:{}", number));
    start = end + 1;
  }
  return devices;
}

}  // namespace shadekiln
