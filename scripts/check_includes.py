"""Fails if folders include each other in a circle, or a folder of kernels includes a later one."""

import re
import sys
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

KERNEL_ORDER = [
    "exec",
    "math",
    "geometry",
    "texture",
    "camera",
    "models",
    "material",
    "scene",
    "bvh",
    "raster",
    "light",
    "subsurface",
    "film",
    "integrator",
    "encode",
    "eval",
]


def find_faults(root: Path, files: list[Path]) -> list[str]:
    """A folder is compared with its siblings, and stands for all that is under it."""
    uses: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file in files:
        for header in re.findall(r'^#include "(.+?)"', (root / file).read_text(), re.MULTILINE):
            lineage = zip(file.parents[::-1], Path(header).parents[::-1], strict=False)
            for own, other in lineage:
                if own != other:
                    uses[own][other] = f"{file} includes {header}"
                    break

    faults = []
    kernels = [Path("kernels", name) for name in KERNEL_ORDER]
    for own, others in uses.items():
        if own.parent == Path("kernels"):
            earlier = kernels[: kernels.index(own)]
            faults += [
                f"{why}, of a later folder" for to, why in others.items() if to not in earlier
            ]
    try:
        TopologicalSorter(uses).prepare()
    except CycleError as error:
        circle = error.args[1]
        steps = (uses[user][used] for used, user in zip(circle, circle[1:], strict=False))
        faults.append(f"folders include each other in a circle: {'; '.join(steps)}")
    return faults


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(Path(), [Path(name) for name in sys.argv[1:]])) or None)
