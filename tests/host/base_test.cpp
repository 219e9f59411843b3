#include <fmt/ranges.h>

#include "host/base/files.h"
#include "host/base/fingerprint.h"
#include "host/base/json.h"
#include "host/base/resources.h"
#include "tests/support/fixtures.h"

namespace shadekiln {
namespace {

using Base = ScratchTest;

TEST_F(Base, JsonIsParsedAsTheLibraryParsesIt) {
  const std::string text =
      R"({"z": [1, -2, 3.5e300, {"b": {}, "a": [[]]}, null], "é": true, "a": 18446744073709551615})";
  EXPECT_EQ(to_text(parse_json(text)), to_text(Json::parse(text)));
  EXPECT_EQ(parse_json("\xEF\xBB\xBF[[1]]", 2), Json::parse("[[1]]"));
  EXPECT_THROW(parse_json("[[[1]]]", 2), Json::exception);
  for (const std::string& bad : {text.substr(0, 30), std::string("{}\0\0", 4), std::string()})
    EXPECT_TRUE(parse_json_or_null(bad).is_null());
}

TEST_F(Base, AnyFileNameSurvivesJson) {
  for (const std::string name : {"chair.obj", "é.obj", "caf\xe9.obj"}) {
    const Json stored = parse_json(to_text(escape_file_name(name)));
    EXPECT_EQ(unescape_file_name(stored.get<std::string>()), name);
  }
  EXPECT_EQ(escape_file_name("é.obj"), "é.obj");
}

TEST_F(Base, AFilesChecksumIsThatOfItsBytes) {
  const std::string bytes(200'001, 'x');
  const FileState state = FileState::read(write("large", bytes));
  EXPECT_EQ(Fingerprint{state}.text(), checksum_of(bytes));
  EXPECT_EQ(state.size, 200'001);
  EXPECT_NE(FileState::read(write("large", bytes + "y")).checksum, state.checksum);
  for (const fs::path& other : {path(""), path("absent"), fs::path("/dev/zero")})
    EXPECT_FALSE(FileState::read(other).exists());
}

TEST_F(Base, OnlyANearMissGetsASuggestion) {
  const Names names{"cube", "sphere", "roughness", "val"};
  for (const auto& [typed, meant] : std::map<std::string, std::string>{
           {"cueb", "cube"}, {"Sphere", "sphere"}, {"rough", "roughness"}, {"valid", "val"}})
    EXPECT_THAT(unknown_name("name", typed, names), HasSubstr("did you mean '" + meant));
  for (const char* typed : {"teapot", "x", "metallic", "cone"})
    EXPECT_EQ(unknown_name("name", typed, names),
              fmt::format("unknown name '{}' (valid: {})", typed, fmt::join(names, ", ")));
}

TEST_F(Base, TheTightestLimitsOfAContainerCount) {
  EXPECT_EQ(Resources::of_control_groups(path("none")).cores, SIZE_MAX);

  write("two/proc/self/cgroup", "0::/pod/job\n");
  write("two/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  write("two/sys/fs/cgroup/pod/memory.max", "max\n");
  write("two/sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  write("two/sys/fs/cgroup/pod/job/memory.max", "4294967296\n");
  const Resources two = Resources::of_control_groups(path("two"));
  EXPECT_EQ(std::pair(two.cores, two.memory_bytes), std::pair(size_t{3}, size_t{1} << 32U));

  // A container of version 1 names its group as the host does, and has it at the top.
  write("one/proc/self/cgroup", "5:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n");
  write("one/sys/fs/cgroup/memory/memory.limit_in_bytes", "1000000\n");
  write("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n");
  write("one/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  const Resources one = Resources::of_control_groups(path("one"));
  EXPECT_EQ(std::pair(one.cores, one.memory_bytes), std::pair(size_t{1}, size_t{1'000'000}));
}

}  // namespace
}  // namespace shadekiln
