// The PLY container: a header that declares elements and their properties, then the values.
#pragma once

#include "host/base/binary.h"
#include "host/base/text.h"

namespace shadekiln {

struct PlyProperty {
  std::string name;
  BinaryType type;
  std::optional<BinaryType> count_type;  ///< Set for a list.
};

struct PlyElement {
  std::string name;
  uint64_t count;
  std::vector<PlyProperty> properties;

  /// The position of the first property that has one of these names.
  [[nodiscard]] std::optional<size_t> find(const Names& names) const;
};

class PlyFile {
 public:
  /// Reads the header. `bytes` must outlive this.
  PlyFile(const std::filesystem::path& file, std::string_view bytes);

  [[nodiscard]] const std::vector<PlyElement>& elements() const { return elements_; }
  /// From MeshLab's `comment TextureFile`.
  [[nodiscard]] const std::vector<std::string>& texture_files() const { return texture_files_; }

  /// Reads an element's next item: `row[i]` gets the values of property i.
  void read_row(const PlyElement& element, uint64_t index, std::vector<std::vector<double>>& row);
  /// An error at the line or byte that reading has reached.
  [[nodiscard]] InputError error(std::string_view message) const;

 private:
  void read_header_line(std::string_view keyword);
  BinaryType read_type(std::string_view name);
  std::optional<double> read_value(BinaryType type);

  std::string name_;
  size_t size_;
  LineReader lines_;
  std::string_view binary_;
  bool ascii_ = true;
  bool big_endian_ = false;
  std::vector<PlyElement> elements_;
  std::vector<std::string> texture_files_;
};

}  // namespace shadekiln
