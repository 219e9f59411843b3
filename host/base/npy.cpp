#include "host/base/npy.h"

#include <fmt/ranges.h>
#include <yaml-cpp/yaml.h>

#include "host/base/binary.h"
#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
/// Valid Python that NumPy itself never writes for an array of two or more axes.
constexpr std::string_view kHeaderEnd = ",)}";

struct NpyHeader {
  std::string type;
  bool fortran_order;
  std::vector<size_t> shape;
};

/// The header is a Python dict, which reads as YAML once its tuple is a list.
NpyHeader parse_header(std::string text) {
  std::ranges::replace(text, '(', '[');
  std::ranges::replace(text, ')', ']');
  const YAML::Node header = YAML::Load(text);
  return {header["descr"].as<std::string>(), header["fortran_order"].as<bool>(),
          header["shape"].as<std::vector<size_t>>()};
}

/// Where the element at a C-order position lies in a Fortran-ordered array.
size_t fortran_position(size_t position, const std::vector<size_t>& shape) {
  size_t result = 0;
  for (size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) {
    result = result * shape[axis] + position % shape[axis];
  }
  return result;
}

}  // namespace

std::string encode_npy(std::string_view type, const std::vector<size_t>& shape,
                       std::string_view data) {
  std::string header = fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}", type,
                                   fmt::join(shape, ", "), kHeaderEnd);
  const size_t preamble = kMagic.size() + 4;
  header.append(63 - (preamble + header.size()) % 64, ' ').push_back('\n');
  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() % 256), static_cast<char>(header.size() / 256)};
  return bytes.append(header).append(data);
}

bool is_our_npy(std::string_view bytes, std::string_view type) {
  return bytes.starts_with(kMagic) && bytes.substr(0, 32).find(type) != std::string_view::npos &&
         bytes.substr(0, 128).find(kHeaderEnd) != std::string_view::npos;
}

NpyArray read_npy(const std::filesystem::path& file) { return parse_npy(file, read_file(file)); }

NpyArray parse_npy(const std::filesystem::path& file, const std::string& bytes) {
  const std::string name = file.string();
  if (bytes.size() < 12 || !bytes.starts_with(kMagic))
    throw InputError("{} is not a .npy file", name);
  const BinaryType length_type{'u', bytes[6] == 1 ? 2 : 4};
  const size_t header_start = 8 + length_type.size;
  const auto header_size = static_cast<size_t>(length_type.read(&bytes[8], false));
  NpyHeader header;
  try {
    header = parse_header(bytes.substr(header_start, std::min<size_t>(header_size, 4096)));
  } catch (const YAML::Exception&) {
    throw InputError("{}: the header does not describe a plain array of numbers", name);
  }

  const Names types{"f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"};
  if (header.type.empty() || std::ranges::count(types, header.type.substr(1)) == 0) {
    throw InputError("{} has type '{}'; it needs real numbers", name, excerpt(header.type));
  }
  const BinaryType type{header.type[1], header.type[2] - '0'};
  double count = 1;
  for (const size_t extent : header.shape) count *= static_cast<double>(extent);
  const size_t start = header_start + header_size;
  if (!(static_cast<double>(start) + count * type.size <= static_cast<double>(bytes.size()))) {
    throw InputError("{} is cut short of its shape ({})", name, fmt::join(header.shape, ", "));
  }

  NpyArray array{header.shape, std::vector<double>(static_cast<size_t>(count))};
  for (size_t i = 0; i < array.values.size(); ++i) {
    const size_t position = header.fortran_order ? fortran_position(i, header.shape) : i;
    array.values[i] = type.read(&bytes[start + position * type.size], header.type[0] == '>');
  }
  return array;
}

}  // namespace shadekiln
