#include <cstdio>

#include "host/base/error.h"
#include "host/device/device.h"

namespace shadekiln {

std::unique_ptr<Device> open_gpu(int index, bool /*may_use_pools*/) {
  throw InputError("no usable GPU at cuda:{}: this program was built without the CUDA Toolkit",
                   index);
}

int count_gpus() {
  throw InputError("no usable GPU: this program was built without the CUDA Toolkit");
}

bool build_lacks_cuda_for_gpu() {
  const std::unique_ptr<FILE, int (*)(FILE*)> cards(popen("nvidia-smi -L 2>/dev/null", "re"),
                                                    pclose);
  std::array<char, 4> start{};
  return cards && std::fread(start.data(), start.size(), 1, cards.get()) == 1 &&
         std::string_view(start.data(), start.size()) == "GPU ";
}

}  // namespace shadekiln
