"""Jobs that are stopped, shared out and checked."""

import json
import os
import random
import resource
import signal
import subprocess
import time

import pytest
from conftest import TRIANGLE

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
    assert work.frames("out") == work.frames("whole")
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


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("shards", [2, 11])
def test_a_folder_that_grows_while_shards_run_gives_no_frame_twice(work, command, layout, shards):
    first = work.start(*command(layout, "out"), f"--shard=0/{shards}")
    wait_for_frames(work, first)
    first.send_signal(signal.SIGSTOP)
    work.write("assets/0.obj", TRIANGLE.format(99))
    for shard in range(1, shards):
        work.run(*command(layout, "out"), f"--shard={shard}/{shards}")
    first.send_signal(signal.SIGCONT)
    first.communicate()
    verdict = json.loads(work.start("check", "out", "--json").communicate()[0])
    assert verdict["doubled"] == [] and all(key.startswith("0-") for key in verdict["missing"])
    work.run(*command(layout, "out"), f"--shard=0/{shards}")
    assert work.json("check", "out")["frames"] == len(work.entries()) == 3600


def test_sigterm_that_comes_twice_at_once_still_stops_it_cleanly(work, command):
    process = work.start(*command("webdataset", "out")[:-1], "--set=render.samples=64")
    while not (work / "out/manifest.jsonl").exists():
        time.sleep(0.001)
    for _ in range(20):
        process.terminate()
    assert "stopped" in process.communicate()[1]
    assert process.returncode == 1


def test_a_file_system_without_locks_is_an_error(work, command):
    work.write("no_locks.c", "#include <errno.h>\nint flock() { errno = ENOLCK; return -1; }")
    subprocess.check_call(["cc", "-shared", "-fPIC", "no_locks.c", "-o", "a.so"], cwd=work.folder)
    environment = os.environ | {"LD_PRELOAD": str(work / "a.so")}
    output = work.run(*command("folder", "out"), status=2, env=environment)
    assert "cannot lock out: No locks available" in output and not work.entries()
