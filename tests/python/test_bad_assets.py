"""No asset stops a job, or reads what it should not."""

import os
import signal
import time
from pathlib import Path

import pytest
from PIL import Image

QUICK = ("--size=8", "--views=2", "--set=render.samples=1")
TEXTURED = "mtllib {}\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n"


def reasons(work):
    return {Path(line["asset"]).name: line["reason"] for line in work.lines("out/skipped*")}


def write_large_mesh(work):
    """It takes about a second, and some hundreds of megabytes."""
    faces = "".join(f"v {i} {i % 7} {i % 5}\nf -1 -2 -3\n" for i in range(1000))
    work.write("assets/large.obj", "v 0 0 1\nv 0 1 0\n" + faces * 1000)
    work.write_assets("assets/a.obj", "assets/z.obj")


def test_each_is_skipped_with_its_reason_and_tried_again(work):
    work.write_assets("assets/good.obj")
    work.write("assets/empty.glb", "")
    work.write("assets/cut.glb", b"glTF\2\0\0\0\xff\0\0\0\xff\0\0\0JSON{")
    work.write("assets/noise.fbx", os.urandom(99))
    work.write("assets/bare.obj", TEXTURED.format("a.mtl"))
    work.write("assets/a.mtl", "newmtl m\nmap_Kd gone.png")
    os.mkfifo(work / "assets/pipe.ply")
    assert work.json("render", "assets", "-o", "out", *QUICK, status=3)["skipped_assets"] == 5
    assert set(reasons(work)) == {"empty.glb", "cut.glb", "noise.fbx", "bare.obj", "pipe.ply"}
    assert "gone.png" in reasons(work)["bare.obj"]
    assert work.json("check", "out")["skipped_assets"] == 5

    Image.new("RGB", (1, 1)).save(work / "assets/gone.png")
    assert work.json("render", "assets", "-o", "out", *QUICK, status=3)["rendered"] == 2
    assert "bare.obj" not in reasons(work)


@pytest.mark.parametrize(
    ("option", "reason"),
    [("--asset-memory=150", "more than 150 MiB"), ("--max-memory=8", "does not fit")],
)
def test_one_that_is_too_large_is_skipped(work, option, reason):
    write_large_mesh(work)
    work.run("render", "assets", "-o", "out", *QUICK, option, status=3)
    assert reason in reasons(work)["large.obj"]
    assert len(work.entries()) == 4


@pytest.mark.parametrize(
    ("number", "reason"), [(signal.SIGSEGV, "crashed"), (signal.SIGSTOP, "more than 3 s")]
)
def test_a_crash_or_a_hang_costs_only_that_asset(work, number, reason):
    write_large_mesh(work)
    process = work.start("render", "assets", "-o", "out", *QUICK, "--asset-seconds=3")

    def busy_loaders():
        for children in Path(f"/proc/{process.pid}/task").glob("*/children"):
            for child in children.read_text().split():
                if int(Path(f"/proc/{child}/statm").read_text().split()[1]) > 25_000:
                    yield int(child)

    while not (loaders := list(busy_loaders())):
        assert process.poll() is None
        time.sleep(0.002)
    os.kill(loaders[0], number)
    process.communicate()
    assert process.returncode == 3
    assert reason in reasons(work)["large.obj"]
    assert len(work.entries()) == 4


def test_files_outside_the_named_folder_are_read_only_if_allowed(work):
    Image.new("RGB", (1, 1)).save(work.write("private/secret.png", ""))
    work.write("private/secret.mtl", "newmtl m\nKd 1")
    work.write("private/secret.bin", bytes(12) + b"\0\0\x80?" + bytes(12) + b"\0\0\x80?" + bytes(4))
    for name, texture in {
        "up": "../../private/secret.png",
        "absolute": work / "private/secret.png",
        "linked": "link.png",
        "sibling": "../shared.png",
    }.items():
        work.write(f"assets/deep/{name}.obj", TEXTURED.format(f"{name}.mtl"))
        work.write(f"assets/deep/{name}.mtl", f"newmtl m\nmap_Kd {texture}")
    (work / "assets/deep/link.png").symlink_to(work / "private/secret.png")
    Image.new("RGB", (1, 1)).save(work / "assets/shared.png")
    work.write("assets/library.obj", TEXTURED.format("../private/secret.mtl"))
    work.write(
        "assets/buffer.gltf",
        {
            "asset": {"version": "2.0"},
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "%2e%2e/private/secret.bin", "byteLength": 36}],
            "extensionsUsed": ["EXT_unheard_of"],
        },
    )

    work.run("render", "assets", "-o", "out", *QUICK, status=3)
    assert len(reasons(work)) == 5
    assert all("--allow-outside-files" in reason for reason in reasons(work).values())
    assert "outside" in work.run("render", "assets/deep/sibling.obj", "-o", "one", *QUICK, status=2)
    work.run("render", "assets", "-o", "out", *QUICK, "--allow-outside-files")
    assert [e["ignored"] for e in work.entries() if "ignored" in e] == [["EXT_unheard_of"]] * 2


def test_an_asset_is_skipped_only_under_the_models_that_it_does_not_suit(work):
    work.write_assets("assets/a.obj")
    material = {"model": {"each": ["texture_diffusion", "lambert"]}}
    work.render(
        {"objects": [{"mesh": {"each": "assets/*"}, "material": material}]}, *QUICK, status=3
    )
    assert "no UVs" in reasons(work)["a.obj"]
    assert len(work.entries()) == 2
