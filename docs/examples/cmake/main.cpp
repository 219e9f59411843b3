// Renders one view of a mesh, and prints the colour at its centre.
#include <shadekiln.h>

int main(int argc, char** argv) try {
  if (argc != 2) throw shadekiln::InputError("usage: render-a-frame MESH");
  const auto job =
      std::make_shared<shadekiln::Job>(shadekiln::load_job(argv[1], {.views = "1", .size = "64"}));
  shadekiln::FrameStream stream(job, shadekiln::share(shadekiln::open_device("auto").device));

  while (const std::optional<shadekiln::FrameBatch> batch = stream.next()) {
    const shadekiln::Array& rgb = batch->arrays.at("rgb");  // 1 × 64 × 64 × 4, on the device
    std::array<std::array<std::array<uint8_t, 4>, 64>, 64> pixels{};
    rgb.download(pixels.data());
    const auto [red, green, blue, alpha] = pixels[32][32];
    fmt::print("On {}, the centre is {} {} {} {}\n", rgb.device->id(), red, green, blue, alpha);
  }
} catch (const std::exception& error) {
  (void)std::fprintf(stderr, "error: %s\n", error.what());
  return 1;
}
