import gc
import itertools
import json
import os
import pickle
import signal
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest
import shadekiln
from PIL import Image

SMALL = {"image": {"width": 20, "height": 12}, "cameras": [{"sphere": 5}]}
KNOTS = SMALL | {"objects": [{"shape": "knot", "rotate": "random"}], "variants": 3}
QUAD = {
    "vertices": np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0.25], [-1, 1, 0]], np.float32),
    "faces": np.array([[0, 1, 2], [0, 2, 3]], np.uint16),
    "uvs": np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]]),
}
QUAD_OBJ = (
    "v -1 -1 0\nv 1 -1 0\nv 1 1 .25\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
    "f 1/1 2/2 3/3\nf 1/1 3/3 4/4\n"
)


def images(job, output="rgb", **options):
    return np.concatenate([batch[output].numpy() for batch in shadekiln.render(job, **options)])


def keys(batches):
    return [key for batch in batches for key in batch["key"]]


def python(program):
    command = [sys.executable, "-c", "import shadekiln\n" + textwrap.dedent(program)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    "outputs",
    [
        "rgb png radiance npy depth npy normal npy instance npy mask npy uv exr boxes json",
        "rgb png16 radiance exr depth png16 normal png instance png16 mask png albedo png16",
    ],
)
@pytest.mark.parametrize("batch", [None, 1, 4, 100])
def test_arrays_equal_the_files_after_the_iterator_has_gone(work, device, outputs, batch):
    outputs = dict(zip(outputs.split()[::2], outputs.split()[1::2], strict=True))
    job = KNOTS | {"outputs": outputs, "split": {"train": 0.7, "val": 0.3}}
    work.render(job, "--device", device)
    batches = list(shadekiln.render(work / "job.json", device, batch))
    gc.collect()
    images(job | {"seed": 1}, device=device)  # It would reuse any memory that had been freed.

    files = shadekiln.Dataset(work / "out")
    frames = [(batch, i) for batch in batches for i in range(batch.size)]
    assert len(frames) == len(files) == 15
    for (found, i), expected in zip(frames, files, strict=True):
        assert set(found) == set(expected) - {"files", "xxh3", "sizes", "inputs"}
        for name, value in found.items():
            if isinstance(value, shadekiln.Array):
                assert value.device.startswith(device) and expected[name].any()
                np.testing.assert_array_equal(value.numpy()[i], expected[name], strict=True)
            else:
                assert value[i] == expected[name]
    if outputs["rgb"] == "png":
        assert np.array_equal(files[0]["rgb"], Image.open(work / "out" / files[0]["files"]["rgb"]))


def test_batches_keep_their_length_until_the_size_changes(device):
    shadows = {
        "render.shadows": {"each": [True, False]},
        "lights": [{"type": "directional", "from": [0, 1, 1]}],
    }
    job = {"image": {"width": {"each": [8, 16]}, "height": 4}, "objects": [{"shape": "cube"}]}
    batches = list(
        shadekiln.render(job | {"cameras": SMALL["cameras"]}, device, 4, overrides=shadows)
    )
    shapes = [(count, 4, width, 4) for width in (8, 16) for count in (4, 4, 2)]
    assert [batch["rgb"].shape for batch in batches] == shapes


def test_numpy_gets_the_renderers_own_memory():
    array = next(shadekiln.render(KNOTS, "cpu"))["rgb"]
    assert np.from_dlpack(array, copy=True).ctypes.data != array.data_ptr()
    views = [np.from_dlpack(array), np.asarray(array), array.numpy()]
    assert {view.ctypes.data for view in views} == {array.data_ptr()}


def test_an_endless_job_goes_on_from_the_finite_one():
    endless = KNOTS | {"variants": "endless"}
    with shadekiln.render(endless, batch=5) as frames:
        first = list(itertools.islice(frames, 40))
    assert frames.frame_count is None and next(frames, None) is None
    assert len(set(keys(first))) == 200
    assert np.array_equal(
        np.concatenate([batch["rgb"].numpy() for batch in first[:3]]), images(KNOTS)
    )
    later = next(shadekiln.render(endless, batch=5, first_repeat=39))
    assert later["key"] == first[39]["key"] and later["parameters"] == first[39]["parameters"]
    second_rank = next(shadekiln.render(endless, batch=100, shard=(1, 2)))
    assert second_rank["key"] == keys(first[1::2])


def test_shards_share_out_the_frames():
    shards = [keys(shadekiln.render(KNOTS, shard=(i, 4))) for i in range(4)]
    assert sum(shards, []) == keys(shadekiln.render(KNOTS))


@pytest.mark.filterwarnings("ignore:skipped an asset")
def test_each_shard_of_an_endless_job_comes_to_every_good_asset(work):
    work.write_assets("a.obj", "b.obj")
    work.write("c.obj", "f 1 2 3")
    job = SMALL | {"objects": [{"mesh": {"each": str(work / "*.obj")}}], "variants": "endless"}
    shards = [next(shadekiln.render(job, batch=10, shard=(i, 3)))["key"] for i in range(3)]
    assert all({key[0] for key in shard} == {"a", "b"} for shard in shards)
    assert sorted(sum(shards, [])) == sorted(next(shadekiln.render(job, batch=30))["key"])


def test_results_can_be_copied_and_kept_without_a_thread_each(device):
    batch = next(shadekiln.render(KNOTS, device))
    assert np.array_equal(pickle.loads(pickle.dumps(batch))["rgb"], batch["rgb"].numpy())
    before = len(list(Path("/proc/self/task").iterdir()))
    kept = [list(shadekiln.render(KNOTS, device)) for _ in range(40)]
    assert len(list(Path("/proc/self/task").iterdir())) < before + len(kept) // 2


def test_two_workers_on_one_card_give_the_same_frames(work, cuda):
    def by_key(device):
        batches = shadekiln.render(KNOTS, device)
        return {
            k: image.tobytes()
            for b in batches
            for k, image in zip(b["key"], b["rgb"].numpy(), strict=True)
        }

    assert by_key("cuda:0,0") == by_key("cuda:all") == by_key(cuda)
    work.render(KNOTS, "--device", cuda, out="one")
    assert (
        work.json("render", "job.json", "-o", "two", "--device", "cuda:0,0")["device"] == "cuda:0,0"
    )
    assert work.contents("one/rgb") == work.contents("two/rgb")
    assert work.entries("one") == work.entries("two")


def test_meshes_textures_and_cameras_as_arrays_equal_their_files(work, device):
    texels = np.random.default_rng(0).integers(0, 256, (6, 4, 3), np.uint8)
    Image.fromarray(texels).save(work / "texture.png")
    work.write("quad.obj", QUAD_OBJ)

    def job(mesh, texture, cameras):
        return SMALL | {
            "objects": [
                {
                    "mesh": mesh,
                    "material": {
                        "albedo": texture,
                        "roughness": {"texture": texture, "channel": "g"},
                    },
                }
            ],
            "lights": [{"type": "environment", "map": texture}],
            "cameras": cameras,
        }

    cameras = next(shadekiln.render(KNOTS, batch=5))["camera"]
    listed = [{key: camera[key] for key in ("K", "camera_to_world")} for camera in cameras]
    stacked = {key: np.array([camera[key] for camera in cameras]) for key in listed[0]}
    expected = images(job(work / "quad.obj", work / "texture.png", listed), device=device)
    assert len(expected) == 5 and expected.any()
    for texture in (texels, np.asfortranarray(texels)):
        assert np.array_equal(images(job(QUAD, texture, [stacked]), device=device), expected)
    overrides = {"objects.0.mesh": QUAD, "objects.0.material.albedo": texels, "cameras": [stacked]}
    assert np.array_equal(
        images(job("none.obj", texels, []), device=device, overrides=overrides), expected
    )


def test_arrays_can_be_swept():
    colored = [QUAD | {"colors": np.tile(color, (4, 1))} for color in np.eye(3)[:2]]
    job = {
        "image": {"width": 5, "height": 5},
        "objects": [
            {
                "mesh": {"each": colored},
                "material": {"roughness": {"each": np.full((2, 3, 3), [[[0.25]], [[0.5]]])}},
            }
        ],
        "cameras": [{"position": np.array([0, 0, 3])}],
        "outputs": {"albedo": "npy", "roughness": "npy"},
    }
    (batch,) = shadekiln.render(job, batch=4)
    assert batch["albedo"].numpy()[:, 2, 2].tolist() == np.eye(3)[[0, 0, 1, 1]].tolist()
    assert batch["roughness"].numpy()[:, 2, 2].tolist() == [0.25, 0.5] * 2
    assert len(set(batch["key"])) == 4


def mesh(**changes):
    return {"objects": [{"mesh": QUAD | changes}]}


def textured(image):
    return {"objects": [{"shape": "cube", "material": {"albedo": image}}]}


@pytest.mark.parametrize(
    ("job", "options", "error", "message"),
    [
        (7, {}, TypeError, "a path or a dict"),
        ("missing.yaml", {}, shadekiln.InputError, "missing.yaml: No such file"),
        ("\udcff.yaml", {}, shadekiln.InputError, "No such file"),
        (
            {"objects": [{"shape": "cueb"}]},
            {},
            shadekiln.InputError,
            "objects.0.shape.*mean 'cube'",
        ),
        ({"objects": [{"shape": {1, 2}}]}, {}, TypeError, "objects.0.shape: a job cannot hold set"),
        (KNOTS | {"seed": float("nan")}, {}, shadekiln.InputError, "seed"),
        (KNOTS, {"batch": 0}, shadekiln.InputError, "batch must be"),
        (KNOTS, {"batch": 2**40}, shadekiln.InputError, "past the limit"),
        (KNOTS, {"batch": 2.5}, TypeError, "whole number"),
        (KNOTS, {"device": "gpu"}, shadekiln.InputError, "unknown device"),
        (KNOTS, {"device": "cuda:99"}, shadekiln.InputError, "no usable GPU"),
        (KNOTS, {"device": "cuda:0,"}, shadekiln.InputError, "GPUs' numbers"),
        (KNOTS, {"shard": (2, 2)}, shadekiln.InputError, "from 0 to N - 1"),
        (
            mesh(faces=[[0, 1, 4]]),
            {},
            shadekiln.InputError,
            "objects.0.mesh: face 0 names vertex 4",
        ),
        (mesh(faces=[[0, 1, -1]]), {}, shadekiln.InputError, "names vertex -1"),
        (mesh(faces=[[0.0, 1, 2]]), {}, TypeError, "faces must hold integers"),
        (mesh(faces=np.empty((0, 3), int)), {}, shadekiln.InputError, "0 faces"),
        (mesh(vertices=np.zeros((4, 2))), {}, shadekiln.InputError, r"needs \(N, 3\)"),
        (mesh(vertices=np.full((4, 3), np.nan)), {}, shadekiln.InputError, "row 0 of vertices"),
        (mesh(vertices=np.zeros((4, 3))), {}, shadekiln.InputError, "at one point"),
        (mesh(uvs=np.zeros((3, 2))), {}, shadekiln.InputError, "uvs has 3 rows"),
        (mesh(colors=np.full((4, 3), 255.0)), {}, shadekiln.InputError, "from 0 to 1"),
        (KNOTS, {"shard": None}, TypeError, "shard must be"),
        (KNOTS, {"limits": {"seconds": 1}}, TypeError, "limits must be"),
        (KNOTS, {"overrides": ["seed=1"]}, TypeError, "overrides must be"),
        (mesh(uv=[]), {}, shadekiln.InputError, "this has vertices, faces, uvs, uv"),
        (textured(np.zeros((3, 8, 8))), {}, shadekiln.InputError, "albedo: an image has shape"),
        (textured(np.zeros((8, 8), int)), {}, TypeError, "uint8, uint16 or floats"),
        (textured(np.zeros((0, 8))), {}, shadekiln.InputError, "each side must be"),
        (textured(np.full((8, 8), np.inf)), {}, shadekiln.InputError, "NaN or infinite"),
        (
            KNOTS | {"variants": "endless", "image": {"width": 16384, "height": 16}},
            {"batch": 2**20},
            MemoryError,
            "out of .* memory",
        ),
    ],
)
def test_bad_input_is_an_exception(job, options, error, message):
    with pytest.raises(error, match=message):
        next(shadekiln.render(job, **options))


def test_errors_have_the_commands_messages(work):
    file = work.write("job.yaml", "objects:\n  - {shape: cube, scael: 2}\n")
    with pytest.raises(shadekiln.InputError) as raised:
        shadekiln.render(file)
    assert work.run("render", file, "-o", "out", status=2) == f"error: {raised.value}\n"
    assert "cannot be written" in work.render(KNOTS | {"variants": "endless"}, status=2)


def test_a_bad_asset_is_a_warning_unless_an_endless_job_has_no_other(work):
    work.write_assets("a.obj")
    work.write("b.obj", "f 1 2 3")
    job = SMALL | {"objects": [{"mesh": {"each": str(work / "*.obj")}}]}
    with pytest.warns(UserWarning, match="skipped an asset: .*b.obj"):
        assert len(images(job)) == 5
    (work / "a.obj").unlink()
    with pytest.warns(UserWarning), pytest.raises(shadekiln.InputError, match="none of the job's"):
        images(job | {"variants": "endless"})


SLOW = {"objects": [{"shape": "knot"}], "render": {"samples": 65536, "bounces": 8}}


def test_other_threads_run_meanwhile_and_can_close_it():
    frames = shadekiln.render(SLOW, "cpu")
    threading.Timer(0.2, frames.close).start()
    assert list(frames) == []


@pytest.mark.parametrize(
    "call", [f"list(shadekiln.render({SLOW}, 'cpu'))", "while True: shadekiln.verify(device='cpu')"]
)
def test_ctrl_c_stops_it(call):
    process = python(
        f"import threading\nthreading.Timer(0.5, lambda: print(flush=True)).start()\n{call}"
    )
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.communicate(timeout=120)[1].endswith("KeyboardInterrupt\n")


def test_a_forked_process_gets_exceptions_and_every_process_exits_cleanly(device):
    process = python(f"""
        import os, warnings
        warnings.simplefilter("ignore")
        job = {json.dumps(KNOTS | {"variants": "endless"})}
        frames = shadekiln.render(job, "{device}", 4)
        held = next(frames)
        if os.fork() == 0:
            for use in (
                lambda: next(frames),
                lambda: shadekiln.render(job),
                lambda: shadekiln.eval("ggx", [0, 0, 1], [0, 0, 1]),
                lambda: shadekiln.verify("ggx"),
            ):
                try:
                    use()
                except RuntimeError as error:
                    print("spawn" in str(error), flush=True)
        else:
            print(os.wait()[1], next(frames).size)
    """)
    assert process.communicate(timeout=120) == ("True\n" * 4 + "0 4\n", "")
    assert process.returncode == 0


def test_frames_that_were_cut_short_do_not_seem_finished():
    frames = shadekiln.render(SLOW, "cpu")
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        next(frames)
    with pytest.raises(RuntimeError, match="cut short by KeyboardInterrupt"):
        next(frames)


@pytest.mark.parametrize(
    "call",
    [
        "list(shadekiln.render(job, device))",
        "shadekiln.eval('ggx', [[0, 0, 1]], [0, 0, 1], device=device)",
    ],
)
def test_a_daemon_thread_may_be_at_work_when_the_process_ends(device, call):
    process = python(f"""
        import threading
        job, device, began = {KNOTS}, "{device}", threading.Event()
        def work():
            while True:
                {call}
                began.set()
        threading.Thread(target=work, daemon=True).start()
        began.wait()
    """)
    assert process.communicate(timeout=120) == ("", "") and process.returncode == 0
