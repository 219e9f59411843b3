#include <set>

#include "host/assets/worker/asset_loader.h"
#include "host/cli/commands.h"

namespace shadekiln {
namespace {

struct InspectArguments {
  std::string mesh;
  AssetLimits limits;
  bool json = false;
};

Json describe_asset(const LoadedAsset& asset) {
  const Mesh& mesh = asset.mesh;
  const auto as_list = [](const Vec3d& v) { return Json{v.x, v.y, v.z}; };
  std::set<uint32_t> materials;
  for (const Triangle& triangle : mesh.triangles) materials.insert(triangle.material);
  Json textures = Json::array();
  std::vector<std::string> warnings = mesh.extras.warnings;
  for (const AssetTexture& texture : asset.textures) {
    if (texture.error.empty()) textures.push_back({texture.size.x, texture.size.y});
    else warnings.push_back(texture.error);
  }
  const StrokeSummary parts = mesh.as_in_file();
  return {{"triangles", parts.other_triangles},
          {"points", parts.points},
          {"lines", parts.lines},
          {"vertices", mesh.vertices.size()},
          {"bbox_min", as_list(parts.low)},
          {"bbox_max", as_list(parts.high)},
          {"materials", materials.size()},
          {"textures", textures},
          {"has_uvs", !mesh.tangents.empty()},
          {"has_colors", !mesh.colors.empty()},
          {"cameras", mesh.extras.cameras.size()},
          {"lights", mesh.extras.lights.size()},
          {"ignored", mesh.extras.ignored},
          {"warnings", warnings}};
}

void run(const InspectArguments& arguments) {
  const std::filesystem::path file = arguments.mesh;
  AssetLoader loader(arguments.limits);
  const Json facts = describe_asset(loader.request({{file, file.parent_path() / "."}})->get());
  if (arguments.json) fmt::print("{}\n", to_text(facts));
  else
    for (const auto& [name, value] : facts.items()) fmt::print("{:<12}{}\n", name, to_text(value));
}

}  // namespace

void add_inspect_command(CLI::App& app) {
  const auto arguments = std::make_shared<InspectArguments>();
  CLI::App& command = *app.add_subcommand("inspect", "Describe a mesh as it would be rendered");
  command.add_option("mesh", arguments->mesh, "A mesh file")->required();
  add_asset_options(command, arguments->limits);
  command.add_flag("--json", arguments->json, "Print it as JSON");
  command.callback([arguments] { run(*arguments); });
}

}  // namespace shadekiln
