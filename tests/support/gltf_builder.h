// Writes small glTF files.
#pragma once

#include "host/base/base64.h"
#include "host/image/image_codecs.h"
#include "tests/support/rendering.h"

namespace shadekiln {

/// It starts as one white, unlit square from -1 to 1 that faces +z, with UVs.
struct GltfBuilder {
  Json root = Json::parse(
      R"({"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
    "meshes": [{"primitives": [{"material": 0}]}], "materials": [{"extensions": {"KHR_materials_unlit": {}}}]})");
  std::string buffer;

  GltfBuilder() {
    set("POSITION", floats("VEC3", {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0}));
    set("TEXCOORD_0", floats("VEC2", {0, 1, 1, 1, 1, 0, 0, 0}));
    primitive()["indices"] = accessor<uint16_t>("SCALAR", 5123, {0, 1, 2, 0, 2, 3});
  }

  Json& primitive() { return root["meshes"][0]["primitives"][0]; }
  void set(const char* attribute, size_t accessor) {
    primitive()["attributes"][attribute] = accessor;
  }
  Json& material() { return root["materials"][0]; }

  size_t add(const char* list, const Json& item) {
    root[list].push_back(item);
    return root[list].size() - 1;
  }

  size_t view(std::string_view bytes) {
    buffer.resize(divide_rounding_up<size_t>(buffer.size(), 4) * 4);
    buffer += bytes;
    return add("bufferViews", {{"buffer", 0},
                               {"byteOffset", buffer.size() - bytes.size()},
                               {"byteLength", bytes.size()}});
  }

  template <class T>
  size_t view(const std::vector<T>& values) {
    return view({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
  }

  template <class T>
  size_t accessor(const std::string& type, int component_type, const std::vector<T>& values,
                  bool normalized = false) {
    const size_t width = type == "SCALAR" ? 1 : type == "MAT4" ? 16 : type.back() - '0';
    const size_t index = view(values);
    return add("accessors", {{"bufferView", index},
                             {"componentType", component_type},
                             {"count", values.size() / width},
                             {"type", type},
                             {"normalized", normalized}});
  }

  size_t floats(const std::string& type, const std::vector<float>& values) {
    return accessor(type, 5126, values);
  }

  /// `rgba` runs from the top row down. Texels are not interpolated.
  Json texture(int width, const std::vector<uint8_t>& rgba, Json sampler = Json::object()) {
    const size_t image =
        view(encode_png(ImageView<uint8_t>{rgba.data(), {width, rgba.size() / 4 / width}, 4}));
    sampler["magFilter"] = 9728;
    const size_t source = add("images", {{"bufferView", image}});
    const size_t filter = add("samplers", sampler);
    return {{"index", add("textures", {{"source", source}, {"sampler", filter}})}};
  }

  [[nodiscard]] std::string gltf() const {
    Json whole = root;
    whole["buffers"] = {{{"byteLength", buffer.size()},
                         {"uri", "data:application/octet-stream;base64," + encode_base64(buffer)}}};
    return to_text(whole);
  }

  [[nodiscard]] std::string glb() const {
    Json whole = root;
    whole["buffers"] = {{{"byteLength", buffer.size()}}};
    const auto word = [](size_t value) {
      return std::string(reinterpret_cast<const char*>(&value), 4);
    };
    const auto chunk = [&](const std::string& type, std::string bytes, char padding) {
      bytes.resize(divide_rounding_up<size_t>(bytes.size(), 4) * 4, padding);
      return word(bytes.size()) + type + bytes;
    };
    const std::string chunks =
        chunk("JSON", to_text(whole), ' ') + chunk({"BIN\0", 4}, buffer, '\0');
    return "glTF" + word(2) + word(12 + chunks.size()) + chunks;
  }
};

}  // namespace shadekiln
