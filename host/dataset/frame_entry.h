// What the manifest says of a frame, apart from its files.
#pragma once

#include "host/render/batch.h"

namespace shadekiln {

Json frame_entry(const Job& job, const Variant& variant, const BatchFrame& frame,
                 const std::string& key);

}  // namespace shadekiln
