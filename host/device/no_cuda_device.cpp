#include "host/base/error.h"
#include "host/device/device.h"

namespace shadekiln {

std::unique_ptr<Device> open_gpu(int index) {
  throw InputError("no usable GPU at cuda:{}: this program was built without the CUDA Toolkit",
                   index);
}

int count_gpus() {
  throw InputError("no usable GPU: this program was built without the CUDA Toolkit");
}

}  // namespace shadekiln
