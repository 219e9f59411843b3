"""What running a job again does once its inputs have changed."""

import json
import os
import shutil

import pytest
from PIL import Image

QUAD = "v -1 -1 0\nv 1 -1 0\nv 1 1 {}\nv -1 1 0\nvt 0 0\nvt 1 1\nf 1/1 2/2 3/1 4/2\n"
QUICK = {"image": {"width": 8, "height": 8}, "render": {"samples": 1}, "cameras": [{"orbit": 2}]}
FOLDER = QUICK | {"objects": [{"mesh": {"each": "assets/**"}}]}


def paint(work, name, color):
    Image.new("RGB", (1, 1), color).save(work.write(name, ""))


@pytest.fixture
def assets(work):
    for number, name in enumerate("abc"):
        work.write(f"assets/{name}.obj", f"mtllib {name}.mtl\nusemtl m\n" + QUAD.format(number))
    work.write("assets/a.mtl", "newmtl m\nmap_Kd textures/a.png")
    paint(work, "assets/textures/a.png", "red")


def render(work, job, *options, status=0):
    """Returns the summary."""
    return json.loads(work.render(job, *options, "--json", status=status).splitlines()[0])


def assert_refused(work, job, words, *options):
    before = work.contents("out")
    assert words in work.render(job, *options, status=2)
    assert work.contents("out") == before


def assert_as_fresh(work, job, *options, status=0):
    shutil.rmtree(work / "fresh", ignore_errors=True)
    work.render(job, *options, out="fresh", status=status)
    assert work.frames("out") == work.frames("fresh")
    names = [
        {name for name in work.contents(out) if "manifest" not in name and ".tar" not in name}
        for out in ("out", "fresh")
    ]
    assert names[0] == names[1]
    work.run("check", "out")


CHANGES = {
    "assets/b.obj has changed": lambda work: work.write("assets/b.obj", QUAD.format(0.5)),
    "a.mtl, which assets/a.obj names, is gone": lambda work: (work / "assets/a.mtl").unlink(),
    "a.png, which assets/a.obj names, has changed": lambda work: paint(
        work, "assets/textures/a.png", "blue"
    ),
    "B.MTL, which assets/b.obj names, has appeared": lambda work: work.write(
        "assets/B.MTL", "newmtl m\nKd 0 1 0"
    ),
    "assets/c.obj has moved to assets/sub/d.obj": lambda work: (work / "assets/c.obj").rename(
        work.write("assets/sub/d.obj", "")
    ),
}


@pytest.mark.parametrize("layout", ["folder", "webdataset", "colmap"])
@pytest.mark.parametrize("words", CHANGES)
def test_a_changed_or_moved_asset_is_refused_until_an_update(work, assets, words, layout):
    job, options = FOLDER | {"split": {"train": 0.5, "test": 0.5}}, ("--format", layout)
    work.render(job, *options)
    CHANGES[words](work)
    verdict = work.json("check", "out", status=1)
    assert len(verdict["stale"]) == 2 and words in verdict["problems"][0]
    assert_refused(work, job, words, *options)
    assert render(work, job, *options, "--update")["rendered"] == 2
    assert_as_fresh(work, job, *options)


def test_a_file_moved_over_another_is_a_move_too(work, assets):
    work.render(FOLDER)
    (work / "assets/c.obj").rename(work / "assets/b.obj")
    assert_refused(work, FOLDER, "c.obj has moved to assets/b.obj")
    work.render(FOLDER, "--update")
    assert_as_fresh(work, FOLDER)


def test_a_copy_of_the_folder_is_unchanged_and_another_folder_is_another_job(work, assets):
    command = ("-o", "out", "--size=8", "--views=1")
    work.run("render", "assets", *command)
    shutil.copytree(work / "assets", work / "copy", copy_function=shutil.copyfile)
    assert work.json("render", "copy", *command)["rendered"] == 0
    work.write_assets("others/z.obj")
    assert "different job" in work.run("render", "others", *command, status=2)


def test_an_asset_with_its_size_and_time_is_not_read_again(work, assets):
    work.render(FOLDER)
    file = work / "assets/b.obj"
    stamp = file.stat()
    file.write_bytes(b"?" * stamp.st_size)
    os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert render(work, FOLDER)["rendered"] == 0
    file.touch()
    assert_refused(work, FOLDER, "b.obj has changed")


def test_a_name_that_is_not_utf8_is_known_again(work):
    work.write(os.fsdecode(b"assets/caf\xe9.obj"), QUAD.format(0))
    for rendered in (2, 0):
        summary = render(work, FOLDER, "--format=coco")
        assert (summary["rendered"], summary["gone_assets"]) == (rendered, 0)
    work.run("check", "out")


@pytest.mark.parametrize("layout", ["coco", "colmap"])
def test_a_gone_asset_keeps_its_frames_until_they_go_too(work, assets, layout):
    work.render(FOLDER, "--format", layout)
    (work / "assets/a.obj").unlink()
    for options in ([], ["--update"]):
        summary = render(work, FOLDER, "--format", layout, *options)
        assert (summary["gone_assets"], summary["kept_frames"]) == (1, 2)
    assert work.json("check", "out")["frames"] == 6

    for entry in work.entries()[:2]:
        for file in entry["files"].values():
            (work / "out" / file).unlink()
    work.write("assets/d.obj", QUAD.format(3))
    assert render(work, FOLDER, "--format", layout)["gone_assets"] == 0
    assert work.json("check", "out")["frames"] == 6
    assert not list((work / "out").glob("a-*"))
    assert layout != "coco" or "images/a-" not in (work / "out/annotations.json").read_text()


def test_a_changed_map_costs_only_the_frames_that_used_it(work, assets):
    for name in ("red", "blue"):
        paint(work, f"maps/{name}.png", name)
    job = FOLDER | {"lights": [{"type": "environment", "map": {"each": "maps/*"}}]}
    work.render(job)
    paint(work, "maps/red.png", "pink")
    assert_refused(work, job, "maps/red.png has changed")
    assert render(work, job, "--update")["rendered"] == 6
    assert_as_fresh(work, job)


def test_a_file_inside_a_swept_value_is_an_input(work):
    for name in ("red", "blue"):
        paint(work, f"{name}.png", name)
    material = {"each": [{"albedo": "red.png"}, {"albedo": "blue.png"}]}
    job = QUICK | {"objects": [{"shape": "cube", "material": material}]}
    work.render(job)
    paint(work, "blue.png", "green")
    assert_refused(work, job, "blue.png has changed")
    assert render(work, job, "--update")["rendered"] == 2


def test_a_changed_value_file_replaces_every_frame(work, assets):
    light = {"type": "directional", "from": {"each": {"file": "lights.txt"}}}
    job = FOLDER | {"lights": [light]}
    work.write("lights.txt", "0 0 1\n1 0 1\n0 1 1\n")
    work.render(job, "--format=diligent")
    work.write("lights.txt", "-1 0 1\n0 0 1\n")
    assert_refused(work, job, "lights.txt has changed", "--format=diligent")
    work.render(job, "--format=diligent", "--update")
    assert_as_fresh(work, job, "--format=diligent")


@pytest.mark.parametrize("name", ["t.json", {"each": "*t.json"}])
def test_a_changed_camera_file_replaces_every_frame(work, name):
    def write_cameras(*distances):
        poses = [[[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, z]] for z in distances]
        frames = [{"transform_matrix": pose} for pose in poses]
        work.write("t.json", {"camera_angle_x": 0.7, "frames": frames})

    job = QUICK | {"objects": [{"shape": "cube"}], "cameras": [{"transforms": name}]}
    write_cameras(4, 5, 6)
    work.render(job)
    write_cameras(7, 8)
    assert_refused(work, job, "t.json has changed")
    work.render(job, "--update")
    assert_as_fresh(work, job)


@pytest.mark.parametrize("kind", ["texture", "mesh", "map"])
def test_a_bad_file_in_a_choice_costs_no_scene(work, kind):
    def write_choice(number):
        if kind == "mesh":
            work.write(f"c/{number}.obj", QUAD.format(number / 9))
        else:
            paint(work, f"c/{number}.png", (30 * number, 99, 0))

    for number in range(4):
        write_choice(number)
    choice = {"choice": "c/*"}
    job = QUICK | {"variants": 20, "objects": [{"shape": "cube"}]}
    job |= {
        "texture": {"objects": [{"shape": "cube", "material": {"albedo": choice}}]},
        "mesh": {"objects": [{"mesh": choice}, {"mesh": choice, "scale": 0.5}]},
        "map": {"lights": [{"type": "environment", "map": choice}]},
    }[kind]
    (bad,) = (work / "c").glob("2.*")
    bad.write_bytes(bad.read_bytes()[:30])
    for shard in ("1/2", "0/2"):
        work.write("job.json", job)
        assert work.start("render", "job.json", "-o", "out", "--shard", shard).wait() in (0, 3)
    work.render(job, out="whole", status=3)
    frames = work.frames()
    assert len(frames) == 40 and frames == work.frames("whole")
    redrawn = [frame["json"] for frame in frames.values() if "redrawn" in frame["json"]]
    assert redrawn and all(entry["redrawn"] == [f"c/{bad.name}"] for entry in redrawn)
    assert all(f"c/{bad.name}" not in e["parameters"].values() for e in work.entries())

    write_choice(2)
    assert_refused(work, job, f"{bad.name} has changed")
    assert render(work, job, "--update")["rendered"] == len(redrawn)
    assert_as_fresh(work, job)

    before = work.frames()
    write_choice(7)
    assert work.json("check", "out", status=1)["stale"]
    assert_refused(work, job, "now matches other files")
    rendered = render(work, job, "--update")["rendered"]
    assert 0 < rendered == sum(before[key] != frame for key, frame in work.frames().items()) < 40
    assert_as_fresh(work, job)


@pytest.mark.parametrize("layout", ["folder", "nerf"])
def test_more_variants_add_frames_and_move_none(work, layout):
    job = QUICK | {"objects": [{"shape": "cube", "rotate": "random"}]}
    job["split"] = {"train": 0.7, "test": 0.3}
    before, made = {}, 0
    for count in (1, 5, 12):
        grown = job | {"variants": count}
        assert render(work, grown, "--format", layout, "--shard=0/2")["rendered"] <= count
        work.render(grown, "--format", layout)
        frames = work.frames()
        assert len(frames) == 2 * count > made and before.items() <= frames.items()
        before, made = frames, len(frames)
        work.run("check", "out")

    # Frames that are lost come back under the keys and in the splits that they had.
    for file in (work / "out").glob("manifest*"):
        file.write_bytes(b"")
    assert set(work.json("check", "out", status=1)["missing"]) == set(before)
    work.render(grown, "--format", layout)
    assert work.frames() == before
    assert_refused(work, job | {"variants": 11}, "can only be raised", "--format", layout)


def set_look(work, look):
    description = json.loads((work / "out/dataset.json").read_text())
    work.write("out/dataset.json", description | {"look": look})


def test_frames_of_two_looks_never_mix_unasked(work, assets):
    work.write("assets/bad.obj", "f 1 2 3")
    work.render(FOLDER, status=3)
    set_look(work, 0)
    work.run("check", "out")
    assert render(work, FOLDER, status=3)["rendered"] == 0
    work.write("assets/bad.obj", QUAD.format(7))
    assert "--allow-build-change" in work.render(FOLDER, status=2) and len(work.entries()) == 6
    work.write("assets/d.obj", QUAD.format(3))
    assert_refused(work, FOLDER, "look 0")

    assert render(work, FOLDER, "--allow-build-change")["rendered"] == 4
    assert "4 frames have another look" in work.run("check", "out")
    assert render(work, FOLDER, "--update")["rendered"] == 6
    assert "another look" not in work.run("check", "out")
    assert render(work, FOLDER, "--update")["rendered"] == 0


def test_the_default_command_knows_its_datasets_of_look_1(work, assets):
    command = ("render", "assets", "-o", "out", "--size=4", "--views=1")
    work.run(*command)
    description = json.loads((work / "out/dataset.json").read_text())
    del description["job"]["render"]["estimator"]
    work.write("out/dataset.json", description | {"look": 1})
    assert work.json(*command)["rendered"] == 0
    work.write("assets/d.obj", QUAD.format(3))
    assert "look 1" in work.run(*command, status=2)
    assert work.json(*command, "--update")["rendered"] == 4
    assert work.json(*command)["rendered"] == 0


def test_an_update_drops_no_frame_that_it_cannot_replace(work, assets):
    paint(work, "sky.png", "white")
    job = FOLDER | {"lights": [{"type": "environment", "map": "sky.png"}]}
    work.render(job)
    before, source = work.frames(), (work / "assets/b.obj").read_text()
    work.write("assets/b.obj", "f 1 2 3")
    assert "b.obj:1" in work.render(job, "--update", status=2)
    assert work.frames() == before

    (work / "assets/b.obj").unlink()
    paint(work, "sky.png", "yellow")
    assert_refused(work, job, "assets/b.obj is gone", "--update")
    work.render(job, "--update", "--allow-build-change")
    changed = {key[0] for key, frame in work.frames().items() if frame["rgb"] != before[key]["rgb"]}
    assert changed == {"a", "c"} and len(work.frames()) == 6
    assert "2 frames were kept" in work.run("check", "out")
    work.render(job)

    work.write("assets/b.obj", source)
    assert_refused(work, job, "can now be made again")
    work.render(job, "--update")
    assert_as_fresh(work, job)


def test_an_update_by_shards_takes_effect_when_it_is_whole(work, assets):
    work.render(FOLDER, "--format=webdataset")
    before = work.frames()
    for name in "abc":
        work.write(f"assets/{name}.obj", QUAD.format(ord(name) / 200))
    update = ("--format=webdataset", "--update")
    assert "once its other 2 frames" in work.render(FOLDER, *update, "--shard=0/2")
    assert work.frames() == before
    # What the first shard made of this one is stale in its turn.
    work.write("assets/a.obj", QUAD.format(-1))
    work.render(FOLDER, *update, "--shard=1/2")
    assert work.frames() == before
    assert render(work, FOLDER, *update, "--shard=0/2")["rendered"] == 2
    assert_as_fresh(work, FOLDER, "--format=webdataset")
