// A model's functions over a user's N × 3 arrays.
#pragma once

#include "host/tools/model_setup.h"
#include "kernels/eval/rows.h"

namespace shadekiln {

struct NamedRows {
  std::string name;  ///< For messages, as in "the light"
  Rows rows;
  bool on_host;  ///< They are then packed.
};

/// Packed rows of the call's precision, in the device's memory.
struct ModelRows {
  size_t count = 0;
  Buffer<char> values;      ///< RGB
  Buffer<char> directions;  ///< Of samples
  Buffer<char> pdfs;        ///< Of samples, one to a row
};

/// Throws InputError, saying that `what` is not fit to be a row of that kind.
void refuse_fault(RowFault fault, std::string_view what);

/// Evaluates the model for each light and view, or with RowKind::kRandom draws the lights from
/// `first`. A single row stands for all. Throws InputError, or Stopped once `stop` is set.
ModelRows run_on_rows(Device& device, const ModelSetup& setup, Precision precision, RowKind kind,
                      const NamedRows& first, const NamedRows& views,
                      const std::atomic<bool>* stop = nullptr);

}  // namespace shadekiln
