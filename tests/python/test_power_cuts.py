"""What `check` finds, and what the same command mends."""

import json

import numpy as np
import pytest
import xxhash
from PIL import Image

JOB = {
    "image": {"width": 12, "height": 12},
    "render": {"samples": 1},
    "objects": [{"mesh": {"each": "assets/*.obj"}, "normalize": True}],
    "lights": [{"type": "directional", "space": "camera", "from": [0, 0, 1]}],
    "cameras": [{"sphere": 4}],
    "outputs": {"rgb": "png", "depth": "npy", "radiance": "exr"},
}
LAYOUTS = ["folder", "webdataset", "nerf", "nerfstudio", "colmap", "diligent", "coco"]


@pytest.fixture
def assets(work):
    work.write_assets("assets/a.obj")
    work.write("assets/b.obj", "mtllib b.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_same_command_mends_any_empty_or_cut_file(work, assets, layout):
    work.render(JOB, "--format", layout)
    sound = work.contents("out")
    by_kind = {
        name.split("-")[0] + name.split("/")[-1].lstrip("0123456789ab-")[-8:]: name
        for name in sound
    }
    for name in set(by_kind.values()) - {".lock"}:
        for size in (0, len(sound[name]) * 2 // 3):
            work.write(f"out/{name}", sound[name][:size])
            work.run("check", "out", status=1)
            work.render(JOB, "--format", layout)
            assert work.contents("out") == sound, name


@pytest.mark.parametrize("layout", ["folder", "webdataset"])
def test_zeros_in_a_manifest_cost_only_their_lines(work, assets, layout):
    work.render(JOB, "--format", layout)
    before, manifest = work.frames(), (work / "out/manifest.jsonl").read_bytes()
    work.write("out/manifest.jsonl", manifest[:1500] + bytes(1500) + manifest[3000:])
    missing = work.json("check", "out", status=1)["missing"]
    assert 2 <= len(missing) <= 3 and set(missing) < set(before)
    # A tar file holds its frames' entries, so not even their assets are needed.
    if layout == "webdataset":
        (work / "assets/a.obj").unlink()
    rendered = work.json("render", "job.json", "-o", "out", "--format", layout)["rendered"]
    assert rendered == (len(missing) if layout == "folder" else 0)
    assert work.frames() == before
    work.run("check", "out")


def test_a_lost_description_needs_the_second_record(work, assets):
    work.render(JOB)
    (work / "out/dataset.json").unlink()
    assert "different job" in work.render(JOB | {"seed": 1}, status=2)
    work.write("assets/b.mtl", "newmtl m")
    assert "b.mtl" in work.render(JOB, status=2)
    for name in ("dataset.json", "dataset-record.jsonl"):
        work.write(f"out/{name}", "")
    before = work.contents("out")
    assert "no second record" in work.render(JOB, status=2)
    assert work.contents("out") == before


def test_lost_fingerprints_hide_no_change(work, assets):
    work.render(JOB)
    work.write("out/fingerprints.jsonl", "")
    work.write("assets/b.mtl", "newmtl m")
    (work / "assets/a.obj").rename(work / "assets/z.obj")
    refusal = work.render(JOB, status=2)
    assert "a file that assets/b.obj names has changed" in refusal and "has moved" in refusal


@pytest.mark.parametrize("layout", ["folder", "webdataset", "coco"])
def test_repair_finds_what_only_a_checksum_shows(work, assets, layout):
    work.render(JOB, "--format", layout)
    before, entry = work.frames(), work.entries()[2]
    file = work / "out" / entry.get("tar", entry["files"]["rgb"])
    data, at = file.read_bytes(), entry["extents"]["rgb"][0] if "tar" in entry else 0
    file.write_bytes(data[: at + 40] + bytes(8) + data[at + 48 :])
    assert work.json("render", "job.json", "-o", "out", "--format", layout)["rendered"] == 0
    assert "--repair" in work.run("check", "out", status=1)
    verdict = work.json("check", "out", "--repair", status=1)
    assert (verdict["damaged"], verdict["unlisted"]) == ([entry["key"]], 1)
    assert set(before) - set(work.frames()) == {entry["key"]}
    assert work.json("render", "job.json", "-o", "out", "--format", layout)["rendered"] == 1
    assert work.frames() == before
    work.run("check", "out", "--repair")


def test_repair_makes_a_tar_file_with_a_bad_header_again(work, assets):
    work.render(JOB, "--format=webdataset")
    sound = work.contents("out")
    work.write("out/frames-000000.tar", bytes(512) + sound["frames-000000.tar"][512:])
    assert work.json("check", "out", "--repair", status=1)["unlisted"] == 0
    assert work.contents("out") == sound


def test_a_file_that_a_user_has_edited_is_not_taken_for_a_cut_one(work, assets):
    work.render(JOB)
    files = work.entries()[0]["files"]
    Image.new("1", (1, 1)).save(work / "out" / files["rgb"])
    edited = (work / "out" / files["rgb"]).read_bytes()
    (work / "out" / files["depth"]).unlink()
    assert work.json("render", "job.json", "-o", "out")["rendered"] == 1
    assert (work / "out" / files["rgb"]).read_bytes() == edited
    assert work.json("check", "out", status=1)["problems"] == [
        f"out/{files['rgb']} is cut short or altered"
    ]


def test_check_goes_by_keys_and_names_every_frame(work, assets):
    work.render(JOB | {"cameras": [{"sphere": 150}], "outputs": {"rgb": "png"}})
    keys = [entry["key"] for entry in work.entries()]
    lines = (work / "out/manifest.jsonl").read_text().splitlines(keepends=True)
    work.write("out/manifest.jsonl", "".join(lines[:-120] + lines[:120]))
    verdict = work.json("check", "out", status=1)
    assert (verdict["missing"], verdict["doubled"]) == (keys[-120:], keys[:120])
    assert work.json("render", "job.json", "-o", "out")["rendered"] == 120
    assert work.json("check", "out")["frames"] == len(work.entries()) == 300

    for file in (work / "out/rgb").iterdir():
        file.write_bytes(b"")
    report = work.run("check", "out", status=1)
    assert all(f"rgb/{key}.png" in report for key in keys)


def test_a_dataset_with_no_frames_is_not_complete(work):
    work.write("assets/bad.obj", "f 1 2 3")
    work.render(JOB, status=3)
    assert work.json("check", "out", status=1)["problems"] == ["it has no frames"]


@pytest.mark.parametrize("label", [{"mask": "png"}, {"depth": "npy"}, {"boxes": "json"}])
def test_check_reports_blank_and_unlabelled_frames(work, label):
    cube = {"shape": "cube", "scale": 0.4}
    ghost = cube | {"translate": [0.7, 0, 0], "material": {"opacity": 0.4}}
    scenes = [[cube], [cube | {"translate": [0, 99, 0]}], [ghost], [cube, ghost]]
    job = JOB | {"objects": {"each": scenes}, "cameras": [{}], "outputs": {"rgb": "png"} | label}
    work.render(job | {"image": {"width": 32, "height": 32}, "render": {"samples": 16}})
    keys = [entry["key"] for entry in work.entries()]
    verdict = work.json("check", "out")
    assert (verdict["blank"], verdict["unlabelled"]) == ([keys[1]], sorted(keys[2:]))
    assert "with warnings" in work.run("check", "out")


def test_check_reports_a_nan(work, assets):
    work.render(JOB)
    entries = work.entries()
    file = work / "out" / entries[3]["files"]["depth"]
    np.save(file, np.full((12, 12), np.nan, np.float32))
    entries[3]["xxh3"]["depth"] = xxhash.xxh3_64_hexdigest(file.read_bytes())
    work.write("out/manifest.jsonl", "".join(json.dumps(entry) + "\n" for entry in entries))
    verdict = work.json("check", "out", status=1)
    assert (verdict["not_finite"], verdict["damaged"]) == ([entries[3]["key"]], [])
