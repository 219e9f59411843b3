#include "kernels/eval/model_kernels.h"
#include "kernels/eval/stream_model.h"
#include "kernels/models/support/model_list.h"

namespace shadekiln {

ModelKernel model_kernel(int model) {
  ModelKernel kernel = nullptr;
  int position = 0;
  AllModels::for_each([&]<class Model>(Model /*model*/) {
    if (position++ == model) kernel = run_model<Model>;
  });
  return kernel;
}

}  // namespace shadekiln
