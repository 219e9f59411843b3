"""Times the workload "views" in Shadekiln and in nvdiffrast on one card, and compares their
pictures.

Needs PyTorch, Pillow and nvdiffrast installed, and SHADEKILN_TEST_ASSETS set. Exits with 1 if a
cell is under ten times nvdiffrast's rate, or if under 99.9% of its pixels are within 2/255 of the
reference.

nvdiffrast snaps vertices to 1/16 of a pixel and Shadekiln to 1/256, which shows where triangles are
a tenth of a pixel wide. So the reference is nvdiffrast's picture at three times the size, at the
same sample positions.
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


# As tuples of images, vectors compile to one kernel with one thread for each pixel.
Vector = tuple[Tensor, ...]


def dot(a: Vector, b: Vector) -> Tensor:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def scaled(v: Vector, factor: Tensor) -> Vector:
    return tuple(x * factor for x in v)


def inverse_length(v: Vector) -> Tensor:
    return torch.rsqrt(dot(v, v).clamp(min=1e-30))


@torch.compile(dynamic=False)
def shade(normals: Tensor, raster: Tensor, face_normals: Tensor, to_eye: Tensor) -> Tensor:
    """`pbr` as views.yaml sets it, seen from both sides, with 8-bit RGBA packed into an int32."""
    size = raster.shape[1]
    centers = (torch.arange(size, device="cuda") + 0.5) * (2 / size) - 1
    rows = to_eye[:, :, :, None, None].unbind(1)
    view = tuple(r[:, 0] * centers + r[:, 1] * centers[:, None] + r[:, 2] for r in rows)
    view = scaled(view, inverse_length(view))
    triangle = raster[..., 3].int() - 1
    face = tuple(axis[triangle.clamp(min=0)] for axis in face_normals.unbind(1))
    normal = normals.unbind(-1)
    normal = scaled(normal, torch.where(dot(face, view) < 0, -1, 1) * inverse_length(normal))
    halfway = tuple(x + 3**-0.5 for x in view)
    halfway = scaled(halfway, inverse_length(halfway))
    mu_l, mu_v = ((normal[0] + normal[1] + normal[2]) * 3**-0.5).clamp(min=0), dot(normal, view)

    alpha2 = 0.4**4
    d = alpha2 / (math.pi * (dot(normal, halfway) ** 2 * (alpha2 - 1) + 1) ** 2)
    masking = mu_v * torch.sqrt(alpha2 + (1 - alpha2) * mu_l**2)
    masking = masking + mu_l * torch.sqrt(alpha2 + (1 - alpha2) * mu_v**2)
    specular = torch.where(mu_v > 0, d * 0.5 / masking.clamp(min=1e-20), 0.0)
    fresnel = 0.04 + 0.96 * (1 - dot(view, halfway).abs()) ** 5

    packed = torch.full_like(triangle, -(1 << 24))
    for channel, albedo in enumerate((0.8, 0.5, 0.3)):
        x = (3 * mu_l * ((1 - fresnel) * (albedo / math.pi) + fresnel * specular)).clamp(0, 1)
        srgb = torch.where(x <= 0.0031308, 12.92 * x, 1.055 * torch.exp2(x.log2() / 2.4) - 0.055)
        packed = packed + (srgb * 255 + 0.5).int() * (1 << 8 * channel)
    return torch.where(triangle >= 0, packed, 0)


class Peer:
    def __init__(self, mesh: Mesh) -> None:
        def on_gpu(array: object) -> Tensor:
            return torch.tensor(array, dtype=torch.float32, device="cuda")

        a, b, c = (mesh.positions[mesh.triangles[:, i]] for i in range(3))
        self.context = dr.RasterizeCudaContext()
        self.triangles = torch.tensor(mesh.triangles, dtype=torch.int32, device="cuda")
        self.positions = on_gpu(np.pad(mesh.positions, ((0, 0), (0, 1)), constant_values=1))
        self.normals = on_gpu(mesh.smooth_normals())[None]
        self.face_normals = on_gpu(np.cross(b - a, c - a))
        torch._dynamo.mark_dynamic(self.face_normals, 0)

    def render(self, to_clip: Tensor, to_eye: Tensor, size: int, zoom: int = 1) -> Tensor:
        """An odd `zoom` rasterises that much larger, and keeps the same pixel centres."""
        clip = self.positions @ to_clip.mT
        resolution = (size * zoom, size * zoom)
        raster, _ = dr.rasterize(self.context, clip, self.triangles, resolution, grad_db=False)
        raster = raster[:, zoom // 2 :: zoom, zoom // 2 :: zoom].contiguous()
        normals, _ = dr.interpolate(self.normals, raster, self.triangles)
        for tensor in (normals, raster, to_eye):
            torch._dynamo.mark_dynamic(tensor, 0)
        image: Tensor = shade(normals, raster, self.face_normals, to_eye)
        return image[..., None].view(torch.uint8)

    def frames_per_second(self, to_clip: Tensor, to_eye: Tensor, size: int) -> float:
        """At the best of the batch sizes. The matrices are on the GPU before the clock starts."""
        rates = []
        for batch in BATCHES:
            if batch * size**2 > MAX_BATCH_PIXELS:
                continue
            if batch * len(self.triangles) > MAX_BATCH_TRIANGLES:
                continue
            views = torch.arange(batch, device="cuda") % len(to_eye)
            arguments = (to_clip[views], to_eye[views], size)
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


def render_ours(program: Path, mesh: Path, size: int, out: Path) -> tuple[Tensor, Tensor, Tensor]:
    """Shadekiln's pictures, with their cameras as maps to clip space and from it to the eye."""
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
        torch.tensor(-poses[:, :3, :3] / [focal, focal, 1], dtype=torch.float32, device="cuda"),
    )


def share_alike(a: Tensor, b: Tensor) -> float:
    return float(((a.int() - b.int()).abs().amax(-1) <= 2).float().mean())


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
    print("| Mesh | Size | Shadekiln | nvdiffrast | Ratio | Ours, alike | Its, alike |")
    print("| --- " * 7 + "|")
    all_met = True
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
                images, to_clip, to_eye = render_ours(build / "shadekiln", file, size, out)
                theirs, finer = (peer.render(to_clip, to_eye, size, zoom) for zoom in (1, 3))
                shares = [share_alike(picture, finer) for picture in (images, theirs)]
                rate, peer_rate = (
                    ours[f"{name}/{size}"],
                    peer.frames_per_second(to_clip, to_eye, size),
                )
                print(
                    f"| {name} | {size}² | {rate:,.0f} | {peer_rate:,.0f} "
                    f"| {rate / peer_rate:.1f} |",
                    *(f"{share:.3%} |" for share in shares),
                    flush=True,
                )
                all_met = all_met and rate >= 10 * peer_rate and shares[0] >= 0.999
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
