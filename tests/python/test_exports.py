"""Each export is read back as its users read it."""

import io
import json

import numpy as np
import OpenEXR
import png
import pycolmap
import pytest
import scipy.io
import webdataset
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
