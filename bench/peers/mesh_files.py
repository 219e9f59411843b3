"""Reads the workloads' meshes without any of Shadekiln's code, so that a peer starts from the
files.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass
class Mesh:
    positions: Floats
    triangles: NDArray[np.int64]

    def normalized(self) -> "Mesh":
        used = self.positions[np.unique(self.triangles)]
        center = (used.min(0) + used.max(0)) / 2
        radius = np.linalg.norm(used - center, axis=1).max()
        return Mesh((self.positions - center) / radius, self.triangles)

    def split_in_four(self) -> "Mesh":
        edges = np.sort(self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1)
        count = len(self.positions)
        codes, edge_of = np.unique(edges[:, 0] * count + edges[:, 1], return_inverse=True)
        middles = (self.positions[codes // count] + self.positions[codes % count]) / 2
        corners = np.hstack([self.triangles, count + edge_of.reshape(-1, 3)])
        return Mesh(
            np.vstack([self.positions, middles.astype(np.float32)]),
            corners[:, [0, 3, 5, 3, 1, 4, 5, 4, 2, 3, 4, 5]].reshape(-1, 3),
        )

    def smooth_normals(self) -> Floats:
        """Weighted by angle."""
        normals = np.zeros_like(self.positions)
        for corner in range(3):
            a, b, c = (self.positions[self.triangles[:, (corner + i) % 3]] for i in range(3))
            face = np.cross(b - a, c - a)
            angle = np.arctan2(np.linalg.norm(face, axis=1), ((b - a) * (c - a)).sum(1))
            np.add.at(normals, self.triangles[:, corner], unit(face) * angle[:, None])
        return unit(normals)

    def write_ply(self, file: Path) -> None:
        header = (
            f"ply\nformat binary_little_endian 1.0\nelement vertex {len(self.positions)}\nproperty "
            "float x\nproperty float y\nproperty float z\nelement face "
            f"{len(self.triangles)}\nproperty list uchar int vertex_indices\nend_header\n"
        )
        faces = np.empty(len(self.triangles), dtype="u1, (3,)<i4")
        faces["f0"], faces["f1"] = 3, self.triangles
        file.write_bytes(header.encode() + self.positions.astype("<f4").tobytes() + faces.tobytes())


def unit(vectors: Floats) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-300))


def read_triangle_obj(file: Path) -> Mesh:
    lines = [line.split() for line in file.read_text().splitlines() if line.strip()]
    positions = [[float(x) for x in line[1:4]] for line in lines if line[0] == "v"]
    faces = [[int(x.split("/")[0]) - 1 for x in line[1:]] for line in lines if line[0] == "f"]
    return Mesh(np.array(positions), np.array(faces))


def read_triangle_ply(file: Path) -> Mesh:
    """Little-endian, with nothing but positions and triangles."""
    header, body = file.read_bytes().split(b"end_header\n", 1)
    count = int(header.split(b"element vertex ")[1].split()[0])
    positions = np.frombuffer(body, "<f4", 3 * count).reshape(-1, 3)
    faces = np.frombuffer(body[12 * count :], "u1, (3,)<i4")["f1"]
    return Mesh(positions.astype(np.float64), faces.astype(np.int64))
