"""Loads our exports with nerfstudio's own dataparsers, at their defaults.

Exits with 1 unless each gives the split that was written, the cameras that were rendered, and
points on the object. It needs nerfstudio to be installed.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from nerfstudio.data.dataparsers.blender_dataparser import BlenderDataParserConfig
from nerfstudio.data.dataparsers.colmap_dataparser import ColmapDataParserConfig
from nerfstudio.data.dataparsers.nerfstudio_dataparser import NerfstudioDataParserConfig

PARSERS: dict[str, Callable[[Path], Any]] = {
    "nerf": lambda data: BlenderDataParserConfig(data=data),
    # Splatfacto turns the points on.
    "nerfstudio": lambda data: NerfstudioDataParserConfig(data=data, load_3D_points=True),
    "colmap": lambda data: ColmapDataParserConfig(data=data),
}
SPLITS = ["{train: 0.8, val: 0.1, test: 0.1}", "{train: 0.9, test: 0.1}", "{train: 0.7, val: 0.3}"]
RADIUS = 0.5


def in_our_world(loaded: Any, points: Any) -> Any:
    transform = loaded.dataparser_transform.numpy()
    return (points / loaded.dataparser_scale - transform[:, 3]) @ transform[:, :3]


def check(program: Path, out: Path, layout: str, shares: str) -> None:
    job = out.with_suffix(".yaml")
    job.write_text(f"objects: [{{shape: sphere, scale: {RADIUS}}}]\nsplit: {shares}")
    options = ["-o", str(out), "--format", layout, "--size=32", "--views=20"]
    subprocess.run([program, "render", job, *options], check=True, capture_output=True)
    entries = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]
    by_file = {out / entry["files"]["rgb"]: entry for entry in entries}

    for split in ("train", "val", "test"):
        loaded = PARSERS[layout](out).setup().get_dataparser_outputs(split)
        written = {file for file, entry in by_file.items() if entry["split"] == split}
        held_out = {file for file, entry in by_file.items() if entry["split"] != "train"}
        np.testing.assert_equal(sorted(loaded.image_filenames), sorted(written or held_out))
        poses = np.array([by_file[f]["camera"]["camera_to_world"] for f in loaded.image_filenames])
        positions = in_our_world(loaded, loaded.cameras.camera_to_worlds[:, :, 3].numpy())
        np.testing.assert_allclose(positions, poses[:, :3, 3], atol=1e-4)
        np.testing.assert_allclose(loaded.cameras.fx, entries[0]["camera"]["K"][0][0], rtol=1e-5)
        if layout != "nerf":
            points = in_our_world(loaded, loaded.metadata["points3D_xyz"].numpy())
            np.testing.assert_allclose(np.linalg.norm(points, axis=1), RADIUS, rtol=0.01)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    program = parser.parse_args().build / "shadekiln"
    with tempfile.TemporaryDirectory() as scratch:
        for layout in PARSERS:
            for number, shares in enumerate(SPLITS):
                check(program, Path(scratch) / f"{layout}-{number}", layout, shares)
                print(f"ok   {layout} with {shares}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
