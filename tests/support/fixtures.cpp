#include "tests/support/fixtures.h"

#include <cstdlib>

#include "host/base/files.h"
#include "host/image/image_codecs.h"

namespace shadekiln {

ScratchTest::ScratchTest() {
  std::string name = (fs::temp_directory_path() / "shadekiln-test-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  folder_ = name;
}

ScratchTest::~ScratchTest() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

fs::path ScratchTest::write(const std::string& name, std::string_view bytes) {
  fs::create_directories(path(name).parent_path());
  write_file(path(name), bytes);
  return path(name);
}

fs::path ScratchTest::write_png(const std::string& name, int width,
                                const std::vector<uint8_t>& rgba) {
  return write(name,
               encode_png(ImageView<uint8_t>{rgba.data(), {width, rgba.size() / 4 / width}, 4}));
}

void DeviceTest::SetUp() {
  try {
    device_ = open_device(GetParam().substr(0, GetParam().find('_'))).device;
  } catch (const InputError& error) {
    ASSERT_EQ(std::getenv("SHADEKILN_REQUIRE_GPU"), nullptr) << error.what();
    GTEST_SKIP() << error.what();
  }
}

fs::path test_assets() {
  const char* folder = std::getenv("SHADEKILN_TEST_ASSETS");
  return folder == nullptr || *folder == '\0' ? fs::path() : fs::absolute(folder);
}

std::map<std::string, std::string> folder_contents(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files[fs::relative(entry, folder).string()] = read_file(entry);
  }
  return files;
}

}  // namespace shadekiln
