"""Jobs that are stopped, shared out and checked."""

import json
import random
import resource
import shutil
import signal
import tarfile
import time

import pytest

LAYOUTS = ("folder", "webdataset")


@pytest.fixture
def command(work):
    """3,200 small frames of eight assets."""
    work.write_assets(*(f"assets/{name}.obj" for name in "abcdefgh"))
    job = {"variants": 2, "image": {"width": 24, "height": 24}, "render": {"samples": 2}}
    job["objects"] = [{"mesh": {"each": "assets/*.obj"}, "normalize": True, "rotate": "random"}]
    job |= {"cameras": [{"sphere": 200}], "outputs": {"rgb": "png", "depth": "png16"}}
    work.write("job.json", job)
    return lambda layout, out: ["render", "job.json", "-o", out, "--format", layout, "--batch=16"]


def frames_of(work, out):
    """By their names, whichever shard wrote them."""
    frames = {name: data for name, data in work.contents(out).items() if name.endswith(".png")}
    for file in (work / out).glob("*.tar"):
        with tarfile.open(file) as tar:
            for member in tar:
                assert member.name not in frames
                frames[member.name] = tar.extractfile(member).read()
    return frames


def listed_bytes(work):
    return sum(file.stat().st_size for file in (work / "out").glob("manifest*"))


def wait_for_frames(work, process, beyond=0):
    while listed_bytes(work) <= beyond and process.poll() is None:
        time.sleep(0.001)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_twenty_kills_end_with_the_same_bytes(work, command, layout):
    work.run(*command(layout, "unbroken"))
    moments, kills = random.Random(1), 0
    for attempt in range(20):
        before, process = listed_bytes(work), work.start(*command(layout, "out"))
        # Some come while it is starting, and the rest while it is writing.
        if attempt % 4 > 0:
            wait_for_frames(work, process, before)
        time.sleep(moments.uniform(0, 0.01 if attempt % 4 > 0 else 0.06))
        process.kill()
        process.communicate()
        kills += process.returncode == -signal.SIGKILL
    assert kills == 20
    assert work.json(*command(layout, "out"))["rendered"] < 3200
    assert work.contents("out") == work.contents("unbroken")


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_full_disk_ends_with_the_same_bytes(work, command, layout):
    work.run(*command(layout, "unbroken"))
    for limit, status in ((100, 2), (5000, 1), (300_001, 1)):
        output = work.run(
            *command(layout, "out"),
            status=status,
            preexec_fn=lambda size=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size)),
        )
        assert "cannot write" in output
    work.run(*command(layout, "out"))
    assert work.contents("out") == work.contents("unbroken")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(work, command, number):
    process = work.start(*command("webdataset", "out"))
    wait_for_frames(work, process)
    process.send_signal(number)
    assert "stopped" in process.communicate()[1]
    assert process.returncode == 1
    listed = len(work.entries())
    assert work.json("check", "out", status=1)["problems"] == [
        f"{3200 - listed} of the job's 3200 frames are missing"
    ]
    assert work.json(*command("webdataset", "out"))["rendered"] == 3200 - listed


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shards", [7, 11])
def test_shards_at_once_give_the_frames_of_one(work, command, layout, shards):
    work.run(*command(layout, "whole")[:-1], "--batch=77")
    running = [
        work.start(*command(layout, "out"), f"--shard={i}/{shards}", "--json")
        for i in range(shards)
    ]
    assert sum(json.loads(process.communicate()[0])["frames"] for process in running) == 3200
    assert frames_of(work, "out") == frames_of(work, "whole")
    assert work.json("check", "out")["frames"] == 3200
    assert work.json(*command(layout, "out"))["rendered"] == 0


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_running_shard_keeps_out_its_rivals_and_a_dead_one_does_not(work, command, layout):
    first = work.start(*command(layout, "out"), "--shard=0/2")
    wait_for_frames(work, first)
    first.send_signal(signal.SIGSTOP)
    for shard in ("0/2", "2/3", "0/1"):
        assert "another process" in work.run(*command(layout, "out"), "--shard", shard, status=2)
    first.kill()
    first.communicate()
    work.run(*command(layout, "out"))
    assert work.json("check", "out")["frames"] == 3200


SMALL = {
    "image": {"width": 8, "height": 8},
    "objects": [{"shape": "cube"}],
    "lights": [{"type": "directional", "from": {"each": {"hemisphere": 2}}}],
    "cameras": [{"sphere": 3}],
}


@pytest.mark.parametrize("layout", [*LAYOUTS, "nerf", "nerfstudio", "colmap", "diligent", "coco"])
def test_check_finds_any_missing_cut_or_altered_file(work, layout):
    work.render(SMALL, "--format", layout, "--shard=1/2")
    assert "3 of the job's 6 frames are missing" in work.run("check", "out", status=1)
    work.render(SMALL, "--format", layout, "--shard=0/2")
    sound = work.contents("out")
    by_kind = {name.rstrip("0123456789.pngy")[-6:]: name for name in sound}
    for name in set(by_kind.values()) - {"dataset.json", ".lock"}:
        data, file = sound[name], work / "out" / name
        middle = 520 if name.endswith(".tar") else len(data) // 2
        changes = [data[: len(data) // 2]]
        if not name.startswith("manifest"):
            changes.append(data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :])
        for changed in changes:
            file.write_bytes(changed)
            work.run("check", "out", status=1)
        file.unlink()
        work.run("check", "out", status=1)
        file.write_bytes(data)
    assert "complete and sound" in work.run("check", "out")

    for name in sound:
        if name.endswith((".png", ".tar", ".txt")):
            (work / "out" / name).unlink()
    work.render(SMALL, "--format", layout)
    work.run("check", "out")


def test_a_dataset_of_the_first_release_opens_and_resumes(work):
    shutil.copytree("tests/data/dataset_version_1", work / "out")
    before = work.contents("out")
    assert work.json("check", "out")["frames"] == 2
    assert work.json("render", "out/job.yaml", "-o", "out", "--device=cpu")["rendered"] == 0
    assert work.json("check", "out")["expected_frames"] == 2
    assert all(
        work.contents("out")[name] == before[name] for name in before if name != "dataset.json"
    )
    work.run("render", "out/job.yaml", "-o", "fresh")
    assert work.json("diff", "out", "fresh")["max_error"] < 0.005
