#include "host/assets/formats/mesh_file.h"
#include "host/base/files.h"
#include "tests/support/rendering.h"

namespace shadekiln {
namespace {

constexpr std::string_view kPlyHeader =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
    "z\n";
constexpr std::string_view kPlyFaces =
    "element face 1\nproperty list uchar int vertex_indices\nend_header\n";
constexpr std::string_view kSquare = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";

/// The sum of the triangles' normals, each as long as its area, and the sum of those lengths.
std::pair<Vec3d, double> areas(const Mesh& mesh) {
  std::pair<Vec3d, double> sums{Vec3d(0), 0};
  for (const Triangle& t : mesh.triangles) {
    const auto at = [&](uint32_t i) {
      return Vec3d(mesh.vertices[i].position) * mesh.extent.scale;
    };
    const Vec3d area = cross(at(t.b) - at(t.a), at(t.c) - at(t.a)) / 2.0;
    sums.first += area;
    sums.second += length(area);
  }
  return sums;
}

class Meshes : public ScratchTest {
 protected:
  Mesh load(const std::string& name, std::string_view bytes,
            NormalMode normals = NormalMode::kAuto) {
    return load_mesh({write(name, bytes)}, normals);
  }

  std::string error(const std::string& name, std::string_view bytes) {
    return input_error_of([&] { load(name, bytes); });
  }

  void expect_unit_square(const std::string& name, std::string_view bytes) {
    const Mesh mesh = load(name, bytes);
    EXPECT_EQ(mesh.triangles.size(), 2) << bytes;
    EXPECT_EQ(areas(mesh).first, Vec3d(0, 0, 1)) << bytes;
  }

  static std::string binary_stl(const std::string& header, uint32_t declared, float x) {
    std::string bytes = header + std::string(80 - header.size(), ' ');
    bytes.append(reinterpret_cast<const char*>(&declared), 4);
    for (const auto& facet : {std::array<float, 12>{0, 0, 0, 0, 0, 0, x, 0, 0, 1, 1, 0},
                              std::array<float, 12>{0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 0}}) {
      bytes.append(reinterpret_cast<const char*>(facet.data()), sizeof(facet)).append(2, '\0');
    }
    return bytes;
  }
};

TEST_F(Meshes, ObjReadsAsPeopleSaveIt) {
  expect_unit_square(
      "a.OBJ",
      "\xEF\xBB\xBFv 0 0 0\r\nv +1 0 0 # right\r\n\r\nv\t1e0 1. 0 1\r\nv .0 1 -0\r\nf 1 2 3 4");
  expect_unit_square(
      "b.obj",
      "v 0 0 0\rv 1 0 0\rv 1 1 0\rv 0 1 0\rvt 0 0\rvn 0 0 1\rf -4/1/1 -3//1 \\\r -2/1 -1/\r");
  expect_unit_square("c.obj",
                     "f 1 2 3 4\nl 1 2\ng\nv 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 1e300 0 0\n");
}

TEST_F(Meshes, ObjErrorsGiveTheFileAndLine) {
  const std::string vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
  EXPECT_THAT(error("a.obj", vertices + "f 1 2 9\nf 1 2 3"),
              HasSubstr("a.obj:4: vertex index 9 is out of bounds; the file has 3"));
  EXPECT_THAT(error("a.obj", vertices + "f 0 1 2"), HasSubstr("a.obj:4: vertex index 0"));
  EXPECT_THAT(error("a.obj", vertices + "f 1 2 -4"), HasSubstr("a.obj:4: vertex index -4"));
  EXPECT_THAT(error("a.obj", vertices + "f 1/1 2/1 3/2\nvt 0 0"),
              HasSubstr("a.obj:4: texture coordinate index 2"));
  EXPECT_THAT(error("a.obj", vertices + "f 1 2"),
              HasSubstr("a.obj:4: a face needs at least three"));
  EXPECT_THAT(error("a.obj", "v 0 0 0\nv 1 nan 0"),
              AllOf(HasSubstr("a.obj:2"), HasSubstr("'nan'")));
  EXPECT_THAT(error("a.obj", "v 0 0 0\nv 1,5 0 0"),
              AllOf(HasSubstr("a.obj:2"), HasSubstr("'1,5'")));
  EXPECT_THAT(error("a.obj", "v 0 0"), AllOf(HasSubstr("a.obj:1"), HasSubstr("cut short")));
  EXPECT_THAT(error("a.obj", vertices), HasSubstr("a.obj has no faces"));
  EXPECT_THAT(error("a.obj", ""), HasSubstr("a.obj is empty"));
  EXPECT_THAT(error("a.obj", "v 1 1 1\nf 1 1 1"), HasSubstr("at one point"));
  EXPECT_THAT(error("a.obj", vertices + "v 1e200 0 0\nf 1 2 4"), HasSubstr("the limit is"));
}

TEST_F(Meshes, MtlFindsTexturesNamedOnWindows) {
  write("Maps/My Wood.png", "");
  write("a b.mtl",
        "newmtl wood floor\nKd 0.1 0.2 0.3\nPr 0.25\nNs 10\nmap_Kd -s 2 3 1 -clamp off .\\maps\\my "
        "wood.PNG\n"
        "newmtl shiny\nNs 30\n");
  const Mesh mesh = load("a.obj",
                         "mtllib a b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl wood floor\nf 1 2 "
                         "3\nusemtl shiny\nf 1 2 3");
  const TextureSpec texture =
      mesh.materials.at(1).values.at("albedo").texture.value_or(TextureSpec{});
  EXPECT_EQ(texture.file.path, path("Maps/My Wood.png"));
  EXPECT_EQ(texture.to_image, glm::dmat3x2(2, 0, 0, -3, 0, 0));
  EXPECT_EQ(mesh.materials[1].values.at("roughness").constant.x, 0.25);
  EXPECT_EQ(mesh.materials.at(2).values.at("roughness").constant.x, 0.5);
  EXPECT_THAT(mesh.extras.warnings, testing::IsEmpty());
}

TEST_F(Meshes, MtlTakesCommentsAndShortOptions) {
  write("g #1.png", "");
  write("a.mtl",
        "newmtl a # first\nKd xyz 0.5 0.5 0.5\nmap_Kd -o 0.25 -s 2 g #1.png\nmap_Ke glow.png # "
        "bright\n");
  const Mesh mesh =
      load("a.obj",
           "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a # red\nf 1 2 3\nusemtl b\nf 1 2 3");
  const auto texture = [&](const char* name) {
    return mesh.materials.at(1).values.at(name).texture.value_or(TextureSpec{});
  };
  EXPECT_EQ(texture("albedo").file.path, path("g #1.png"));
  EXPECT_EQ(texture("albedo").to_image, glm::dmat3x2(2, 0, 0, -1, 0.25, 0));
  EXPECT_EQ(texture("emission").file.path, path("glow.png"));
  EXPECT_THAT(mesh.extras.warnings, testing::ElementsAre(HasSubstr("material 'b' is not defined")));
}

TEST_F(Meshes, AMissingMtlIsReported) {
  EXPECT_THAT(load("a.obj", "mtllib gone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").extras.warnings,
              testing::ElementsAre(HasSubstr("gone.mtl is missing")));
}

TEST_F(Meshes, AnEmptyMtlIsReported) {
  write("a.mtl", "");
  const Mesh mesh = load("a.obj", "mtllib a.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
  EXPECT_THAT(mesh.extras.warnings, testing::ElementsAre(HasSubstr("'red' is not defined")));
}

TEST_F(Meshes, TheOnlyMaterialNeedsNoUsemtl) {
  const auto albedos = [&](const char* library) {
    write("a.mtl", library);
    const Mesh mesh = load("a.obj", "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3");
    return mesh.materials.at(0).values.count("albedo");
  };
  EXPECT_EQ(albedos("newmtl scan\nKd 1 0 0"), 1);
  EXPECT_EQ(albedos("newmtl one\nKd 1 0 0\nnewmtl other\nKd 0 1 0"), 0);
}

TEST_F(Meshes, IndicesIntoAListThatAnObjLacksAreDropped) {
  const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1/1/1 2/1/1 3/1/1 4/1/1\n";
  for (const auto& [kept, absent] :
       {std::pair("vt 0 0", "no normals"), std::pair("vn 0 0 1", "no texture coordinates")}) {
    expect_unit_square("a.obj", square + kept);
    EXPECT_THAT(load("a.obj", square + kept).extras.warnings,
                testing::ElementsAre(HasSubstr(absent)));
  }
}

TEST_F(Meshes, ConcavePolygonsKeepTheirShape) {
  const std::string corners =
      "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 2 3 0\nv 2 1 0\nv 1 1 0\nv 1 3 0\nv 0 3 0\n";
  for (const char* face : {"f 1 2 3 4 5 6 7 8", "f 8 7 6 5 4 3 2 1", "f 4 5 5 6 7 8 1 2 3"}) {
    EXPECT_DOUBLE_EQ(areas(load("u.obj", corners + face)).second, 7) << face;
  }
}

TEST_F(Meshes, PlyReadsFacesAndStrips) {
  expect_unit_square("a.ply", fmt::format("{}{}{}4 0 1 2 3\n", kPlyHeader, kPlyFaces, kSquare));
  expect_unit_square("b.ply", fmt::format("{}element empty 99999999999999\nelement tristrips "
                                          "1\nproperty list int int vertex_indices\n"
                                          "end_header\r\n{}5 0 1 3 2 -1",
                                          kPlyHeader, kSquare));
}

TEST_F(Meshes, PlyErrorsSayWhere) {
  const std::string header = fmt::format("{}{}", kPlyHeader, kPlyFaces);
  EXPECT_THAT(error("a.ply", header + std::string(kSquare) + "3 0 1 4"),
              HasSubstr("a.ply:14: vertex index 4 of face 0 is out of bounds"));
  EXPECT_THAT(error("a.ply", header + "0 0 0\n1 nan 0"),
              HasSubstr("a.ply:11: the position of vertex 1 is NaN"));
  EXPECT_THAT(error("a.ply", header + "0 0 0\n1 0"), HasSubstr("cut short at vertex 2 of 4"));
  EXPECT_THAT(error("a.ply", kPlyHeader), HasSubstr("no end_header"));
  EXPECT_THAT(error("a.ply",
                    "ply\nformat binary_big_endian 1.0\nelement vertex 4000000000\nproperty float "
                    "x\nproperty float y\n"
                    "property float z\nend_header\n12345"),
              AllOf(HasSubstr("a.ply: byte"), HasSubstr("cut short")));
}

TEST_F(Meshes, StlIsToldApartByItsContents) {
  expect_unit_square("a.stl", binary_stl("solid but binary", 2, 1));
  const std::string facet =
      "facet normal 0 0 0\nouter loop\nvertex 0 0 0\nvertex {}\nVERTEX {}\nendloop\nendfacet\n";
  const std::string text = "solid vertex\n" + fmt::format(fmt::runtime(facet), "1 0 0", "1 1 0") +
                           fmt::format(fmt::runtime(facet), "1 1 0", "0 1 0");
  expect_unit_square("b.stl", text + "endsolid vertex");
  EXPECT_THAT(error("b.stl", text), HasSubstr("cut short"));
  EXPECT_THAT(error("a.stl", binary_stl("solid", 3, 1)),
              HasSubstr("declares 3 triangles and holds 2"));
  EXPECT_THAT(error("a.stl", binary_stl("", 2, NAN)), HasSubstr("triangle 0 is NaN"));
}

TEST_F(Meshes, AutoNormalsKeepCreasesAndSmoothOnesDoNot) {
  const auto roof = [&](double height, NormalMode mode) {
    const Mesh mesh = load(
        "roof.obj",
        fmt::format("v 0 {0} 0\nv 0 {0} 1\nv 1 0 0\nv -1 0 0\nf 1 2 3\nf 2 1 4\n", height), mode);
    return Vec3d(std::ranges::find_if(mesh.vertices, [](const Vertex& v) {
                   return v.position.z > 0;
                 })->normal);
  };
  EXPECT_TRUE(is_near(roof(0.2, NormalMode::kAuto), {0, 1, 0}, 1e-6));
  EXPECT_TRUE(is_near(glm::abs(roof(1, NormalMode::kAuto)), unit(Vec3d(1, 1, 0)), 1e-6));
  EXPECT_TRUE(is_near(roof(1, NormalMode::kSmooth), {0, 1, 0}, 1e-6));
  EXPECT_EQ(roof(1, NormalMode::kFlat), Vec3d(0));
}

TEST(Shapes, HaveTheirAreasAndNormalsThatFollowTheirWinding) {
  const std::map<Shape, double> expected{{Shape::kPlane, 4},
                                         {Shape::kDisc, kPi},
                                         {Shape::kCube, 24},
                                         {Shape::kSphere, 4 * kPi},
                                         {Shape::kCylinder, 6 * kPi},
                                         {Shape::kCone, kPi * (1 + std::sqrt(5.0))},
                                         {Shape::kTorus, 4 * kPi * kPi * 0.7 * 0.3}};
  for (int index = 0; index <= static_cast<int>(Shape::kKnot); ++index) {
    const auto shape = static_cast<Shape>(index);
    const Mesh mesh = build_mesh(make_shape(shape), NormalMode::kAuto);
    if (expected.contains(shape)) {
      EXPECT_NEAR(areas(mesh).second / expected.at(shape), 1, 1e-3) << index;
    }
    EXPECT_EQ(mesh.extent.scale, 1);
    for (const Triangle& t : mesh.triangles) {
      const Vertex& a = mesh.vertices[t.a];
      ASSERT_GT(dot(unit(cross(mesh.vertices[t.b].position - a.position,
                               mesh.vertices[t.c].position - a.position)),
                    a.normal),
                0.99)
          << index;
    }
  }
}

TEST(RealMeshes, HaveTheirPublishedCountsAndBounds) {
  REQUIRE_TEST_ASSETS();
  const Json expected = Json::parse(read_file(test_assets() / "expected.json"));
  int checked = 0;
  for (const auto& item : expected["meshes"].items()) {
    const Mesh mesh = load_mesh({test_assets() / item.key()}, NormalMode::kAuto);
    // The figures of a compressed mesh come from before it was quantised.
    const double tolerance =
        (item.value().contains("extensions_required") ? 1e-4 : 1e-6) * mesh.extent.radius;
    const auto corner = [&](const char* key) {
      const Json& box = item.value().value("default_pose_single_reader", item.value());
      return Vec3d(box[key][0], box[key][1], box[key][2]);
    };
    EXPECT_EQ(mesh.as_in_file().other_triangles, item.value()["triangles"]) << item.key();
    EXPECT_TRUE(is_near(mesh.as_in_file().low, corner("bbox_min"), tolerance)) << item.key();
    EXPECT_TRUE(is_near(mesh.as_in_file().high, corner("bbox_max"), tolerance)) << item.key();
    ++checked;
  }
  EXPECT_GE(checked, 46);
}

}  // namespace
}  // namespace shadekiln
