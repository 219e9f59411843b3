// What most tests need: a scratch folder, a device, and files to read. Tests run from the project's
// root.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "host/base/error.h"
#include "host/device/device.h"

namespace shadekiln {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class ScratchTest : public testing::Test {
 protected:
  ScratchTest();
  ~ScratchTest() override;

  [[nodiscard]] fs::path path(const std::string& name) const { return folder_ / name; }
  /// Makes the file's folders too.
  fs::path write(const std::string& name, std::string_view bytes);
  /// `rgba` holds four bytes for each texel, from the top row down.
  fs::path write_png(const std::string& name, int width, const std::vector<uint8_t>& rgba);

 private:
  fs::path folder_;
};

/// Runs on the CPU, and on a GPU if there is one. The parameter is the device, and may go on after
/// an underscore. With SHADEKILN_REQUIRE_GPU set, having none is a failure.
class DeviceTest : public ScratchTest, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override;
  Device& device() { return *device_; }

 private:
  std::unique_ptr<Device> device_;
};

#define TEST_ON_DEVICES(Suite, ...)                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values(__VA_ARGS__), \
                           [](const auto& device) { return device.param; })
#define TEST_ON_BOTH_DEVICES(Suite) TEST_ON_DEVICES(Suite, "cpu", "cuda")

/// For a RenderTest: also with `method: trace`.
#define TEST_WITH_BOTH_METHODS(Suite) \
  TEST_ON_DEVICES(Suite, "cpu", "cpu_traced", "cuda", "cuda_traced")

/// The folder of third-party assets, or an empty path.
fs::path test_assets();

#define REQUIRE_TEST_ASSETS() \
  if (test_assets().empty()) GTEST_SKIP() << "SHADEKILN_TEST_ASSETS is not set"

/// The message of the InputError that `action` throws.
template <class Action>
std::string input_error_of(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no InputError was thrown)";
}

/// Every file under a folder, by its relative path.
std::map<std::string, std::string> folder_contents(const fs::path& folder);

}  // namespace shadekiln
