"""Turns a dataset's job into a Mitsuba 3 scene, for materials that mean the same in both."""

import json
import math
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from mesh_files import Floats, read_triangle_ply

Json = dict[str, Any]
SCENE_FOLDER = Path(__file__).resolve().parents[2] / "scenes"


def bitmap(name: str, *, raw: bool = False) -> Json:
    """Our v runs up the image, and Mitsuba's down."""
    flip = mi.ScalarTransform4f().translate([0, 1, 0]).scale([1, -1, 1])
    return {"type": "bitmap", "filename": str(SCENE_FOLDER / name), "raw": raw, "to_uv": flip}


def rgb(value: float | list[float] | str) -> Json:
    if isinstance(value, str):
        return bitmap(value)
    return {"type": "rgb", "value": np.broadcast_to(value, 3).tolist()}


def bsdf(material: Json) -> Json:
    model, alpha = material.get("model", "lambert"), material.get("roughness", 0) ** 2
    if model == "random_walk":
        return {"type": "dielectric", "int_ior": material["ior"], "ext_ior": 1.0}
    if model == "glass":
        rough = {"type": "roughdielectric", "distribution": "ggx", "alpha": alpha}
        return (rough if alpha else {"type": "dielectric"}) | {"int_ior": 1.5, "ext_ior": 1.0}
    # Mitsuba's masking is separable and ours height-correlated; smooth metals hardly differ.
    one_side = {
        "lambert": {"type": "diffuse", "reflectance": rgb(material.get("albedo", 0.8))},
        "ggx": {"type": "roughconductor", "distribution": "ggx", "alpha": alpha},
    }[model]
    if "normal_map" in material:
        return {
            "type": "normalmap",
            "normalmap": bitmap(material["normal_map"], raw=True),
            "use_shadowing_function": False,
            "bsdf": one_side,
        }
    return {"type": "twosided", "side": one_side}


def medium(material: Json) -> Json:
    extinction = np.add(material["scattering"], material["absorption"])
    return {
        "type": "homogeneous",
        "sigma_t": rgb((extinction / extinction.max()).tolist()),
        "scale": float(extinction.max()),
        "albedo": rgb((material["scattering"] / extinction).tolist()),
        "phase": {"type": "hg", "g": material["g"]},
    }


def shape_of(item: Json, folder: Path) -> Json:
    transform = mi.ScalarTransform4f().translate(item.get("translate", [0, 0, 0]))
    for axis in (2, 1, 0):
        transform = transform.rotate(np.eye(3)[axis].tolist(), item.get("rotate", [0, 0, 0])[axis])
    transform = transform.scale(np.broadcast_to(item.get("scale", 1), 3).tolist())
    shape: Json = {"type": item.get("shape"), "to_world": transform, "bsdf": bsdf(item["material"])}
    if "mesh" in item:
        read_triangle_ply(Path(item["mesh"])).normalized().write_ply(folder / "mesh.ply")
        shape |= {"type": "ply", "filename": str(folder / "mesh.ply")}
    elif item["shape"] == "plane":
        shape |= {"type": "rectangle", "to_world": transform.rotate([1, 0, 0], -90)}
    if item["material"].get("model") == "random_walk":
        shape["interior"] = medium(item["material"])
    if "emission" in item["material"]:
        # Ours also shine from the back, so a scene must have nothing behind them.
        shape["emitter"] = {"type": "area", "radiance": rgb(item["material"]["emission"])}
    return shape


def light(item: Json) -> Json:
    if "map" in item:
        return {"type": "envmap", "filename": item["map"]}
    if item["type"] == "environment":
        return {"type": "constant", "radiance": rgb(item["radiance"])}
    aim = mi.ScalarTransform4f().look_at(
        item["position"], item.get("look_at", [0, 0, 0]), [0, 1, 0]
    )
    return {
        "type": "rectangle",
        "to_world": aim.scale([item["size"][0] / 2, item["size"][1] / 2, 1]),
        "emitter": {"type": "area", "radiance": rgb(item["radiance"])},
        "bsdf": {"type": "diffuse", "reflectance": rgb(0)},
    }


def load_scene(dataset: Path, sampler: str = "independent") -> Any:
    job = json.loads((dataset / "dataset.json").read_text())["job"]
    frame = json.loads((dataset / "manifest.jsonl").read_text())
    pose = np.array(frame["camera"]["camera_to_world"]) @ np.diag([-1, -1, 1, 1])
    film = {
        "type": "hdrfilm",
        "rfilter": {"type": "box"},
        "width": frame["width"],
        "height": frame["height"],
    }
    parts = [shape_of(item, dataset) for item in job["objects"]]
    parts += [light(item) for item in job["lights"]]
    integrator = {"type": "path", "max_depth": job["render"]["bounces"] + 2}
    if any("interior" in part for part in parts):
        integrator = {"type": "volpath", "max_depth": -1, "rr_depth": 64}
    return mi.load_dict(
        {
            "type": "scene",
            "integrator": integrator,
            "sensor": {
                "type": "perspective",
                "fov": math.degrees(
                    2 * math.atan(frame["height"] / 2 / frame["camera"]["K"][1][1])
                ),
                "fov_axis": "y",
                "to_world": mi.ScalarTransform4f(pose.tolist()),
                "film": film,
                "sampler": {"type": sampler},
            },
            **{f"part{i}": part for i, part in enumerate(parts)},
        }
    )


def render(scene: Any, samples: int, seed: int = 0) -> Floats:
    """In passes, since Mitsuba keeps all of a pass's samples in one wavefront."""
    passes = math.ceil(samples / 1024)
    images = [
        np.array(mi.render(scene, spp=samples // passes, seed=seed + i)) for i in range(passes)
    ]
    return np.asarray(np.mean(images, axis=0, dtype=np.float64))
