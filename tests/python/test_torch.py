import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pytest
import shadekiln

torch = pytest.importorskip("torch")

from shadekiln.torch import REPEATS_IN_AN_EPOCH, RenderDataset, collate  # noqa: E402
from torch.utils.data import DataLoader  # noqa: E402

JOB = {
    "image": {"width": 32, "height": 32},
    "objects": [{"shape": "knot", "rotate": "random"}],
    "cameras": [{"sphere": 4}],
    "variants": 6,
}
ENDLESS = JOB | {"variants": "endless"}


def keys(batches):
    return [key for batch in batches for key in batch["key"]]


def test_a_tensor_is_the_renderers_own_memory(device):
    array = next(shadekiln.render(JOB, device))["rgb"]
    tensor, expected = torch.from_dlpack(array), array.numpy().copy()
    assert tensor.data_ptr() == array.data_ptr() and str(tensor.device) == array.device
    del array
    list(shadekiln.render(JOB | {"seed": 1}, device))
    assert np.array_equal(tensor.cpu(), expected)


@pytest.mark.parametrize("imports_on_it", [True, False])
def test_a_slow_stream_reads_batches_that_were_dropped_long_before(cuda, imports_on_it):
    job = JOB | {"variants": 60}
    expected = np.concatenate([batch["rgb"].numpy() for batch in shadekiln.render(job, cuda)])
    stream = torch.cuda.Stream()
    copies = torch.zeros((60, 4, 32, 32, 4), dtype=torch.uint8, device=cuda)
    torch.cuda.synchronize()
    for copy, batch in zip(copies, shadekiln.render(job, cuda, 4), strict=True):
        with torch.cuda.stream(stream if imports_on_it else None):
            tensor = torch.from_dlpack(batch["rgb"])
        with torch.cuda.stream(stream):
            torch.cuda._sleep(20_000_000)
            copy.copy_(tensor)
    del tensor, batch
    stream.synchronize()
    assert np.array_equal(copies.flatten(0, 1).cpu(), expected)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_eval_and_sample_wait_for_the_stream_that_fills_their_arrays(cuda, dtype):
    both = torch.rand((1000, 6), dtype=dtype) * 0.9 + 0.05
    pinned, on_gpu = both.pin_memory(), torch.zeros_like(both, device=cuda)
    for function in (
        shadekiln.eval,
        lambda *arguments, **options: shadekiln.sample(*arguments, **options).light,
    ):
        expected = function("ggx", both[:, :3], both[:, 3:], device=cuda)
        with torch.cuda.stream(torch.cuda.Stream()):
            on_gpu.zero_()
            torch.cuda._sleep(100_000_000)
            on_gpu.copy_(pinned, non_blocking=True)
        values = torch.from_dlpack(function("ggx", on_gpu[:, :3], on_gpu[:, 3:]))
        assert values.is_cuda and values.dtype == dtype
        assert np.array_equal(values.cpu(), expected)


def test_a_wrong_device_or_type_is_an_exception(cuda):
    ones = torch.ones((2, 3), device=cuda)
    with pytest.raises(shadekiln.InputError, match="is on cuda:0, but the device is cpu"):
        shadekiln.eval("ggx", ones, ones, device="cpu")
    for wrong in (ones.int(), ones.bfloat16()):
        with pytest.raises(TypeError, match="must be float16"):
            shadekiln.eval("ggx", wrong, ones)
    with pytest.raises(TypeError, match="objects.0.mesh: .*cuda"):
        shadekiln.render({"objects": [{"mesh": {"vertices": ones, "faces": [[0, 1, 1]]}}]})
    with pytest.raises(TypeError, match="copies it to the host"):
        np.asarray(shadekiln.eval("ggx", ones, [0, 0, 1]))


def test_each_pass_over_an_endless_job_is_new(device):
    job = dict(ENDLESS)
    dataset = RenderDataset(job, device, 8)
    job.clear()
    first, second = (list(itertools.islice(DataLoader(dataset, None), 2)) for _ in range(2))
    assert first[0]["rgb"].shape == (8, 32, 32, 4) and first[0]["rgb"].device.type == device
    assert len(set(keys(first + second))) == 32
    dataset.set_epoch(1)
    assert keys(itertools.islice(dataset, 2)) == keys(second)


def test_a_spawned_worker_renders_the_epoch_that_was_set(device):
    dataset = RenderDataset(ENDLESS, device, 8)
    dataset.set_epoch(3)
    loader = iter(
        DataLoader(dataset, None, num_workers=1, multiprocessing_context="spawn", timeout=60)
    )
    found = next(loader)
    dataset.set_epoch(3)
    expected = next(iter(dataset))
    assert found["key"] == expected["key"] and torch.equal(found["rgb"], expected["rgb"])


@pytest.mark.parametrize("persistent", [False, True])
def test_epochs_go_the_same_way_with_workers_as_without(persistent):
    def repeats(dataset, loader):
        found = []
        for epoch in (None, None, 7, None, 7):
            if epoch is not None:
                dataset.set_epoch(epoch)
            batches = itertools.islice(loader, 2)
            found.append({r // REPEATS_IN_AN_EPOCH for batch in batches for r in batch["repeat"]})
        return found

    alone, shared = (RenderDataset(ENDLESS, "cpu", 2) for _ in range(2))
    workers = {"num_workers": 2, "multiprocessing_context": "spawn", "timeout": 120}
    loader = DataLoader(shared, None, persistent_workers=persistent, **workers)
    assert repeats(alone, alone) == repeats(shared, loader) == [{0}, {1}, {7}, {8}, {7}]


RANK = """
import json, sys, torch, shadekiln.torch
rank, store, job = int(sys.argv[1]), sys.argv[2], json.loads(sys.argv[3])
torch.distributed.init_process_group("gloo", init_method="file://" + store, rank=rank, world_size=2)
dataset = shadekiln.torch.RenderDataset(job, "cpu", 4)
loader = torch.utils.data.DataLoader(dataset, None, num_workers=2, multiprocessing_context="spawn")
print(*(key for batch in loader for key in batch["key"]))
torch.distributed.destroy_process_group()
"""


def test_ranks_and_their_workers_share_out_the_frames(work):
    commands = (
        [sys.executable, "-c", RANK, rank, work / "store", json.dumps(JOB)] for rank in "01"
    )
    ranks = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for command in commands]
    shares = [re.findall(r"scene-\S+", rank.communicate(timeout=200)[0]) for rank in ranks]
    assert list(map(len, shares)) == [12, 12]
    assert sorted(sum(shares, [])) == sorted(keys(shadekiln.render(JOB)))


@pytest.mark.filterwarnings("ignore")
def test_forked_workers_read_a_dataset_and_cannot_render(work):
    work.render(JOB)
    expected = next(shadekiln.render(JOB, batch=24))["rgb"].numpy()
    forked = {"num_workers": 2, "multiprocessing_context": "fork"}
    loader = DataLoader(shadekiln.Dataset(work / "out"), 6, collate_fn=collate, **forked)
    assert np.array_equal(torch.cat([batch["rgb"] for batch in loader]), expected)
    with pytest.raises(RuntimeError, match="forked"):
        list(DataLoader(RenderDataset(JOB, "cpu"), None, **forked))


def test_the_training_example_learns(cuda):
    command = [sys.executable, "docs/examples/train_normals.py"]
    output = subprocess.check_output(command, text=True)
    print(output)
    errors = [float(error) for error in re.findall(r"([0-9.]+) degrees", output)]
    assert errors[-1] < errors[1] < errors[0] / 2
