#include "host/assets/formats/gltf_file.h"

#include <meshoptimizer.h>

#include <charconv>

#include "host/base/base64.h"
#include "host/base/binary.h"
#include "host/base/files.h"
#include "host/base/text.h"

namespace shadekiln {
namespace {

constexpr size_t kMaxElements = 3 * kMaxTriangles;

uint32_t word_at(std::string_view bytes, size_t offset) {
  if (bytes.size() < offset + 4) throw InputError("it is cut short");
  return static_cast<uint32_t>(BinaryType{'u', 4}.read(&bytes[offset], false));
}

std::string_view part_of(std::string_view bytes, size_t offset, size_t size,
                         std::string_view what) {
  if (offset > bytes.size() || size > bytes.size() - offset)
    throw InputError("{} needs {} bytes, and has {}; is it cut short?", what, offset + size,
                     bytes.size());
  return bytes.substr(offset, size);
}

std::string decode_percents(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t code = 0;
    const bool escaped =
        text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 2] + 1, code, 16).ptr == &text[i + 2] + 1;
    bytes.push_back(escaped ? static_cast<char>(code) : text[i]);
    i += escaped ? 2 : 0;
  }
  return bytes;
}

int component_code(const Json& holder) {
  return static_cast<int>(whole_number(holder.at("componentType")) % 65536);
}

BinaryType component_type_of(int code) {
  static const std::map<int, BinaryType> types{{5120, {'i', 1}}, {5121, {'u', 1}},
                                               {5122, {'i', 2}}, {5123, {'u', 2}},
                                               {5125, {'u', 4}}, {5126, {'f', 4}}};
  if (!types.contains(code)) throw InputError("{} is not a componentType", code);
  return types.at(code);
}

/// EXT_meshopt_compression. The library asserts on strides that its codecs do not have.
std::string decode_meshopt(const Json& view, std::string_view source) {
  const size_t count = whole_number(view.at("count"));
  const size_t stride = whole_number(view.at("byteStride"));
  const std::string mode = view.at("mode");
  const std::string filter = view.value("filter", "NONE");
  const bool valid = mode == "ATTRIBUTES" ? stride > 0 && stride % 4 == 0 && stride <= 256 &&
                                                (filter != "OCTAHEDRAL" || stride <= 8) &&
                                                (filter != "QUATERNION" || stride == 8)
                                          : (stride == 2 || stride == 4) && filter == "NONE" &&
                                                (mode == "INDICES" || count % 3 == 0);
  // No codec shrinks its input by more than 64 times.
  if (!valid || count > kMaxElements || count * stride / 128 > source.size())
    throw InputError("a meshopt buffer view has an impossible count or stride");

  std::string bytes(count * stride, '\0');
  using Decoder = int (*)(void*, size_t, size_t, const uint8_t*, size_t);
  const Decoder decode = mode == "ATTRIBUTES" ? Decoder{meshopt_decodeVertexBuffer}
                         : mode == "INDICES"  ? Decoder{meshopt_decodeIndexSequence}
                                              : Decoder{meshopt_decodeIndexBuffer};
  if (decode(bytes.data(), count, stride, reinterpret_cast<const uint8_t*>(source.data()),
             source.size()) != 0)
    throw InputError("a meshopt buffer view is damaged");
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

}  // namespace

const Json& member(const Json& object, const char* key) {
  static const Json empty = Json::object();
  const auto found = object.find(key);
  return found == object.end() || found->is_null() ? empty : *found;
}

size_t whole_number(const Json& value) {
  const double number = value.is_number() ? value.get<double>() : -1;
  if (number < 0 || number > 0x1p40 || number != std::floor(number))
    throw InputError("'{}' stands where a count or an index belongs", excerpt(to_text(value)));
  return static_cast<size_t>(number);
}

size_t whole_number_or(const Json& object, const char* key, size_t fallback) {
  return object.contains(key) ? whole_number(object[key]) : fallback;
}

Vec4<double> numbers_or(const Json& object, const char* key, Vec4<double> fallback) {
  const Json& list = member(object, key);
  for (size_t i = 0; i < min<size_t>(list.size(), 4); ++i)
    fallback[static_cast<int>(i)] = list.at(i);
  return fallback;
}

GltfFile::GltfFile(const AssetFile& file, std::string_view bytes) : file_(file) {
  std::string_view text = bytes;
  if (bytes.starts_with("glTF")) {
    if (word_at(bytes, 4) != 2)
      throw InputError("it is glTF {}, and only version 2 is read", word_at(bytes, 4));
    text = part_of(bytes, 20, word_at(bytes, 12), "the file");
    const size_t next = 20 + text.size();
    if (min<size_t>(word_at(bytes, 8), bytes.size() + 8) > next + 4)
      binary_chunk_ = part_of(bytes, next + 8, word_at(bytes, next), "the file");
  }
  root_ = parse_json(text);
  const std::string version = root_.at("asset").at("version");
  if (!version.starts_with('2'))
    throw InputError("it is glTF {}, and only version 2 is read", excerpt(version));
}

const Json& GltfFile::item(const char* list, const Json& index) const {
  const Json& items = member(root_, list);
  if (whole_number(index) >= items.size())
    throw InputError("{} has no entry {}", list, to_text(index));
  return items.at(whole_number(index));
}

std::optional<std::string> GltfFile::inline_data(const std::string& uri) {
  if (!uri.starts_with("data:")) return std::nullopt;
  const std::string_view header = std::string_view(uri).substr(0, uri.find(','));
  const std::string_view data = std::string_view(uri).substr(min(header.size() + 1, uri.size()));
  return header.ends_with(";base64") ? decode_base64(data) : decode_percents(data);
}

std::filesystem::path GltfFile::file_at(const std::string& uri) const {
  // Exporters often write a name as it is, with any % in it.
  std::error_code ignored;
  const std::filesystem::path decoded = file_.find(file_.path, decode_percents(uri));
  return exists(decoded, ignored) ? decoded : file_.find(file_.path, uri);
}

std::string_view GltfFile::buffer(const Json& index) {
  const Json& entry = item("buffers", index);
  if (!entry.contains("uri")) return binary_chunk_;
  const auto [found, added] = buffers_.try_emplace(whole_number(index));
  if (!added) return found->second;
  if (std::optional<std::string> data = inline_data(entry["uri"]))
    return found->second = std::move(*data);
  const std::filesystem::path file = file_at(entry["uri"]);
  file_.check(file);
  return found->second = read_file(file, size_t{1} << 32U);
}

std::string_view GltfFile::slice(const Json& view) {
  return part_of(buffer(view.at("buffer")), whole_number_or(view, "byteOffset", 0),
                 whole_number(view.at("byteLength")), "buffer " + to_text(view.at("buffer")));
}

std::string_view GltfFile::buffer_view(const Json& index) {
  const Json& view = item("bufferViews", index);
  const Json& packed = extension_of(view, "EXT_meshopt_compression");
  if (packed.empty()) return slice(view);
  const auto [found, added] = decoded_views_.try_emplace(whole_number(index));
  if (added) found->second = decode_meshopt(packed, slice(packed));
  return found->second;
}

/// `source` has a bufferView, and may have a byteOffset.
std::vector<double> GltfFile::read_elements(const Json& source, int component_type, size_t count,
                                            size_t width, GltfSubset subset) {
  if (count == 0) return {};
  const BinaryType type = component_type_of(component_type);
  const Json& view = source.at("bufferView");
  const size_t packed = width * type.size;
  const size_t stride =
      clamp<size_t>(whole_number_or(item("bufferViews", view), "byteStride", 0), packed, 1U << 16U);
  const std::string_view bytes =
      part_of(buffer_view(view), whole_number_or(source, "byteOffset", 0),
              (count - 1) * stride + packed, "buffer view " + to_text(view));
  const size_t wanted = subset != nullptr ? subset->size() : count;
  std::vector<double> numbers(wanted * width);
  for (size_t i = 0; i < wanted; ++i) {
    const char* element = &bytes[(subset != nullptr ? (*subset)[i] : i) * stride];
    for (size_t k = 0; k < width; ++k)
      numbers[i * width + k] = type.read(element + k * type.size, false);
  }
  return numbers;
}

void GltfFile::apply_sparse(const Json& index, size_t count, GltfSubset subset,
                            GltfValues& values) {
  const Json& entry = item("accessors", index);
  const Json& sparse = member(entry, "sparse");
  if (sparse.empty()) return;
  const size_t changes = min(whole_number(sparse.at("count")), count);
  const Json& indices = sparse.at("indices");
  const std::vector<double> places = read_elements(indices, component_code(indices), changes, 1);
  const std::vector<double> given =
      read_elements(sparse.at("values"), component_code(entry), changes, values.width);
  for (size_t i = 0; i < changes; ++i) {
    if (!(places[i] >= 0 && places[i] < static_cast<double>(count)))
      throw InputError("a sparse index of accessor {} is out of bounds", to_text(index));
    auto place = static_cast<size_t>(places[i]);
    if (subset != nullptr) {
      const auto found = std::ranges::lower_bound(*subset, place);
      if (found == subset->end() || *found != place) continue;
      place = found - subset->begin();
    }
    std::copy_n(&given[i * values.width], values.width, &values.numbers[place * values.width]);
  }
}

GltfValues GltfFile::accessor(const Json& index, GltfSubset subset) {
  static const std::map<std::string, size_t> widths{
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const Json& entry = item("accessors", index);
  const size_t count = whole_number(entry.at("count"));
  const int type = component_code(entry);
  if (!widths.contains(entry.at("type")))
    throw InputError("accessor {} has the wrong type", to_text(index));
  // One with no view takes no room in the file, so it gets a lower limit.
  const bool has_view = entry.contains("bufferView");
  if (count > (has_view ? kMaxElements : 1U << 23U))
    throw InputError("accessor {} has too many elements", to_text(index));
  if (subset != nullptr && !subset->empty() && subset->back() >= count)
    throw InputError("accessor {} has fewer values than its primitive has positions",
                     to_text(index));

  GltfValues values{widths.at(entry["type"]), {}};
  values.numbers =
      has_view ? read_elements(entry, type, count, values.width, subset)
               : std::vector<double>((subset != nullptr ? subset->size() : count) * values.width);
  apply_sparse(index, count, subset, values);

  const BinaryType component = component_type_of(type);
  if (entry.value("normalized", false) && component.kind != 'f') {
    const double largest = std::exp2(8 * component.size - (component.kind == 'i' ? 1 : 0)) - 1;
    for (double& number : values.numbers) number = max(number / largest, -1.0);
  }
  return values;
}

}  // namespace shadekiln
