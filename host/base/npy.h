// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace shadekiln {

/// `type` is NumPy's code, such as "<f4"; `data` is in C order.
std::string encode_npy(std::string_view type, const std::vector<size_t>& shape,
                       std::string_view data);

/// Whether encode_npy wrote these bytes, with this type. It punctuates the header in its own way.
bool is_our_npy(std::string_view bytes, std::string_view type);

struct NpyArray {
  std::vector<size_t> shape;
  std::vector<double> values;  ///< In C order.
};

/// Reads floats and integers of any width, byte order and memory order. Throws InputError.
NpyArray read_npy(const std::filesystem::path& file);
/// `file` is only for messages.
NpyArray parse_npy(const std::filesystem::path& file, const std::string& bytes);

}  // namespace shadekiln
