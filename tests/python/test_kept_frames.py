"""Frames whose sources are gone or broken, and marks that must outlive a lost manifest."""

import fcntl

import pytest
from test_changed_inputs import FOLDER, QUAD, assert_as_fresh, assert_refused, paint, render

FLOORED = FOLDER | {"objects": [*FOLDER["objects"], {"mesh": "floor.obj", "scale": 0.3}]}
KEEP = ("--update", "--allow-build-change")
TARS = "--format=webdataset"


@pytest.fixture(autouse=True)
def assets(work):
    for number, name in enumerate(["assets/a.obj", "assets/b.obj", "floor.obj"]):
        work.write(name, QUAD.format(number))


def test_an_empty_manifest_does_not_hide_a_changed_input(work):
    work.render(FLOORED, TARS)
    work.write("out/manifest.jsonl", "")
    work.write("floor.obj", QUAD.format(-1))
    assert "floor.obj has changed" in work.render(FLOORED, TARS, status=2)
    assert render(work, FLOORED, TARS, "--update")["rendered"] == 4
    assert_as_fresh(work, FLOORED, TARS)


def test_a_kept_frame_is_still_outdated_when_it_is_listed_again(work):
    work.render(FLOORED, TARS)
    (work / "assets/a.obj").rename(work / "away")
    work.write("floor.obj", QUAD.format(-1))
    assert render(work, FLOORED, TARS, *KEEP)["kept_frames"] == 2
    work.write("out/manifest.jsonl", "")
    assert render(work, FLOORED, TARS)["rendered"] == 0
    work.run("check", "out")
    (work / "away").rename(work / "assets/a.obj")
    assert len(work.json("check", "out", status=1)["stale"]) == 2
    work.render(FLOORED, TARS, "--update")
    assert_as_fresh(work, FLOORED, TARS)


def test_a_file_of_another_pattern_is_not_a_move(work):
    job = FOLDER | {"objects": [*FOLDER["objects"], {"mesh": {"choice": "clutter/*"}}]}
    for number in range(20):
        work.write(f"clutter/{number}.obj", QUAD.format(1))
    work.render(job)
    before = work.frames()
    (work / "assets/b.obj").unlink()
    for options in ([], ["--update"]):
        assert render(work, job, *options)["kept_frames"] == 2
    assert work.frames() == before


def test_assets_that_share_a_mesh_are_told_apart_by_their_textures(work):
    def write(folder, color):
        work.write(f"assets/{folder}/m.obj", "mtllib m.mtl\nusemtl m\n" + QUAD.format(3))
        work.write(f"assets/{folder}/m.mtl", "newmtl m\nmap_Kd a.png")
        paint(work, f"assets/{folder}/a.png", color)

    for color in ("red", "blue"):
        write(color, color)
    work.render(FOLDER)
    (work / "assets/red").rename(work / "assets/z")
    (work / "assets/blue/m.obj").unlink()
    write("green", "green")
    message = work.render(FOLDER, status=2)
    assert "red/m.obj has moved to assets/z/m.obj" in message and "blue" not in message


@pytest.mark.parametrize("layout", ["--format=folder", TARS])
@pytest.mark.parametrize("broken", ["assets/b.obj", "maps/red.png"])
def test_frames_kept_for_a_broken_input_settle_until_it_changes(work, layout, broken):
    for name in ("red", "blue"):
        paint(work, f"maps/{name}.png", name)
    job = FOLDER | {"lights": [{"type": "environment", "map": {"each": "maps/*"}}]}
    work.render(job, layout)
    whole = (work / broken).read_bytes()
    work.write(broken, "f 1 2 3")
    assert "--allow-build-change" in work.render(job, layout, "--update", status=2)
    work.render(job, layout, *KEEP, status=3)
    assert render(work, job, layout)["kept_frames"] == 4
    assert "4 frames were kept" in work.run("check", "out")
    work.render(job, layout, "--update", status=3)
    assert len(work.frames()) == 8

    work.write(broken, whole + b"\n")
    assert_refused(work, job, "has changed", layout)
    work.render(job, layout, "--update")
    assert_as_fresh(work, job, layout)


def test_a_refused_update_asks_again_about_what_was_mended(work):
    work.render(FOLDER)
    work.write("assets/a.obj", QUAD.format(5))
    work.write("assets/b.obj", "f 1 2 3")
    work.render(FOLDER, "--update", "--shard=0/2")
    work.render(FOLDER, "--update", "--shard=1/2", status=2)
    work.write("assets/b.obj", QUAD.format(6))
    for shard in ("0/2", "1/2"):
        work.render(FOLDER, "--update", "--shard", shard)
    assert_as_fresh(work, FOLDER)


def test_an_asset_that_is_back_unchanged_is_sound(work):
    work.render(FOLDER)
    (work / "assets/b.obj").rename(work / "away")
    work.render(FOLDER)
    assert "assets/b.obj" in work.run("check", "out")
    (work / "away").rename(work / "assets/b.obj")
    assert work.json("check", "out")["stale"] == []


def test_an_asset_that_is_away_while_a_choice_changes_is_drawn_again(work):
    paint(work, "maps/red.png", "red")
    light = {"type": "environment", "map": {"choice": "maps/*"}}
    job = FOLDER | {"variants": 6, "lights": [light]}
    work.render(job)
    (work / "assets/a.obj").rename(work / "away")
    paint(work, "maps/blue.png", "blue")
    assert_refused(work, job, "a.obj is gone", "--update")
    work.render(job, *KEEP)
    (work / "away").rename(work / "assets/a.obj")
    work.render(job, "--update")
    assert_as_fresh(work, job)


def test_a_manifest_is_not_rewritten_under_a_running_shard(work):
    for shard in ("0/3", "1/3", "2/3"):
        work.render(FOLDER, "--shard", shard)
    doubled = work.write(
        "out/manifest-0-of-3.jsonl", 2 * (work / "out/manifest-0-of-3.jsonl").read_text()
    )
    before = doubled.read_text()
    with (work / "out/manifest-1-of-3.jsonl").open("a") as running:
        fcntl.flock(running, fcntl.LOCK_EX)
        work.render(FOLDER, "--shard=2/3")
    assert before and doubled.read_text() == before
    work.render(FOLDER, "--shard=1/3")
    work.run("check", "out")
