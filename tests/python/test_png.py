"""The PNG kernels' files, as Pillow reads them."""

import os
import subprocess

import numpy as np
import pytest
from PIL import Image


def as_pillow_gives(samples, bits):
    """It keeps 16 bits only of grey, and turns 16-bit grey with alpha into RGBA."""
    if samples.shape[2] == 1:
        return samples[..., 0]
    if bits == 8:
        return samples
    return (samples[..., [0, 0, 0, 1]] if samples.shape[2] == 2 else samples) >> 8


def test_pillow_reads_the_seeded_images_exactly(tmp_path):
    tests = ["build/shadekiln-tests", "--gtest_filter=PngKernels.*Lossless/*"]
    subprocess.run(tests, env=os.environ | {"SHADEKILN_KEEP_PNGS": str(tmp_path)}, check=True)
    files = list(tmp_path.glob("*.png"))
    assert len({file.name.split("-")[1] for file in files}) == 8
    for file in files:
        bits = int(file.name.split("-")[1].split("x")[1])
        expected = as_pillow_gives(np.load(file.with_suffix(".npy")), bits)
        assert np.array_equal(np.asarray(Image.open(file)), expected), file.name


@pytest.mark.parametrize("wide", [False, True])
def test_both_encoders_store_the_same_dataset(work, wide):
    names = ["rgb", "normal", "normal_camera", "albedo", "roughness", "metallic", "shadow"]
    outputs = dict.fromkeys(names, "png16" if wide else "png")
    outputs |= {"mask": "png", "instance": "png16", "thickness": "png16", "uv": "npy"}
    outputs["depth"] = {"type": "png16", "scale": 0.01} if wide else "png16"
    job = {"image": {"width": 37, "height": 29}, "outputs": outputs}
    job["objects"] = [{"shape": "knot", "id": 300, "material": {"model": "pbr", "metallic": 0.3}}]
    job["cameras"] = [{"distance": 3}, {"distance": 70, "fov_y": 2}, {"position": [0, 0, 1e6]}]
    for encoder in ("host", "kernels"):
        work.render(job, "--png", encoder, out=encoder)
    work.run("check", "kernels")
    for ours, theirs in zip(work.entries("kernels"), work.entries("host"), strict=True):
        assert ours["scales"] == theirs["scales"]
        assert ours["xxh3"]["rgb"] != theirs["xxh3"]["rgb"]
    # A GPU's sRGB curve can round an albedo the other way.
    work.run("diff", "kernels", "host", "--max-error", 1.01 / 65535 if wide else 0)


def test_a_depth_past_a_fixed_scale_stops_the_kernels_too(work):
    job = {"image": {"width": 8, "height": 8}, "objects": [{"shape": "cube"}]}
    job["outputs"] = {"depth": {"type": "png16", "scale": 1e-5}}
    assert "does not fit png16" in work.render(job, "--png", "kernels", status=2)


def test_an_unknown_encoder_is_named(work):
    assert "kernels" in work.render({"objects": [{"shape": "cube"}]}, "--png", "kernel", status=2)


def test_a_file_that_the_other_encoder_makes_again_passes_check(work):
    job = {"image": {"width": 8, "height": 8}, "objects": [{"shape": "cube"}]}
    job["outputs"] = {"rgb": "png", "depth": "png16", "mask": "png"}
    work.render(job, "--png", "host")
    before = work.entries()
    for name in ("depth", "rgb"):
        (work / "out" / before[5]["files"][name]).unlink()
    work.render(job, "--png", "kernels")
    work.run("check", "out")
    after = work.entries()
    for field in ("xxh3", "sizes"):
        assert after[5].pop(field) != before[5].pop(field)
    assert after == before
