// A page of a dataset's pictures.
#pragma once

#include "host/dataset/dataset_reader.h"

namespace shadekiln {

/// Every gallery starts with this.
inline constexpr std::string_view kGalleryStart = "<!doctype html><!-- Shadekiln gallery -->";

/// For a file in `page_folder`. Of a dataset with more than `limit` frames it shows that many,
/// spread evenly. Pictures in tar files are copied into the page.
std::string make_gallery(DatasetReader& dataset, const std::filesystem::path& page_folder,
                         size_t limit);

}  // namespace shadekiln
