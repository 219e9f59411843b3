// The layers of glTF 2.0 below its scene: the container, buffers and accessors.
#pragma once

#include <map>

#include "host/assets/formats/mesh_file.h"
#include "host/base/json.h"

namespace shadekiln {

inline constexpr size_t kMaxUvSets = 8;

/// An accessor's numbers, after normalising.
struct GltfValues {
  size_t width = 1;
  std::vector<double> numbers;

  [[nodiscard]] size_t count() const { return numbers.size() / width; }

  /// Components that it lacks are those of `rest`.
  [[nodiscard]] Vec4<double> at(size_t index, Vec4<double> rest = Vec4<double>(0)) const {
    for (size_t i = 0; i < min<size_t>(width, 4); ++i)
      rest[static_cast<int>(i)] = numbers[index * width + i];
    return rest;
  }
};

/// Some of an accessor's elements, by their positions in rising order. Null is all of them.
using GltfSubset = const std::vector<uint32_t>*;

/// Its errors are InputError or Json::exception, without the file's name.
class GltfFile {
 public:
  /// `bytes` must outlive it.
  GltfFile(const AssetFile& file, std::string_view bytes);

  [[nodiscard]] const Json& root() const { return root_; }
  [[nodiscard]] const AssetFile& file() const { return file_; }

  /// An entry of one of the top-level lists.
  [[nodiscard]] const Json& item(const char* list, const Json& index) const;

  std::string_view buffer_view(const Json& index);
  GltfValues accessor(const Json& index, GltfSubset subset = nullptr);

  /// The bytes of a `data:` URI, or nothing for any other.
  static std::optional<std::string> inline_data(const std::string& uri);
  [[nodiscard]] std::filesystem::path file_at(const std::string& uri) const;

 private:
  std::string_view buffer(const Json& index);
  std::string_view slice(const Json& view);
  std::vector<double> read_elements(const Json& source, int component_type, size_t count,
                                    size_t width, GltfSubset subset = nullptr);
  void apply_sparse(const Json& index, size_t count, GltfSubset subset, GltfValues& values);

  const AssetFile& file_;
  Json root_;
  std::string_view binary_chunk_;
  std::map<size_t, std::string> buffers_;
  std::map<size_t, std::string> decoded_views_;
};

/// A member, or an empty object. Looping over that visits nothing.
const Json& member(const Json& object, const char* key);
inline const Json& extension_of(const Json& object, const char* name) {
  return member(member(object, "extensions"), name);
}
inline bool has_extension(const Json& object, const char* name) {
  return member(object, "extensions").contains(name);
}

/// A count, an offset or an index.
size_t whole_number(const Json& value);
size_t whole_number_or(const Json& object, const char* key, size_t fallback);

/// The numbers that the member lists, then the rest of `fallback`.
Vec4<double> numbers_or(const Json& object, const char* key, Vec4<double> fallback);

/// Fills in the mesh's materials, with the default one last, and its images.
void read_gltf_materials(GltfFile& file, MeshSource& mesh);

}  // namespace shadekiln
