// Where each object is in a frame.
#pragma once

#include "host/dataset/layout.h"

namespace shadekiln {

/// For each id that is seen: "id", "category", "bbox" as x, y, width and height, and "area". With
/// `masks`, also "counts": the lengths of its mask's runs, down the columns, starting with one
/// outside.
Json find_boxes(const FinishedFrame& frame, bool masks);

}  // namespace shadekiln
