"""Nothing in a folder of assets is left out without a word."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import shadekiln
from conftest import PROGRAM
from PIL import Image

QUICK = ("-o", "out", "--size=8", "--views=1", "--set=render.samples=1")


def rendered(work):
    return [entry["parameters"]["objects.0.mesh"] for entry in work.entries()]


def reasons(work):
    return {Path(line["asset"]).name: line["reason"] for line in work.lines("out/skipped*")}


def test_an_asset_in_another_format_is_listed(work):
    work.write_assets("assets/a.obj", "assets/b.usdz", "assets/deep/c.BLEND", "assets/notes.txt")
    work.run("render", "assets", *QUICK, "--shard=1/2")
    assert work.json("render", "assets", *QUICK, "--shard=0/2", status=3)["skipped_assets"] == 2
    assert set(reasons(work)) == {"b.usdz", "c.BLEND"}
    assert work.json("check", "out")["skipped_assets"] == 2
    with pytest.warns(UserWarning, match="is in a format that is not read"):
        list(shadekiln.render(work / "assets", overrides={"image.width": 1, "image.height": 1}))
    for name in ("assets/deep", "assets/b.usdz"):
        assert "format that is not read" in work.run("render", name, *QUICK, status=2)


def link_in_assets(work, links):
    for name, target in links.items():
        (work / "assets" / name).symlink_to(target)


def test_linked_folders_are_followed_once_and_may_hold_textures(work):
    work.write_assets("assets/real/a.obj", "store/b.obj")
    work.write("assets/c.obj", "mtllib maps/m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    work.write("library/m.mtl", "newmtl m\nKd 1 0 0")
    links = {"alias": "real", "more": "../store", "same": "../store", "maps": "../library"}
    link_in_assets(work, links)
    assert "warning" not in work.run("render", "assets", *QUICK)
    assert rendered(work) == ["c.obj", "more/b.obj", "real/a.obj"]


def test_a_loop_or_a_broken_link_is_listed_and_stops_nothing(work):
    work.write_assets("assets/deep/a.obj", "private/b.obj")
    work.write("assets/c.obj", "mtllib up/private/m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    work.write("private/m.mtl", "newmtl m")
    links = {"loop.txt": "loop.txt", "deep/back": "..", "up": "..", "unmounted": "/nowhere"}
    link_in_assets(work, links)
    work.run("render", "assets", *QUICK, status=3)
    assert rendered(work) == ["deep/a.obj"]
    assert set(reasons(work)) == {"loop.txt", "back", "up", "unmounted", "c.obj"}
    assert "outside" in reasons(work)["c.obj"]


def test_an_unreadable_folder_is_listed_and_stops_nothing(work):
    work.write_assets("assets/a.obj", "assets/lost+found/b.obj")
    (work / "assets/lost+found").chmod(0)
    # Root reads any folder unless it gives that up.
    humble = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] * (os.getuid() == 0)
    result = subprocess.run([*humble, PROGRAM, "render", "assets", *QUICK], cwd=work.folder)
    (work / "assets/lost+found").chmod(0o700)
    assert result.returncode == 3 and rendered(work) == ["a.obj"]
    assert "Permission denied" in reasons(work)["lost+found"]


def test_an_asset_that_is_a_link_out_of_the_folder_is_not_read_unasked(work):
    work.write_assets("assets/a.obj", "outside/m.obj")
    work.write("outside/note.txt", "v SECRET 1 2")
    for name, target in {"m": "../outside/m.obj", "n": "../outside/note.txt", "b": "a.obj"}.items():
        (work / f"assets/{name}.obj").symlink_to(target)
    assert "SECRET" not in work.run("render", "assets", *QUICK, status=3)
    assert rendered(work) == ["a.obj", "b.obj"]
    assert all("--allow-outside-files" in reason for reason in reasons(work).values())
    work.run("render", "assets", *QUICK, "--allow-outside-files", status=3)
    assert "m.obj" in rendered(work)
    shutil.rmtree(work / "out")
    work.run("render", "assets/m.obj", *QUICK)


@pytest.mark.parametrize(
    ("out", "layout"), [("out", "folder"), (".", "folder"), (".", "nerfstudio")]
)
def test_a_pattern_never_matches_the_jobs_own_frames(work, out, layout):
    Image.new("RGB", (1, 1), "red").save(work / "wood.png")
    work.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n")
    objects = [{"mesh": {"each": "**"}, "material": {"albedo": {"each": "**/*.png"}}}]
    job = {"image": {"width": 8, "height": 8}, "objects": objects, "cameras": [{"orbit": 4}]}
    for _ in range(3):
        work.render(job, "--format", layout, out=out)
        assert len(work.entries(out)) == 4
    assert work.json("check", out)["problems"] == []


def test_a_bad_swept_texture_costs_only_its_own_frames(work):
    Image.new("RGB", (1, 1), "red").save(work.write("maps/good.png", ""))
    work.write("maps/bad.png", "not an image")
    objects = [{"shape": "cube", "material": {"albedo": {"each": "maps/*"}}}]
    work.render({"objects": objects}, *QUICK[2:], status=3)
    assert len(work.entries()) == 1 and set(reasons(work)) == {"bad.png"}
    work.run("check", "out")


def test_an_assets_lights_count_towards_the_limit(work):
    light = {"extensions": {"KHR_lights_punctual": {"light": 0}}}
    asset = {
        "asset": {"version": "2.0"},
        "extensions": {"KHR_lights_punctual": {"lights": [{"type": "point"}]}},
        "nodes": [{"mesh": 0}, *[light] * 40_000],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 9}],
        "buffers": [{"uri": "data:,%00%00%00%01%00%00%00%01%00", "byteLength": 9}],
    }
    work.write("lamps.gltf", asset)
    job = {"objects": [{"mesh": "lamps.gltf"}] * 2, "lights": [{"type": "asset"}]}
    assert "limit of 65536 lights" in work.render(job, status=2)
