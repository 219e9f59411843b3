#include "host/verify/verify.h"

#include <set>

#include "tests/support/fixtures.h"
#include "tests/support/test_kernels.h"

namespace shadekiln {
namespace {

constexpr VerifyEffort kLightEffort{
    .random_draws = 1, .pairs_per_set = 1024, .chi_square_samples = 16384};

class Verify : public DeviceTest {
 protected:
  /// The checks that fail: laws by their names, and accuracy by its precision.
  std::set<std::string> failures(const ModelEntry& model, Device* other) {
    const ModelVerdict verdict = verify_functions(model, *cpu_, other, kLightEffort);
    std::set<std::string> names;
    for (const LawResult& law : verdict.laws) {
      if (!law.passed()) names.emplace(law.law);
    }
    for (const Accuracy& row : verdict.accuracy) {
      if (!row.passed()) names.emplace(name_of(row.precision));
    }
    EXPECT_EQ(verdict.passed(), names.empty());
    return names;
  }

  std::set<std::string> failures(const ModelEntry& model) {
    return failures(model, device().is_gpu() ? &device() : nullptr);
  }

 private:
  std::unique_ptr<Device> cpu_ = open_cpu();
};
TEST_ON_BOTH_DEVICES(Verify);

using testing::ElementsAre;

TEST_P(Verify, PassesEveryModel) {
  for (const ModelEntry& model : all_models())
    EXPECT_THAT(failures(model), testing::IsEmpty()) << model.info.name;
}

TEST_P(Verify, CatchesALostCosine) {
  EXPECT_THAT(failures(faulty_model(Fault::kLostCosine)), ElementsAre("energy", "reciprocity"));
}

TEST_P(Verify, CatchesAModelThatIsNotReciprocal) {
  EXPECT_THAT(failures(faulty_model(Fault::kNotReciprocal)), ElementsAre("reciprocity"));
}

TEST_P(Verify, CatchesAPdfThatIsNotTheSamplers) {
  EXPECT_THAT(failures(faulty_model(Fault::kWrongPdf)), ElementsAre("sample follows pdf"));
}

TEST_P(Verify, CatchesAMissingClamp) {
  EXPECT_THAT(failures(faulty_model(Fault::kNoClamp)), ElementsAre("f16"));
}

TEST_P(Verify, CatchesADeviceThatIsOffByATenthOfAPercent) {
  const std::unique_ptr<Device> stand_in = open_cpu(1);
  EXPECT_THAT(failures(model_on_a_faulty_device(), nullptr), testing::IsEmpty());
  EXPECT_THAT(failures(model_on_a_faulty_device(), device().is_gpu() ? &device() : stand_in.get()),
              ElementsAre("f32", "f64"));
}

}  // namespace
}  // namespace shadekiln
