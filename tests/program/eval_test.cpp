#include "host/base/files.h"
#include "host/base/npy.h"
#include "host/models/catalog.h"
#include "tests/support/program.h"

namespace shadekiln {
namespace {

class EvalCommand : public ProgramTest {
 protected:
  template <class Number>
  void write_array(const std::string& name, const std::string& type,
                   const std::vector<size_t>& shape, const std::vector<Number>& values,
                   bool fortran_order = false) {
    std::string bytes =
        encode_npy(type, shape,
                   {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Number)});
    if (fortran_order) bytes.replace(bytes.find("False"), 5, "True ");
    write(name, bytes);
  }
};

TEST_F(EvalCommand, PrintsOneValue) {
  const Outcome outcome =
      shadekiln("eval lambert --param 'albedo=[1,0.5,0]' --light -3,0,4 --view 0,0,1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  Vec3d value;
  std::istringstream(outcome.out) >> value.x >> value.y >> value.z;
  EXPECT_LT(distance(value, Vec3d(0.8, 0.4, 0) / kPi), 1e-15);
}

TEST_F(EvalCommand, ReadsArraysOfAnyFloatTypeAndOrder) {
  write_array<double>("c.npy", "<f8", {2, 6}, {0, 0, 1, 0, 0, 1, 3, 0, 4, 0, 1, 1});
  write_array<float>("fortran.npy", "<f4", {2, 6}, {0, 3, 0, 0, 1, 4, 0, 0, 0, 1, 1, 1}, true);
  for (const std::string name : {"c.npy", "fortran.npy"}) {
    ASSERT_EQ(shadekiln("eval lambert --param albedo=1 -o out.npy --directions " + name).status, 0);
    const NpyArray result = read_npy(path("out.npy"));
    EXPECT_THAT(result.shape, testing::ElementsAre(2, 3));
    EXPECT_NEAR(result.values[0], 1 / kPi, 1e-15);
    EXPECT_NEAR(result.values[5], 0.8 / kPi, 1e-15);
  }
}

TEST_F(EvalCommand, NamesWhatIsWrong) {
  write_array<double>("good.npy", "<f8", {1, 6}, {0, 0, 1, 0, 0, 1});
  write_array<double>("shape.npy", "<f8", {2, 3}, {0, 0, 1, 0, 0, 1});
  write_array<double>("nan.npy", "<f8", {1, 6}, {0, 0, 1, 0, NAN, 1});
  write_array<double>("cut.npy", "<f8", {9, 6}, {0, 0, 1});
  write("mine.npy", "mine");
  write_array<float>("depth.npy", "<f4", {1, 1}, {2});
  const std::string pair = " --light 0,0,1 --view 0,0,1";
  for (const auto& [arguments, message] : std::vector<std::array<std::string, 2>>{
           {"gxx" + pair, "unknown model 'gxx'; did you mean 'ggx'?"},
           {"ggx --param rougness=1" + pair, "did you mean 'roughness'?"},
           {"ggx --param roughness=2" + pair, "roughness: 2 is out of range"},
           {"ggx --precision f8" + pair, "unknown precision"},
           {"ggx --light 0,0 --view 0,0,1", "--light needs three numbers"},
           {"ggx --light 0,0,1 --view 0,0,0", "--view is zero"},
           {"ggx --directions good.npy -o depth.npy", "depth.npy exists"},
           {"ggx", "give --light and --view"},
           {"ggx --directions shape.npy -o out.npy", "shape.npy has shape (2, 3)"},
           {"ggx --directions nan.npy -o out.npy", "nan.npy: row 0: the view has a NaN"},
           {"ggx --directions cut.npy -o out.npy", "cut short"},
           {"ggx --directions mine.npy -o out.npy", "not a .npy file"},
           {"ggx --directions good.npy -o mine.npy", "mine.npy exists"}}) {
    const Outcome outcome = shadekiln("eval " + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(read_file(path("mine.npy")), "mine");
}

using ModelsCommand = ProgramTest;

TEST_F(ModelsCommand, ListsEveryModelWithItsParameters) {
  EXPECT_EQ(shadekiln("models --json").json().size(), all_models().size());
  const Json specular = shadekiln("models ggx --json").json()[0]["parameters"][0];
  EXPECT_EQ(specular["name"], "specular");
  EXPECT_EQ(specular["default"], Json::parse("[1, 1, 1]"));
  EXPECT_THAT(shadekiln("models skin").out, HasSubstr("scatter_width"));
  EXPECT_EQ(shadekiln("models skn").status, 2);
}

}  // namespace
}  // namespace shadekiln
