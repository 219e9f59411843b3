"""Each export is read back as its users read it."""

import io
import json
import re
from pathlib import Path

import numpy as np
import OpenEXR
import png
import pycolmap
import pytest
import scipy.io
import shadekiln
import webdataset
from conftest import TRIANGLE
from PIL import Image
from pycocotools.coco import COCO

MARK = np.array([0.4, -0.3, 0.5])
OFF_CENTER = {"position": [1, 1, 3], "K": [[150, 0, 50], [0, 130, 40], [0, 0, 1]]}


def marked_job(**more):
    mark = {"shape": "sphere", "scale": 0.04, "translate": MARK.tolist()}
    job = {"image": {"width": 128, "height": 96}, "render": {"samples": 64}, "lights": []}
    return job | {"objects": [mark], "cameras": [{"sphere": 10}]} | more


def assert_on_mark(image, pixel):
    alpha = np.asarray(Image.open(image))[..., 3]
    centroid = [np.average(axis + 0.5, weights=alpha) for axis in np.indices(alpha.shape)[::-1]]
    assert np.linalg.norm(np.subtract(centroid, pixel)) < 0.2


def through_opengl_camera(pose, focal, center):
    x, y, z, _ = np.linalg.solve(pose, [*MARK, 1])
    return np.array([x, -y]) / -z * focal + center


def read_png16(file):
    """Pillow keeps only 8 bits of a colour image."""
    return np.asarray(png.Reader(bytes=file.read_bytes()).read_flat()[2], float)


def test_nerf(work):
    work.render(marked_job(), "--format=nerf")
    counts = []
    for split in ("train", "val", "test"):
        index = json.loads((work / f"out/transforms_{split}.json").read_text())
        focal = 64 / np.tan(index["camera_angle_x"] / 2)
        counts.append(len(index["frames"]))
        for frame in index["frames"]:
            pixel = through_opengl_camera(frame["transform_matrix"], focal, [64, 48])
            assert_on_mark(work / "out" / (frame["file_path"] + ".png"), pixel)
    assert counts == [8, 1, 1]


def test_nerfstudio(work):
    job = marked_job(cameras=[{"sphere": 3}, OFF_CENTER], outputs={"rgb": "png", "depth": "npy"})
    work.render(job, "--format=nerfstudio")
    index = json.loads((work / "out/transforms.json").read_text())
    assert len(index["frames"]) == 4
    for frame in index["frames"]:
        lens, pose = frame | index, frame["transform_matrix"]
        x, y = through_opengl_camera(pose, [lens["fl_x"], lens["fl_y"]], [lens["cx"], lens["cy"]])
        assert_on_mark(work / "out" / frame["file_path"], [x, y])
        depth = np.asarray(Image.open(work / "out" / frame["depth_file_path"]))
        assert depth[0, 0] == 0
        assert 0 < -1000 * np.linalg.solve(pose, [*MARK, 1])[2] - depth[int(y), int(x)] < 42


def test_colmap(work):
    job = marked_job(cameras=[{"sphere": 3}, OFF_CENTER])
    job["objects"][0]["material"] = {"albedo": 0, "emission": {"each": [[1, 0, 0], [0, 1, 0]]}}
    work.render(job, "--format=colmap")
    folders = sorted(path.parent for path in (work / "out").glob("*/sparse"))
    colors = set()
    for folder in folders:
        model = pycolmap.Reconstruction(folder / "sparse/0")
        assert (model.num_images(), model.num_cameras()) == (4, 2)
        for image in model.images.values():
            assert_on_mark(folder / "images" / image.name, image.project_point(MARK))
        distances = [np.linalg.norm(point.xyz - MARK) for point in model.points3D.values()]
        assert len(distances) > 20
        np.testing.assert_allclose(distances, 0.04, atol=2e-4)
        model.update_point_3d_errors()
        assert model.compute_mean_reprojection_error() < 1e-6
        colors |= {tuple(point.color) for point in model.points3D.values()}
    assert colors == {(255, 0, 0), (0, 255, 0)}


def test_webdataset(work):
    work.write_assets("a/chair.v2.obj", "b/chair.v2.obj")
    job = marked_job(outputs={"rgb": "png", "depth": "npy"}, cameras=[{"sphere": 2}])
    job["objects"].append({"mesh": {"each": "*/*.obj"}, "translate": [0, 99, 99], "scale": 1e-9})
    work.render(job, "--format=webdataset")
    assert [file.name for file in (work / "out").glob("*.tar")] == ["frames-000000.tar"]
    samples = list(webdataset.WebDataset(str(work / "out/frames-000000.tar"), shardshuffle=False))
    assert len({sample["__key__"] for sample in samples}) == len(samples) == 4
    for sample in samples:
        assert sample["__key__"].startswith("chair_v2-")
        camera = json.loads(sample["json"])["camera"]
        point = camera["K"] @ np.linalg.solve(camera["camera_to_world"], [*MARK, 1])[:3]
        assert_on_mark(io.BytesIO(sample["rgb.png"]), point[:2] / point[2])
        assert np.load(io.BytesIO(sample["depth.npy"])).shape == (96, 128)


def test_coco_and_boxes(work):
    objects = [{"shape": "torus", "rotate": "random"}, {"shape": "cube", "scale": 0.5, "id": 200}]
    objects.append({"shape": "plane", "scale": 9, "translate": [0, -0.4, 0], "category": "floor"})
    job = marked_job(objects=objects, outputs={"rgb": "jpg", "instance": "npy", "boxes": "json"})
    work.render(job | {"cameras": [{"hemisphere": 4}]}, "--format=coco")
    coco = COCO(work / "out/annotations.json")
    assert [category["name"] for category in coco.cats.values()] == ["cube", "floor", "torus"]
    for image, entry in zip(coco.imgs.values(), work.entries(), strict=True):
        assert Image.open(work / "out" / image["file_name"]).size == (128, 96)
        ids = np.load(work / "out" / entry["files"]["instance"])
        boxes = json.loads((work / "out" / entry["files"]["boxes"]).read_text())
        assert [box["id"] for box in boxes] == sorted(set(ids.flat) - {0})
        for found, box in zip(coco.imgToAnns[image["id"]], boxes, strict=True):
            mask = coco.annToMask(found)
            np.testing.assert_array_equal(mask, ids == box["id"])
            y, x = np.nonzero(mask)
            assert found["bbox"] == box["bbox"] == [x.min(), y.min(), np.ptp(x) + 1, np.ptp(y) + 1]
            assert found["area"] == mask.sum()


def test_photometric_stereo_recovers_the_normals(work):
    # Bright enough that some images are dimmed, and fixed in the world while the camera is not.
    light = {"type": "directional", "irradiance": 4.2, "from": {"each": {"hemisphere": 12}}}
    light["from"]["each"]["pole"] = [1, 1, 1]
    job = {"image": {"width": 64, "height": 48}, "render": {"samples": 1}, "lights": [light]}
    job["objects"] = [{"shape": "sphere", "material": {"albedo": {"each": [0.3, 0.8]}}}]
    work.render(job | {"cameras": [{"position": [2, 2, 2]}]}, "--format=diligent")
    albedos = []
    for index in (work / "out").glob("*/filenames.txt"):
        folder, names = index.parent, index.read_text().split()
        assert names == [f"{number:03}.png" for number in range(1, 13)]
        lights = np.loadtxt(folder / "light_directions.txt")
        intensities = np.loadtxt(folder / "light_intensities.txt")
        truth = scipy.io.loadmat(folder / "Normal_gt.mat")["Normal_gt"].reshape(-1, 3)
        mask = np.asarray(Image.open(folder / "mask.png")).ravel() > 0
        images = np.stack([read_png16(folder / name)[::3] for name in names]) / 65535
        all_lit = mask & (images > 0).all(axis=0)
        assert all_lit.sum() > 10
        found = np.linalg.lstsq(lights, images[:, all_lit] / intensities[:, :1], rcond=None)[0].T
        lengths = np.linalg.norm(found, axis=1)
        assert (np.sum(found * truth[all_lit], axis=1) / lengths).min() > np.cos(np.radians(1))
        albedos.append(lengths.mean())
        normals = truth.reshape(48, 64, 3)
        assert min(normals[24, 45, 0], normals[10, 32, 1], normals[24, 32, 2]) > 0.4
    np.testing.assert_allclose(sorted(albedos), [0.3, 0.8], atol=1e-3)


@pytest.mark.parametrize("layout", ["nerf", "nerfstudio"])
def test_only_the_transforms_have_frames(work, layout):
    """instant-ngp adds up the sizes of `frames` in every JSON file of the folder."""
    work.render(marked_job(split={"train": 0.9, "test": 0.1}), "--format", layout)
    for file in (work / "out").glob("*.json"):
        frames = json.loads(file.read_text()).get("frames")
        assert len(frames) > 0 if file.name.startswith("transforms") else frames is None


def written_splits(work, layout):
    """The numbers of the views in train, val and test, as nerfstudio finds them."""
    out, splits = work / "out", []
    for split in ("train", "val", "test"):
        if layout == "nerf":
            frames = json.loads((out / f"transforms_{split}.json").read_text())["frames"]
            files = [frame["file_path"] for frame in frames]
        elif layout == "nerfstudio":
            files = json.loads((out / "transforms.json").read_text())[f"{split}_filenames"]
        else:
            files = (out / f"{split}_list.txt").read_text().splitlines()
        splits.append({int(Path(file).stem) for file in files})
    return splits


@pytest.mark.parametrize("layout", ["nerf", "nerfstudio", "colmap"])
@pytest.mark.parametrize("shares", [(0.8, 0.1, 0.1), (0.9, 0, 0.1), (0.9, 0.1, 0), (1, 0, 0)])
def test_no_split_that_nerfstudio_opens_is_empty(work, layout, shares):
    names = ("train", "val", "test")
    work.render(marked_job(split=dict(zip(names, shares, strict=True))), "--format", layout)
    train, val, test = ({e["view"] for e in work.entries() if e["split"] == n} for n in names)
    stand_in = val or test or {9}
    assert written_splits(work, layout) == [train, val or stand_in, test or stand_in]


def test_nerfstudio_has_the_points_of_its_training_views(work):
    job = marked_job(split={"train": 0.5, "test": 0.5})
    job["objects"][0]["material"] = {"albedo": 0, "emission": [1, 0, 0]}
    work.render(job, "--format=nerfstudio")
    file = json.loads((work / "out/transforms.json").read_text())["ply_file_path"]
    cloud = pycolmap.Reconstruction()
    cloud.import_PLY(work / "out" / file)
    points = list(cloud.points3D.values())
    training = [e["files"]["points"] for e in work.entries() if e["split"] == "train"]
    assert len(points) == sum(len(np.load(work / "out" / file)) for file in training) > 20
    np.testing.assert_allclose([np.linalg.norm(p.xyz - MARK) for p in points], 0.04, atol=2e-4)
    assert {tuple(point.color) for point in points} == {(255, 0, 0)}


def test_no_message_sends_an_off_centre_camera_to_gaussian_splatting(work):
    job = marked_job(cameras=[OFF_CENTER])
    assert "colmap" not in work.render(job, "--format=nerf", status=2)
    assert "Gaussian splatting ignores" in work.render(job, "--format=colmap")
    assert pycolmap.Reconstruction(work / "out/colmap/sparse/0").num_images() == 1


@pytest.mark.parametrize("decoder", ["pil", "rgb"])
def test_the_first_recipe_survives_the_usual_decoders(work, decoder):
    recipe = re.search("```yaml\n(.*?)```", Path("docs/recipes.md").read_text(), re.DOTALL)[1]
    work.write("job.yaml", recipe)
    work.write_assets(*(f"assets/{number}.obj" for number in range(30)))
    options = ("--format=webdataset", "--size=16", "--views=1")
    assert "warning" not in work.run("render", "job.yaml", "-o", "out", *options)
    expected = {frame["key"]: frame for frame in shadekiln.Dataset(work / "out")}
    for split in ("train", "test"):
        tars = [str(file) for file in (work / "out").glob(f"frames-{split}-*.tar")]
        samples = list(webdataset.WebDataset(tars, shardshuffle=False).decode(decoder))
        assert {sample["json"]["split"] for sample in samples} == {split}
        for sample in samples:
            frame = expected.pop(sample["__key__"])
            np.testing.assert_array_equal(sample["depth.npy"], frame["depth"])
    assert not expected
    wide = ("--set=outputs.depth=png16", *options)
    assert "8 bits" in work.run("render", "job.yaml", "-o", "wide", *wide)


def coco_categories(file):
    return {category["name"]: category["id"] for category in COCO(file).cats.values()}


def test_cocos_ids_come_from_the_job_and_never_change(work):
    work.write_assets("a/chair/model.obj", "a/table/model.obj", "a/x.obj")
    unseen = {"shape": "cone", "translate": [0, 99, 0]}
    job = marked_job(objects=[{"mesh": {"each": "a/**"}}, unseen], cameras=[{}])
    work.render(job, "--format=coco", "--shard=0/3")
    ids = {"chair/model": 1, "cone": 2, "table/model": 3, "x": 4}
    assert coco_categories(work / "out/annotations.json") == ids

    work.write("a/a.obj", TRIANGLE.format(7))
    work.write("a/x.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    work.render(job, "--format=coco")
    assert coco_categories(work / "out/annotations.json") == ids | {"a": 5, "x.off": 6}
    coco = COCO(work / "out/annotations.json")
    assert sorted(found["category_id"] for found in coco.anns.values()) == [1, 3, 4, 5, 6]


def test_categories_fix_the_ids_across_jobs(work):
    job = marked_job(categories=["torus", "sphere"], cameras=[{}])
    work.render(job, "--format=coco")
    assert coco_categories(work / "out/annotations.json") == {"torus": 1, "sphere": 2}
    job["objects"] = [{"shape": "cube"}]
    assert "does not list cube" in work.render(job, "--format=coco", out="other")
    assert coco_categories(work / "other/annotations.json") == {"torus": 1, "sphere": 2, "cube": 3}


def test_diligent_suits_readers_of_eight_bits(work):
    material = {"model": "pbr", "albedo": 0.6, "metallic": 0, "roughness": {"each": [0.1, 0.2]}}
    light = {"type": "directional", "space": "camera", "from": {"each": [[0, 0, 1], [1, 0, 2]]}}
    job = {"image": {"width": 129, "height": 97}, "render": {"samples": 4}, "lights": [light]}
    job |= {"objects": [{"shape": "sphere", "material": material}], "cameras": [{}]}
    work.render(job | {"outputs": {"radiance": "npy"}}, "--format=diligent")
    assert max(np.load(work / "out" / e["files"]["radiance"]).max() for e in work.entries()) > 8
    objects = (work / "out/objects.txt").read_text().splitlines()
    assert len(objects) == 2
    for folder in (work / "out" / name for name in objects):
        names = (folder / "filenames.txt").read_text()
        assert all(
            (work / "out" / top).read_text() == names for top in ("filenames.txt", "names.txt")
        )
        for name in names.split():
            assert len(np.unique(np.asarray(Image.open(folder / name)))) > 100
        normals = np.float32((folder / "normal.txt").read_text().split("\n")).reshape(97, 129, 3)
        truth = scipy.io.loadmat(folder / "Normal_gt.mat")["Normal_gt"]
        np.testing.assert_allclose(normals, truth, atol=1e-6)


@pytest.mark.parametrize("kind", ["exr", "png", "png16"])
def test_every_output_agrees_with_its_npy_form(work, kind):
    names = ["normal", "normal_camera", "albedo", "roughness", "metallic", "shadow"]
    names += {"exr": ["depth", "thickness", "position", "uv"], "png16": ["depth", "thickness"]}.get(
        kind, []
    )
    material = {"model": "pbr", "albedo": [0.1, 0.5, 0.9], "roughness": 0.3, "metallic": 0.6}
    job = {"image": {"width": 24, "height": 16, "tonemap": "aces"}, "cameras": [{"azimuth": 70}]}
    job["objects"] = [{"shape": "knot", "material": material}]
    work.render(job | {"outputs": dict.fromkeys(names, "npy") | {"mask": "npy"}}, out="plain")
    work.render(job | {"outputs": dict.fromkeys(names, kind)})
    (plain,), (entry,) = work.entries("plain"), work.entries()
    hit = np.load(work / "plain" / plain["files"]["mask"]) > 0
    for name in names:
        expected, file = (
            np.load(work / "plain" / plain["files"][name]),
            work / "out" / entry["files"][name],
        )
        assert np.abs(expected[hit]).max() > 0 and not expected[~hit].any()
        if kind == "exr":
            channels = OpenEXR.File(str(file), separate_channels=True).channels()
            found = np.dstack([channels[c].pixels for c in "RGBY" if c in channels])
            np.testing.assert_array_equal(found.squeeze(), expected)
            continue
        largest = 255 if kind == "png" else 65535
        found = read_png16(file).reshape(expected.shape) / largest
        if name.startswith("normal"):
            expected = (expected + 1) / 2
        elif name == "albedo":
            expected = 1.055 * expected ** (1 / 2.4) - 0.055
        elif name in entry.get("scales", {}):
            expected = np.maximum(expected / entry["scales"][name], expected > 0) / largest
        np.testing.assert_allclose(found[hit], expected[hit], atol=0.6 / largest)


@pytest.mark.parametrize(
    ("layout", "change", "message"),
    [
        ("nerf", {"cameras": [OFF_CENTER]}, "principal point"),
        ("nerf", {"cameras": [{"fov_y": 30}, {"fov_y": 40}]}, "different lenses"),
        ("nerf", {"split": {"train": 0.5, "holdout": 0.5}}, "holdout"),
        ("colmap", {"cameras": [{"each": [{}, {"ortho_height": 2}]}]}, "orthographic"),
        ("coco", {"outputs": {"rgb": "png16"}}, "png16"),
        ("diligent", {}, "one directional light"),
    ],
)
def test_a_job_that_a_format_cannot_hold_is_refused_first(work, layout, change, message):
    assert message in work.render(marked_job(**change), "--format", layout, status=2)
    assert not (work / "out").exists()
