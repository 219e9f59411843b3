// `sheet`: one labelled picture of two sweeps.
#pragma once

#include "host/render/renderer.h"

namespace shadekiln {

/// A PNG of the first view, with every other sweep at its first value. It renders those frames
/// again, so it needs nothing of what other runs and shards wrote.
std::string make_contact_sheet(const Job& job, const SheetSpec& spec, Renderer& renderer);

}  // namespace shadekiln
