#include "host/base/files.h"
#include "host/cli/commands.h"
#include "host/tools/gallery.h"

namespace shadekiln {
namespace {

struct GalleryArguments {
  std::filesystem::path folder;
  std::filesystem::path page;
  size_t limit = 500;
};

void run(const GalleryArguments& arguments) {
  DatasetReader dataset(arguments.folder);
  const std::filesystem::path page =
      absolute(arguments.page.empty() ? arguments.folder / "gallery.html" : arguments.page);
  if (exists(page) && !read_file(page).starts_with(kGalleryStart))
    throw InputError("{} exists, and is not an earlier gallery; choose another name with -o",
                     page.string());
  replace_file(page, make_gallery(dataset, page.parent_path(), arguments.limit));
  fmt::print("The gallery is {}\n", page.string());
}

}  // namespace

void add_gallery_command(CLI::App& app) {
  const auto arguments = std::make_shared<GalleryArguments>();
  CLI::App& command = *app.add_subcommand("gallery", "Write an HTML page of a dataset's pictures");
  command.add_option("dataset", arguments->folder, "A dataset's folder")->required();
  command.add_option("-o,--output", arguments->page,
                     "The page; by default gallery.html in the dataset");
  command.add_option("--limit", arguments->limit, "The most frames to show, spread evenly")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command.callback([arguments] { run(*arguments); });
}

}  // namespace shadekiln
