#include "tests/support/program.h"

namespace shadekiln {
namespace {

using VerifyCommand = ProgramTest;

TEST_F(VerifyCommand, ReportsUnclaimedLawsAndSaysWhenTheGpuWasNotChecked) {
  const Outcome outcome = shadekiln("verify --model wrap --device cpu --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("The GPU was not checked."));
  const Json result = outcome.json();
  EXPECT_EQ(result["gpu_checked"], false);
  const Json& laws = result["models"][0]["laws"];
  const auto energy =
      std::ranges::find_if(laws, [](const Json& law) { return law["law"] == "energy"; });
  ASSERT_NE(energy, laws.end());
  EXPECT_EQ((*energy)["claimed"], false);
  // Fully wrapped and white, it returns twice the light.
  EXPECT_NEAR((*energy)["deviation"].get<double>(), 1, 1e-3);
  EXPECT_EQ(shadekiln("verify --model wrp").status, 2);
}

TEST_F(VerifyCommand, TheWorstInputsCommandReproducesIt) {
  const Json result = shadekiln("verify --model ggx --json").json();
  ASSERT_GE(result["models"][0]["accuracy"].size(), 2);
  for (const Json& row : result["models"][0]["accuracy"]) {
    const Outcome outcome =
        shadekiln(row["worst"]["command"].get<std::string>().substr(std::strlen("shadekiln")));
    std::array<double, 3> value{};
    std::istringstream(outcome.out) >> value[0] >> value[1] >> value[2];
    EXPECT_EQ(Json(value), row["worst"]["result"]) << outcome.err;
  }
}

}  // namespace
}  // namespace shadekiln
