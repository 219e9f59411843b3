"""Datasets that earlier releases wrote, in format version 1."""

import json
import shutil

import numpy as np
import pytest
import shadekiln
from conftest import TRIANGLE

LAYOUTS = ["folder", "webdataset", "nerf", "nerfstudio", "colmap", "diligent", "coco"]


@pytest.fixture
def resume(work):
    shutil.copytree("tests/data/datasets_of_0.4.2", work.folder, dirs_exist_ok=True)
    return lambda layout: ("render", "job.yaml", "-o", layout, "--format", layout, "--device=cpu")


def files_of(work, out):
    return {
        (key, name): data
        for key, frame in work.frames(out).items()
        for name, data in frame.items()
        if name != "json"
    }


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_format_opens_and_is_migrated(work, resume, layout):
    def read():
        picture = "image" if layout == "diligent" else "rgb"
        return np.stack([frame[picture] for frame in shadekiln.Dataset(work / layout)])

    untouched, files, pictures = work.contents(layout), files_of(work, layout), read()
    assert pictures.shape[:3] == (4, 6, 6) and pictures.any()
    assert "4 frames: complete and sound" in work.run("check", layout)
    assert work.contents(layout) == untouched

    messages = work.run(*resume(layout))
    assert "Rendered 0" in messages and "could not be checked" in messages
    assert shadekiln.Dataset(work / layout).description["format_version"] == 2
    assert files_of(work, layout) == files and np.array_equal(read(), pictures)
    work.run("check", layout)
    assert "could not be checked" not in work.run(*resume(layout))

    work.write("assets/chair/model.mtl", "newmtl red\nKd 0 1 0")
    work.write("assets/new.obj", TRIANGLE.format(0))
    assert "model.mtl" in work.run(*resume(layout), status=2)
    work.run(*resume(layout), "--update", "--allow-build-change")
    assert work.json("check", layout)["frames"] == 6


def test_the_checksums_that_it_has_are_checked_first(work, resume):
    work.write("floor.obj", TRIANGLE.format(0))
    before = work.contents("folder")
    assert "floor.obj has changed" in work.run(*resume("folder"), status=2)
    assert work.contents("folder") == before
    assert work.json(*resume("folder"), "--update")["rendered"] == 4


def test_frames_listed_again_from_its_tar_files_keep_their_fingerprints(work, resume):
    work.run(*resume("webdataset"))
    work.write("assets/chair/model.mtl", "newmtl red\nKd 0 1 0")
    work.write("webdataset/manifest.jsonl", "")
    assert "model.mtl" in work.run(*resume("webdataset"), status=2)


def test_its_one_series_of_tar_files_goes_on(work, resume):
    work.write("assets/new.obj", TRIANGLE.format(0))
    work.run(*resume("webdataset"), "--allow-build-change")
    entries = work.entries("webdataset")
    assert len(entries) == 6 and all("split" in entry for entry in entries)
    assert {entry["tar"] for entry in entries} == {"frames-000000.tar"}


def test_a_value_file_that_changed_unrecorded_is_noticed_by_the_keys(work, resume):
    work.write("lights.txt", "1 0 1")
    assert "no longer in the job" in work.run(*resume("diligent"), status=2)
    work.run(*resume("diligent"), "--update")
    assert work.json("check", "diligent")["frames"] == 4


def test_categories_keep_their_ids(work, resume):
    work.write("assets/a/seat.obj", TRIANGLE.format(0))
    (work / "assets/table/top.obj").unlink()
    assert work.json(*resume("coco"), "--allow-build-change")["kept_frames"] == 2
    categories = json.loads((work / "coco/annotations_test.json").read_text())["categories"]
    assert [category["name"] for category in categories] == ["floor", "seat", "top", "a/seat"]


def test_a_dataset_of_the_first_release_opens_and_resumes(work):
    shutil.copytree("tests/data/dataset_version_1", work / "out")
    before = files_of(work, "out")
    assert work.json("check", "out")["frames"] == 2
    assert work.json("render", "out/job.yaml", "-o", "out", "--device=cpu")["rendered"] == 0
    assert work.json("check", "out")["expected_frames"] == 2
    assert files_of(work, "out") == before
    work.run("render", "out/job.yaml", "-o", "fresh")
    assert work.json("diff", "out", "fresh")["max_error"] < 0.005
