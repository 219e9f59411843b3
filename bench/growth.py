"""Shows that cost grows in step with the input, and that a finished job resumes quickly.

Each case runs on the CPU at one size and at ten times that size. Exits with 1 if the larger takes
more than 13 times the CPU time or the memory, or if resuming 100,000 assets takes 10 s or more.
"""

import argparse
import base64
import json
import os
import shutil
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

MOST_GROWTH = 13
MOST_RESUMING_SECONDS = 10
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"
TINY = ["--device=cpu", "--size=8", "--set=render.samples=1", "--set=render.bounces=0"]
ONE_VIEW = [*TINY, "--views=1"]
POSE = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 4], [0, 0, 0, 1]]

Command = list[str]


def write_json(name: str, value: object) -> str:
    Path(name).write_text(json.dumps(value))
    return name


def write_assets(count: int, header: str = "") -> list[str]:
    Path("assets").mkdir()
    names = [f"assets/{number}.obj" for number in range(count)]
    for number, name in enumerate(names):
        Path(name).write_text(f"# {number}\n{header.format(number)}{TRIANGLE}")
    return names


def write_gltf(triangles: int, **parts: Any) -> str:
    """Accessor 0 holds a strip's vertices, and accessor N the indices of its Nth triangle."""
    vertices = b"".join(struct.pack("<3f", i // 2, i % 2, 0) for i in range(triangles + 2))
    indices = b"".join(struct.pack("<3I", i, i + 1, i + 2) for i in range(triangles))
    data = base64.b64encode(vertices + indices).decode()
    accessors: list[dict[str, Any]] = [
        {"bufferView": 0, "componentType": 5126, "count": triangles + 2, "type": "VEC3"}
    ]
    accessors += [
        {"bufferView": 1, "byteOffset": 12 * i, "componentType": 5125, "count": 3, "type": "SCALAR"}
        for i in range(triangles)
    ]
    views = [(0, len(vertices)), (len(vertices), len(indices))]
    asset = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": f"data:;base64,{data}", "byteLength": sum(views[1])}],
        "bufferViews": [{"buffer": 0, "byteOffset": a, "byteLength": b} for a, b in views],
        "accessors": accessors,
        "nodes": [{"mesh": 0}],
    }
    return write_json("asset.gltf", asset | parts)


def primitives_of(count: int, has_materials: bool = False) -> list[dict[str, Any]]:
    each = [
        {
            "attributes": {"POSITION": 0},
            "indices": 1 + i,
            **({"material": i} if has_materials else {}),
        }
        for i in range(count)
    ]
    return [{"primitives": each}]


def render(job: dict[str, Any], *options: str) -> Command:
    return ["render", write_json("job.json", job), "-o", "out", *options]


def assets(count: int) -> list[Command]:
    """A flat folder of OBJ files whose material libraries are missing"""
    write_assets(count, "mtllib {}.mtl\n")
    return [["render", "assets", "-o", "out", "--format=coco", *ONE_VIEW], ["check", "out"]]


def moved_assets(count: int) -> list[Command]:
    """An update after every asset has moved"""
    write_assets(count)
    command = ["render", "assets", "-o", "out", "--format=webdataset", *ONE_VIEW]
    return [command, ["mv", "assets", "moved"], [*command, "--update"]]


def moved_twins(count: int) -> list[Command]:
    """An update after every asset has moved, where they differ only in their materials"""
    for number in range(count):
        Path(f"assets/{number}").mkdir(parents=True)
        Path(f"assets/{number}/m.obj").write_text(f"mtllib m.mtl\nusemtl m\n{TRIANGLE}")
        Path(f"assets/{number}/m.mtl").write_text(f"newmtl m\nKd 1 0.{number}1 0\n")
    command = ["render", "assets", "-o", "out", "--format=webdataset", *ONE_VIEW]
    return [command, ["mv", "assets", "moved"], [*command, "--update"]]


def meshes(count: int) -> list[Command]:
    """One scene of distinct files"""
    objects = [
        {"mesh": name, "scale": 0.01, "translate": [i % 150 / 75 - 1, i // 150 / 75 - 1, 0]}
        for i, name in enumerate(write_assets(count))
    ]
    return [render({"objects": objects}, "--format=coco", *ONE_VIEW)]


def choices(count: int) -> list[Command]:
    """One scene whose objects each choose among as many files, of which a tenth are bad"""
    for name in write_assets(count)[::10]:
        Path(name).write_text("f 1 2 3")
    return [render({"objects": [{"mesh": {"choice": "assets/*"}}] * count}, *ONE_VIEW)]


def nodes(count: int) -> list[Command]:
    """glTF nodes"""
    placed = [{"mesh": 0, "translation": [i % 500, i // 500, 0]} for i in range(count)]
    return [["inspect", write_gltf(1, meshes=primitives_of(1), nodes=placed)]]


def primitives(count: int) -> list[Command]:
    """glTF primitives that share one accessor of positions"""
    return [["inspect", write_gltf(count, meshes=primitives_of(count))]]


def materials(count: int) -> list[Command]:
    """Emissive glTF materials"""
    emissive = [{"emissiveFactor": [1, i / count, 0]} for i in range(count)]
    asset = write_gltf(count, meshes=primitives_of(count, True), materials=emissive)
    return [render({"objects": [{"mesh": asset, "normalize": True}], "lights": []}, *ONE_VIEW)]


def obj_materials(count: int) -> list[Command]:
    """OBJ materials, each with its own mtllib line"""
    Path("a.mtl").write_text("".join(f"newmtl m{i}\nKd 1 0 0\n" for i in range(count)))
    faces = "".join(f"mtllib a.mtl\nusemtl m{i}\nf 1 2 3\n" for i in range(count))
    Path("a.obj").write_text(TRIANGLE + faces)
    return [["render", "a.obj", "-o", "out", *ONE_VIEW]]


def collada(count: int) -> list[Command]:
    """Collada nodes, each with a mesh and a material of its own"""
    library = {
        "effects": '<effect id="e{0}"><profile_COMMON><technique sid="t"><lambert><diffuse><color>'
        "1 0.{0} 0 1</color></diffuse></lambert></technique></profile_COMMON></effect>",
        "materials": '<material id="m{0}"><instance_effect url="#e{0}"/></material>',
        "geometries": '<geometry id="g{0}"><mesh><source id="p{0}"><float_array id="a{0}" '
        'count="9">0 0 {0} 1 0 0 0 1 0</float_array><technique_common><accessor source="#a{0}" '
        'count="3" stride="3"><param name="X"/><param name="Y"/><param name="Z"/></accessor>'
        '</technique_common></source><vertices id="v{0}"><input semantic="POSITION" '
        'source="#p{0}"/></vertices><triangles count="1" material="s"><input semantic="VERTEX" '
        'source="#v{0}" offset="0"/><p>0 1 2</p></triangles></mesh></geometry>',
        "visual_scenes": '<node id="n{0}"><instance_geometry url="#g{0}"><bind_material>'
        '<technique_common><instance_material symbol="s" target="#m{0}"/></technique_common>'
        "</bind_material></instance_geometry></node>",
    }
    parts = {name: "".join(map(text.format, range(count))) for name, text in library.items()}
    parts["visual_scenes"] = f'<visual_scene id="all">{parts["visual_scenes"]}</visual_scene>'
    body = "".join(f"<library_{name}>{text}</library_{name}>" for name, text in parts.items())
    scene = '<scene><instance_visual_scene url="#all"/></scene>'
    Path("a.dae").write_text(f'<COLLADA version="1.4.1">{body}{scene}</COLLADA>')
    return [["inspect", "a.dae"]]


def camera_job(cameras: list[dict[str, Any]]) -> list[Command]:
    cube = {"shape": "cube", "material": {"albedo": {"uniform": [0, 1], "per": "frame"}}}
    return [render({"objects": [cube], "cameras": cameras}, "--format=none", *TINY)]


def file_cameras(count: int) -> list[Command]:
    """Cameras in a transforms.json, with a draw for each frame"""
    file = {"camera_angle_x": 0.7, "frames": [{"transform_matrix": POSE}] * count}
    return camera_job([{"transforms": write_json("t.json", file)}])


def listed_cameras(count: int) -> list[Command]:
    """Cameras listed in the job, with a draw for each frame"""
    return camera_job([{"azimuth": i} for i in range(count)])


def draws(count: int) -> list[Command]:
    """Drawn lights, rendered and then checked"""
    light = {
        "type": "point",
        "count": count,
        "intensity": 0.001,
        "position": {"uniform": [2, [4] * 3]},
    }
    job = {"objects": [{"shape": "cube"}], "lights": [light]}
    return [render(job, "--format=nerf", "--set=render.shadows=false", *ONE_VIEW), ["check", "out"]]


def sweeps(count: int) -> list[Command]:
    """Objects that are each swept along one axis"""
    cube = {"shape": "cube", "scale": {"each": [0.01, 0.02], "axis": "size"}}
    return [render({"objects": [cube] * count}, *ONE_VIEW)]


CASES: dict[Callable[[int], list[Command]], int] = {
    assets: 2000,
    moved_assets: 2000,
    moved_twins: 1000,
    meshes: 2000,
    choices: 2000,
    nodes: 30_000,
    primitives: 10_000,
    materials: 3000,
    obj_materials: 10_000,
    collada: 2000,
    file_cameras: 2000,
    listed_cameras: 2000,
    draws: 6000,
    sweeps: 3000,
}


def run(program: Path, command: Command) -> tuple[float, float]:
    """Returns its CPU seconds and its peak MiB, with those of its loaders."""
    if command[0] == "mv":
        os.renames(command[1], command[2])
        os.renames(command[2], f"{command[1]}/{command[2]}")
        return 0, 0
    # A child's peak starts at this process's, so a small program goes between.
    timed = ["time", "--quiet", "--format=%U %S %M", "--output=usage", str(program), *command]
    result = subprocess.run(timed, capture_output=True, text=True)
    if result.returncode not in (0, 3):
        sys.exit(f"{' '.join(command)} failed: {result.stderr[-2000:]}{result.stdout[-2000:]}")
    user, system, kib = map(float, Path("usage").read_text().split())
    return user + system, kib / 1024


def enter_empty(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    os.chdir(folder)


def measure(program: Path, case: Callable[[int], list[Command]], scratch: Path) -> bool:
    costs = []
    for count in (CASES[case], 10 * CASES[case]):
        tries = []
        for _ in range(3):
            enter_empty(scratch)
            times, peaks = zip(*(run(program, command) for command in case(count)), strict=True)
            tries.append((sum(times), max(peaks)))
        costs.append(min(tries))
    (seconds, mib), (more_seconds, more_mib) = costs
    growth = (more_seconds / seconds, more_mib / mib)
    is_linear = max(growth) <= MOST_GROWTH
    print(
        f"{'ok  ' if is_linear else 'MISS'} {case.__doc__}: {CASES[case]:,} take {seconds:.2f} s "
        f"and {mib:.0f} MiB; ten times as many, {growth[0]:.1f} and {growth[1]:.1f} times that",
        flush=True,
    )
    return is_linear


def resume(program: Path, scratch: Path, layout: str, views: int) -> bool:
    enter_empty(scratch)
    write_assets(100_000, "mtllib all.mtl\n")
    Path("assets/all.mtl").write_text("newmtl m\n")
    command = ["render", "assets", "-o", "out", f"--format={layout}", f"--views={views}", *TINY]
    run(program, command)
    start = time.perf_counter()
    _, mib = run(program, command)
    seconds = time.perf_counter() - start
    is_quick = seconds < MOST_RESUMING_SECONDS
    print(
        f"{'ok  ' if is_quick else 'MISS'} Resuming 100,000 assets with {views} views as {layout}: "
        f"{seconds:.1f} s and {mib:.0f} MiB",
        flush=True,
    )
    return is_quick


def main() -> int:
    names = [*(case.__name__ for case in CASES), "resume"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    parser.add_argument("--format", default="folder", help="of the job that is resumed")
    parser.add_argument("--views", type=int, default=24, help="of each of its assets")
    given = parser.parse_args()
    program = (given.build / "shadekiln").resolve()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder) / "case"
        met = [measure(program, case, scratch) for case in CASES if case.__name__ in given.only]
        if "resume" in given.only:
            met.append(resume(program, scratch, given.format, given.views))
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
