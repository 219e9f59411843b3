"""Trains a small network to estimate normals from pictures, on an endless stream of new scenes.

It is scored on knots, which it is never shown. Run it on a GPU: python train_normals.py
"""

import argparse
from itertools import islice
from typing import Any

import torch
from shadekiln.torch import RenderDataset
from torch import nn


def scenes_of(shapes: list[str], count: int | str) -> dict[str, Any]:
    """One shape to a frame, stretched and turned, under three coloured lamps on the camera."""
    lamps = [
        ([1, 0.3, 1], [3, 0.4, 0.4]),
        ([-1, 0.3, 1], [0.4, 3, 0.4]),
        ([0, -1, 1], [0.4, 0.4, 3]),
    ]
    return {
        "variants": count,
        "image": {"width": 64, "height": 64},
        "render": {"samples": 1, "shadows": False},
        "objects": [
            {
                "shape": {"choice": shapes},
                "normalize": True,
                "scale": {"uniform": [[0.6, 0.6, 0.6], [1.1, 1.1, 1.1]]},
                "rotate": "random",
                "material": {
                    "model": "pbr",
                    "albedo": {"uniform": [[0.5, 0.5, 0.5], [0.9, 0.9, 0.9]]},
                    "roughness": {"uniform": [0.3, 1]},
                },
            }
        ],
        "lights": [
            {
                "type": "directional",
                "space": "camera",
                "from": {"cone": axis, "max_angle": 10},
                "irradiance": color,
            }
            for axis, color in lamps
        ],
        "cameras": [{"distance": 3}],
        "outputs": {"rgb": "png", "normal_camera": "npy"},
    }


def small_network() -> nn.Module:
    layers: list[nn.Module] = []
    for inputs, dilation in [(4, 1), (48, 2), (48, 4), (48, 8), (48, 1)]:
        layers += [nn.Conv2d(inputs, 48, 3, padding=dilation, dilation=dilation), nn.GELU()]
    return nn.Sequential(*layers, nn.Conv2d(48, 3, 1))


def cosines(network: nn.Module, batch: dict[str, Any]) -> torch.Tensor:
    """Between the estimate and the truth, at each pixel that shows a surface."""
    estimate = network(batch["rgb"].permute(0, 3, 1, 2) / 255).permute(0, 2, 3, 1)
    truth = batch["normal_camera"]
    return nn.functional.cosine_similarity(estimate, truth, dim=-1)[truth.any(-1)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=1000)
    steps = parser.parse_args().steps

    (held_out,) = RenderDataset(scenes_of(["knot"], 256), batch=256)
    training = RenderDataset(
        scenes_of(["sphere", "cube", "cylinder", "cone", "torus"], "endless"), batch=64
    )
    torch.manual_seed(0)
    network = small_network().to(held_out["rgb"].device)
    optimizer = torch.optim.Adam(network.parameters(), 2e-3)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)

    def score(step: int) -> None:
        with torch.no_grad():
            degrees = cosines(network, held_out).clamp(-1, 1).acos().rad2deg().mean()
        print(f"step {step}: a mean error of {degrees:.1f} degrees on held-out shapes", flush=True)

    score(0)
    for step, batch in enumerate(islice(training, steps), 1):
        optimizer.zero_grad()
        (1 - cosines(network, batch)).mean().backward()
        optimizer.step()
        schedule.step()
        if step % max(steps // 5, 1) == 0:
            score(step)


if __name__ == "__main__":
    main()
