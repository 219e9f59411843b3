#include "host/base/profile.h"

#include "tests/support/program.h"

namespace shadekiln {

namespace {

class Profiles : public testing::Test {
 protected:
  [[nodiscard]] double busy(const std::string& resource, const std::string& stage = "") const {
    const Json summary = profile.summary();
    for (const Json& entry : summary["resources"]) {
      if (entry["name"] == resource)
        return stage.empty() ? entry["busy"] : entry["stages"].at(stage);
    }
    return -1;
  }

  double now = 100;
  Profile profile{4, [this] { return now; }};
};

TEST_F(Profiles, StagesThatOverlapOnTheDeviceShareIt) {
  profile.enter(Stage::kShading);
  now += 4;
  profile.enter(Stage::kEncode);
  now += 4;
  profile.leave(Stage::kShading);
  profile.leave(Stage::kEncode);
  now += 2;
  EXPECT_DOUBLE_EQ(busy("device", "shading"), 0.6);
  EXPECT_DOUBLE_EQ(busy("device"), 0.8);
  EXPECT_THAT(profile_as_text(profile.summary()),
              AllOf(HasSubstr("80%  device"), HasSubstr("The limit: the device")));
}

TEST_F(Profiles, WaitingForAnAssetIsChargedToItsLoaders) {
  {
    const Profile::Scope planning(&profile, Stage::kPlan);
    now += 1;
    const Profile::Scope waiting(&profile, Stage::kAwaitAsset);
    for (int loader = 0; loader < 2; ++loader) profile.enter(Stage::kLoad);
    now += 4;
    for (int loader = 0; loader < 2; ++loader) profile.leave(Stage::kLoad);
  }
  EXPECT_DOUBLE_EQ(busy("planner"), 0.2);
  EXPECT_DOUBLE_EQ(busy("loaders"), 0.4);
  EXPECT_EQ(profile.summary()["limit"], "loaders");
}

TEST_F(Profiles, AnIdleJobHasNoLimit) {
  now += 1;
  EXPECT_THAT(profile_as_text(profile.summary()), HasSubstr("too idle"));
}

using ProfileOption = ProgramTest;

TEST_F(ProfileOption, ChargesTheStagesThatRanAndNoOthers) {
  write("job.yaml",
        "image: {width: 16, height: 16}\nobjects: [{shape: cube}]\noutputs: {rgb: png}");
  const auto result = shadekiln("render job.yaml -o out --png kernels --profile --json");
  const Json resources = Json::parse(result.out)["profile"]["resources"];
  EXPECT_EQ(resources.at(0)["busy"], 0);
  const Json& device = resources.at(2)["stages"];
  for (const char* stage :
       {"visibility", "camera", "shading", "occlude", "intersect", "film", "encoding"})
    EXPECT_GT(device.at(stage), 0) << stage;
  for (const char* stage : {"surface", "interior", "labels"})
    EXPECT_EQ(device.at(stage), 0) << stage;
  EXPECT_GT(resources.at(4)["busy"], 0);
  EXPECT_THAT(result.err, HasSubstr("%  device"));
}

}  // namespace

}  // namespace shadekiln
