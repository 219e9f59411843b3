// What the manifest says of a frame, apart from its files.
#pragma once

#include "host/render/batch.h"

namespace shadekiln {

/// `repeats` is the job's number of `variants` when this variant was added.
Json frame_entry(const Job& job, const Variant& variant, const BatchFrame& frame,
                 const std::string& prefix, uint64_t repeats);

}  // namespace shadekiln
