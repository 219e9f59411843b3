"""Times the workload "views" in Shadekiln and in nvdiffrast on one card, and compares their pictures.

Needs PyTorch, Pillow and nvdiffrast installed, and SHADEKILN_TEST_ASSETS set. Exits with 1 if the
pictures disagree.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import nvdiffrast.torch as dr
import torch
from mesh_files import Mesh, read_triangle_obj, read_triangle_ply
from PIL import Image
from torch import Tensor

JOB = Path(__file__).parent.parent / "views.yaml"
SIZES = (128, 512, 1024)
BATCHES = (16, 64, 256, 1024)
MAX_BATCH_PIXELS = 1 << 28
MAX_BATCH_TRIANGLES = 1 << 27


def dot(a: Tensor, b: Tensor) -> Tensor:
    """Written out, so that torch.compile fuses it with its neighbours instead of reducing."""
    return a[..., 0:1] * b[..., 0:1] + a[..., 1:2] * b[..., 1:2] + a[..., 2:3] * b[..., 2:3]


def normalize(v: Tensor) -> Tensor:
    return v * torch.rsqrt(dot(v, v).clamp(min=1e-30))


def shade(
    attributes: Tensor, raster: Tensor, face_normals: Tensor, eyes: Tensor, albedo: Tensor
) -> Tensor:
    """`pbr` as views.yaml sets it, seen from both sides, to 8-bit RGBA. `albedo` has four channels."""
    triangle = raster[..., 3].int() - 1
    view = normalize(eyes[:, None, None, :] - attributes[..., :3])
    behind = dot(face_normals[triangle.clamp(min=0)], view) < 0
    normal = normalize(torch.where(behind, -attributes[..., 3:], attributes[..., 3:]))
    light = torch.full_like(view, 3**-0.5)
    halfway = normalize(light + view)
    mu_l, mu_v = dot(normal, light).clamp(min=0), dot(normal, view)

    alpha2 = 0.4**4
    d = alpha2 / (math.pi * (dot(normal, halfway) ** 2 * (alpha2 - 1) + 1) ** 2)
    masking = mu_v * torch.sqrt(alpha2 + (1 - alpha2) * mu_l**2)
    masking = masking + mu_l * torch.sqrt(alpha2 + (1 - alpha2) * mu_v**2)
    specular = torch.where(mu_v > 0, d * 0.5 / masking.clamp(min=1e-20), 0.0)
    fresnel = 0.04 + 0.96 * (1 - dot(view, halfway).abs()) ** 5
    linear = (3 * mu_l * ((1 - fresnel) * albedo / math.pi + fresnel * specular)).clamp(0, 1)

    srgb = torch.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    srgb = torch.where(torch.arange(4, device=srgb.device) == 3, 1.0, srgb)
    return torch.where(triangle[..., None] >= 0, srgb * 255 + 0.5, 0.0).to(torch.uint8)


class Peer:
    def __init__(self, mesh: Mesh) -> None:
        def on_gpu(array: object) -> Tensor:
            return torch.tensor(array, dtype=torch.float32, device="cuda")

        a, b, c = (mesh.positions[mesh.triangles[:, i]] for i in range(3))
        self.context = dr.RasterizeCudaContext()
        self.triangles = torch.tensor(mesh.triangles, dtype=torch.int32, device="cuda")
        self.positions = on_gpu(np.pad(mesh.positions, ((0, 0), (0, 1)), constant_values=1))
        self.attributes = on_gpu(np.hstack([mesh.positions, mesh.smooth_normals()]))[None]
        self.face_normals = on_gpu(np.cross(b - a, c - a))
        self.albedo = on_gpu([0.8, 0.5, 0.3, 0])

    def render(self, to_clip: Tensor, eyes: Tensor, size: int) -> Tensor:
        clip = self.positions @ to_clip.mT
        raster, _ = dr.rasterize(self.context, clip, self.triangles, (size, size), grad_db=False)
        attributes, _ = dr.interpolate(self.attributes, raster, self.triangles)
        image: Tensor = compiled_shade(attributes, raster, self.face_normals, eyes, self.albedo)
        return image

    def frames_per_second(self, to_clip: Tensor, eyes: Tensor, size: int) -> float:
        """At the best of the batch sizes. The matrices are on the GPU before the clock starts."""
        rates = []
        for batch in BATCHES:
            if batch * size**2 > MAX_BATCH_PIXELS:
                continue
            if batch * len(self.triangles) > MAX_BATCH_TRIANGLES:
                continue
            views = torch.arange(batch, device="cuda") % len(eyes)
            arguments = (to_clip[views], eyes[views], size)
            seconds = []
            for _ in range(6):
                torch.cuda.synchronize()
                start = time.perf_counter()
                self.render(*arguments)
                self.render(*arguments)
                torch.cuda.synchronize()
                seconds.append((time.perf_counter() - start) / 2)
            rates.append(batch / statistics.median(seconds[1:]))
        return max(rates)


compiled_shade = torch.compile(shade, dynamic=True)


def render_ours(program: Path, mesh: Path, size: int, out: Path) -> tuple[Tensor, Tensor, Tensor]:
    """Shadekiln's pictures, with their cameras as clip matrices and eye positions."""
    command = [program, "render", JOB, "-o", out, "--device", "cuda", "--size", str(size)]
    command += ["--set", f"objects.0.mesh={json.dumps(str(mesh))}"]
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    frames = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]
    poses = np.array([frame["camera"]["camera_to_world"] for frame in frames])
    focal = 2 * frames[0]["camera"]["K"][0][0] / size
    near, far = 1.0, 5.0
    depth_row = [0, 0, (far + near) / (far - near), -2 * far * near / (far - near)]
    projection = np.array([[focal, 0, 0, 0], [0, focal, 0, 0], depth_row, [0, 0, 1, 0]])
    images = np.stack([np.asarray(Image.open(out / frame["files"]["rgb"])) for frame in frames])
    return (
        torch.tensor(images, device="cuda"),
        torch.tensor(projection @ np.linalg.inv(poses), dtype=torch.float32, device="cuda"),
        torch.tensor(poses[:, :3, 3], dtype=torch.float32, device="cuda"),
    )


def time_ours(program: Path) -> dict[str, float]:
    command = [str(program), "--benchmark_filter=^views/.*/cuda", "--benchmark_format=json"]
    output = subprocess.run(command, check=True, capture_output=True).stdout
    return {
        "/".join(row["name"].split("/")[1:3]): row["frames_per_second"]
        for row in json.loads(output)["benchmarks"]
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="where the programs are")
    build = parser.parse_args().build
    assets = Path(os.environ["SHADEKILN_TEST_ASSETS"]).resolve() / "bench"
    ours = time_ours(build / "shadekiln-bench")

    print(f"{torch.cuda.get_device_name()}; frames per second; no files written\n")
    print("| Mesh | Size | Shadekiln | nvdiffrast | Ratio | Pixels within 2/255 |")
    print("| --- | --- | --- | --- | --- | --- |")
    agreed = True
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        bunny = read_triangle_ply(assets / "bunny.ply")
        large = bunny.split_in_four().split_in_four()
        large.write_ply(Path(folder, "bunny16.ply"))
        for name, file, mesh in (
            ("spot", assets / "spot/spot.obj", read_triangle_obj(assets / "spot/spot.obj")),
            ("bunny", assets / "bunny.ply", bunny),
            ("bunny16", Path(folder, "bunny16.ply"), large),
        ):
            peer = Peer(mesh.normalized())
            for size in SIZES:
                out = Path(folder, f"{name}-{size}")
                images, to_clip, eyes = render_ours(build / "shadekiln", file, size, out)
                difference = (peer.render(to_clip, eyes, size).int() - images.int()).abs()
                share = (difference.amax(-1) <= 2).float().mean().item()
                agreed = agreed and share >= 0.999
                rate, peer_rate = ours[f"{name}/{size}"], peer.frames_per_second(to_clip, eyes, size)
                print(
                    f"| {name} | {size}² | {rate:,.0f} | {peer_rate:,.0f} "
                    f"| {rate / peer_rate:.1f} | {share:.3%} |",
                    flush=True,
                )
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
