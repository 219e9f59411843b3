// The flat forms of requests and assets. Both ends are the same build, so plain values go as they
// lie.
#include "host/assets/worker/loaded_asset.h"

namespace shadekiln {
namespace {

// Each lists a type's members once, for writing and for reading.
auto members(AssetFile& v) { return std::tie(v.path, v.root); }
auto members(AssetRequest& v) {
  return std::tie(v.file, v.normals, v.unwanted_textures, v.was_found_by_pattern,
                  v.wants_only_fingerprint);
}
auto members(NamedFile& v) { return std::tie(v.folder, v.name, v.state); }
auto members(Fingerprint& v) { return std::tie(v.file, v.named); }
auto members(FileReference& v) { return std::tie(v.path, v.named_at); }
auto members(TextureSpec& v) {
  return std::tie(v.file, v.channel, v.srgb, v.flip_v, v.uv_set, v.to_image, v.sampler, v.tint,
                  v.bias, v.image);
}
auto members(ParameterValue& v) { return std::tie(v.constant, v.texture); }
auto members(MaterialSpec& v) { return std::tie(v.model, v.values, v.multiplies_vertex_colors); }
auto members(Clusters& v) { return std::tie(v.clusters, v.positions, v.triangles); }
auto members(AssetExtras& v) {
  return std::tie(v.cameras, v.lights, v.ignored, v.warnings, v.strokes);
}
auto members(Mesh& v) {
  return std::tie(v.vertices, v.tangents, v.colors, v.more_uvs, v.triangles, v.clusters, v.extent,
                  v.materials, v.extras);
}
auto members(AssetTexture& v) { return std::tie(v.size, v.type, v.srgb, v.texels, v.error); }
auto members(LoadedAsset& v) { return std::tie(v.mesh, v.textures, v.fingerprint, v.refusal); }

using Values = decltype(MaterialSpec::values);

struct FlatWriter {
  const std::function<void(std::string_view)>& write;

  void put(std::string_view text) {
    put(text.size());
    write(text);
  }
  void put(const std::string& text) { put(std::string_view(text)); }
  void put(const std::filesystem::path& path) { put(path.native()); }
  void put(const ModelEntry* model) { put(model == nullptr ? -1 : model->index); }

  void put(const Values& values) {
    put(values.size());
    for (const auto& [name, value] : values) {
      put(name);
      put(value);
    }
  }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <class T>
  void put(const std::vector<T>& values) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      put(std::string_view(reinterpret_cast<const char*>(values.data()),
                           values.size() * sizeof(T)));
    } else {
      put(values.size());
      for (const T& value : values) put(value);
    }
  }

  template <class T>
  void put(const T& value) {
    if constexpr (std::is_trivially_copyable_v<T>)
      write({reinterpret_cast<const char*>(&value), sizeof(T)});
    else
      std::apply([&](const auto&... parts) { (put(parts), ...); }, members(const_cast<T&>(value)));
  }
};

struct FlatReader {
  std::string_view rest;

  template <class T>
  T next() {
    T value{};
    get(value);
    return value;
  }

  std::string_view take(size_t size) {
    if (size > rest.size()) throw std::runtime_error("a loader's reply is cut short");
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  void get(std::string_view& text) { text = take(next<size_t>()); }
  void get(std::string& text) { text = next<std::string_view>(); }
  void get(std::filesystem::path& path) { path = next<std::string_view>(); }

  void get(const ModelEntry*& model) {
    const int index = next<int>();
    model = index < 0 ? nullptr : &all_models().at(index);
  }

  void get(Values& values) {
    for (auto count = next<size_t>(); count > 0; --count) get(values[next<std::string>()]);
  }

  template <class T>
  void get(std::optional<T>& value) {
    if (next<bool>()) get(value.emplace());
  }

  template <class T>
  void get(std::vector<T>& values) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      const auto bytes = next<std::string_view>();
      values.resize(bytes.size() / sizeof(T));
      bytes.copy(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T));
    } else {
      for (auto count = next<size_t>(); count > 0; --count) get(values.emplace_back());
    }
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_trivially_copyable_v<T>)
      take(sizeof(T)).copy(reinterpret_cast<char*>(&value), sizeof(T));
    else std::apply([&](auto&... parts) { (get(parts), ...); }, members(value));
  }
};

}  // namespace

std::string AssetRequest::flatten() const {
  std::string bytes;
  FlatWriter{[&](std::string_view piece) { bytes += piece; }}.put(*this);
  return bytes;
}

AssetRequest AssetRequest::from_flat(std::string_view bytes) {
  return FlatReader{bytes}.next<AssetRequest>();
}

void LoadedAsset::flatten(const std::function<void(std::string_view)>& write) const {
  FlatWriter{write}.put(*this);
}

LoadedAsset LoadedAsset::from_flat(std::string_view bytes) {
  return FlatReader{bytes}.next<LoadedAsset>();
}

}  // namespace shadekiln
