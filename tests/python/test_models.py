import json

import numpy as np
import pytest
import shadekiln

UP = [0, 0, 1]


def directions(count, seed=0):
    return np.abs(np.random.default_rng(seed).normal(size=(count, 3)))


@pytest.mark.parametrize("precision", ["f64", "f32", "f16"])
def test_eval_equals_the_command(work, device, precision):
    light, view = directions(101), directions(101, 1)
    np.save(work / "in.npy", np.hstack([light, view]))
    options = ("--param", "albedo=[0.8,0.5,0.3]", "--device", device, "--precision", precision)
    work.run("eval", "pbr", "--directions", "in.npy", "-o", "out.npy", *options)
    values = shadekiln.eval(
        "pbr", light, view, albedo=np.array([0.8, 0.5, 0.3]), device=device, precision=precision
    )
    assert values.dtype == f"float{precision[1:]}"
    assert np.array_equal(values, np.load(work / "out.npy"))


@pytest.mark.parametrize(
    ("dtype", "result"), [("f2", "f2"), (">f4", "f4"), ("f8", "f8"), ("i4", "f8")]
)
def test_any_layout_and_type_gives_lamberts_cosine(device, dtype, result):
    count = 2**20 + 3  # More than one launch takes
    light = np.asfortranarray(directions(count) * 50 + 1).astype(dtype)[::-1]
    values = shadekiln.eval("lambert", light, UP, albedo=1, device=device)
    assert values.shape == (count, 3) and values.dtype == result
    cosine = light[:, 2] / np.linalg.norm(light.astype(float), axis=1)
    np.testing.assert_allclose(values[:, 0], cosine / np.pi, rtol=4 * np.finfo(result).eps)


def test_one_row_or_none():
    assert shadekiln.eval("lambert", UP, UP, albedo=1).tolist() == [1 / np.pi] * 3
    assert shadekiln.eval("ggx", np.empty((0, 3)), UP).shape == (0, 3)


def test_samples_integrate_to_the_albedo(device):
    u = np.random.default_rng(0).random((200_000, 3))
    view = [0.6, 0, 0.8]
    light, pdf, value = shadekiln.sample("ggx", view, u, roughness=0.6, device=device)
    np.testing.assert_allclose(np.linalg.norm(light, axis=1), 1)
    np.testing.assert_allclose(value, shadekiln.eval("ggx", light, view, roughness=0.6), atol=1e-12)
    even = np.random.default_rng(1).normal(size=(1_000_000, 3))
    albedo = 4 * np.pi * shadekiln.eval("ggx", even, view, roughness=0.6).mean()
    assert (value[:, 0] / pdf).mean() == pytest.approx(albedo, rel=0.01)
    for model in shadekiln.models():
        ends = shadekiln.sample(
            model["name"], view, np.float32([[0, 0, 0], [1, 1, 1]]), device=device
        )
        assert all(np.isfinite(part).all() for part in ends), model["name"]


@pytest.mark.parametrize(
    ("model", "light", "options", "error", "message"),
    [
        ("gxx", UP, {}, shadekiln.InputError, "did you mean 'ggx'"),
        ("ggx", UP, {"roughnes": 1}, shadekiln.InputError, "did you mean 'roughness'"),
        ("ggx", UP, {"roughness": 7}, shadekiln.InputError, "out of range"),
        ("ggx", UP, {"precision": "f8"}, shadekiln.InputError, "unknown precision"),
        ("ggx", np.ones((2, 4)), {}, shadekiln.InputError, r"shape \(2, 4\)"),
        ("ggx", 1.0, {}, shadekiln.InputError, r"shape \(\)"),
        ("ggx", np.ones((5, 3)), {}, shadekiln.InputError, "has 5 rows, but the view has 3"),
        (
            "ggx",
            [UP, [0, 0, 0], [np.nan] * 3],
            {},
            shadekiln.InputError,
            "row 1: the light is zero",
        ),
        ("ggx", [UP, UP, [np.inf] * 3], {}, shadekiln.InputError, "row 2: the light has a NaN"),
        ("ggx", np.ones(3, complex), {}, TypeError, "must hold numbers"),
        ("ggx", None, {}, TypeError, "must hold numbers"),
    ],
)
def test_bad_input_is_an_exception(device, model, light, options, error, message):
    with pytest.raises(error, match=message):
        shadekiln.eval(model, light, [UP] * 3, device=device, **options)


def test_random_numbers_must_be_from_0_to_1():
    with pytest.raises(shadekiln.InputError, match="row 0: u has a number that is not from 0 to 1"):
        shadekiln.sample("ggx", UP, [0.5, 1.5, 0.5])


def test_models_and_verify_equal_the_commands(work, device):
    assert shadekiln.models() == json.loads(work.run("models", "--json"))
    result = shadekiln.verify("lambert", device)
    assert result["passed"] and result["gpu_checked"] == (device == "cuda")
    assert result == work.json("verify", "--model", "lambert", "--device", device)
