import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import PROGRAM

SLURM_ARRAY = Path("scripts/slurm-array").resolve()
DEVICE = [] if "SHADEKILN_REQUIRE_GPU" in os.environ else ["--device=cpu"]


@pytest.fixture(autouse=True)
def ray_settings(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_worker_niceness", "0")  # Or they wait for the tests beside them.


def long_job(work, device):
    """Each of its assets takes several batches."""
    work.write_assets(*(f"assets/{number}.obj" for number in range(6)))
    work.write("assets/bad.obj", "f 1 2 3")
    job = {
        "image": {"width": 64, "height": 64},
        "render": {"samples": 64 if device == "cpu" else 4096},
        "objects": [{"mesh": {"each": "assets/*.obj"}, "normalize": True}],
        "cameras": [{"sphere": 64}],
    }
    work.render(job, "--device", device, out="single", status=3)


def wait_for_frames(work, pattern, process):
    while not any(file.stat().st_size for file in work.folder.glob(pattern)):
        assert process.poll() is None, process.communicate()
        time.sleep(0.01)


def assert_same_frames(work):
    assert work.json("check", "out")["frames"] == 6 * 64
    assert work.json("diff", "single", "out", "--max-error", 0)
    checksums = [
        {entry["key"]: entry["xxh3"]["rgb"] for entry in work.entries(out)}
        for out in ("single", "out")
    ]
    assert checksums[0] == checksums[1]


def start_ray(work, *arguments):
    pytest.importorskip("ray")
    command = [sys.executable, "-m", "shadekiln", "ray", "job.json", "-o", "out", *arguments]
    return subprocess.Popen(
        command, cwd=work.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    )


@pytest.fixture
def cluster():
    quick_to_notice = {
        "health_check_period_ms": 500,
        "health_check_initial_delay_ms": 0,
        "health_check_failure_threshold": 4,
    }
    head = {
        "num_cpus": 0,
        "num_gpus": 0,
        "include_dashboard": False,
        "object_store_memory": 80 << 20,
        "_system_config": quick_to_notice,
    }
    cluster = pytest.importorskip("ray.cluster_utils").Cluster(True, head_node_args=head)
    yield cluster
    cluster.shutdown()


def test_ray_finishes_when_a_node_is_killed(work, device, cluster):
    long_job(work, device)
    size = {"num_cpus": 1, "num_gpus": int(device == "cuda"), "object_store_memory": 80 << 20}
    nodes = [cluster.add_node(**size) for _ in range(2)]
    driver = start_ray(work, "--address", cluster.address, "--format", "webdataset")
    wait_for_frames(work, "out/manifest-1-of-*", driver)
    cluster.remove_node(nodes[0], allow_graceful=False)
    messages = driver.communicate(timeout=300)[1]
    assert driver.returncode == 3, messages
    assert f"Workers: 2, on {device}" in messages
    assert "will be tried again" in messages
    assert "7/7 shards, 448/448 frames" in messages
    assert_same_frames(work)


def test_ray_starts_a_cluster_of_its_own_and_finishes_an_export(work, device):
    job = {"objects": [{"shape": "knot"}], "image": {"width": 16, "height": 16}}
    work.render(job, "--format", "nerf", "--device", device, out="single")
    options = ("--format", "nerf", "--device", device, "--workers-per-gpu", "2", "--json")
    driver = start_ray(work, "--address", "local", *options)
    summary, messages = driver.communicate(timeout=300)
    assert driver.returncode == 0 and '"rendered": 24' in summary, messages
    files = [
        {name: data for name, data in work.contents(out).items() if "manifest" not in name}
        for out in ("single", "out")
    ]
    assert files[0] == files[1]
    work.run("check", "out")

    description = json.loads((work / "out/dataset.json").read_text())
    work.write("out/dataset.json", description | {"look": 0})
    driver = start_ray(work, "--address", "local", *options, "--update")
    summary, messages = driver.communicate(timeout=300)
    assert driver.returncode == 0 and '"rendered": 24' in summary, messages
    assert json.loads((work / "out/dataset.json").read_text()) == description
    work.run("check", "out")


def test_ray_asks_for_the_gpus_that_the_user_wants(work, cluster):
    work.write("job.json", {"objects": [{"shape": "cube"}]})
    driver = start_ray(work, "--address", cluster.address, "--gpus", "3")
    get_status = pytest.importorskip("ray.autoscaler.v2.sdk").get_cluster_status

    def gpus_asked_for():
        demands = get_status(cluster.address).resource_demands.ray_task_actor_demand
        bundles = [bundle for demand in demands for bundle in demand.bundles_by_count]
        return sum(bundle.bundle.get("GPU", 0) * bundle.count for bundle in bundles)

    while gpus_asked_for() < 3:
        assert driver.poll() is None, driver.communicate()
        time.sleep(0.2)
    assert gpus_asked_for() == 3
    driver.terminate()
    assert "asking the autoscaler for 3 more" in driver.communicate()[1]


def test_ray_refuses_a_bad_job_before_it_starts(work):
    work.write("job.json", {"objects": [{"shape": "cueb"}]})
    driver = start_ray(work)
    assert "did you mean 'cube'" in driver.communicate()[1]
    assert driver.returncode == 2 and not (work / "out").exists()


def start_task(work, number, state="RUNNING", device=DEVICE, **more):
    """Of the array 1-2. Its squeue gives that state, and its scontrol notes its arguments."""
    work.write("bin/scontrol", '#!/bin/sh\necho "$@" >>requeued\n').chmod(0o755)
    work.write("bin/squeue", f"#!/bin/sh\necho {state}\n").chmod(0o755)
    array = {"ID": number, "COUNT": 2, "MIN": 1, "MAX": 2}
    variables = {f"SLURM_ARRAY_TASK_{name}": str(value) for name, value in array.items()}
    variables |= {
        "SLURM_ARRAY_JOB_ID": "7",
        "SHADEKILN": str(PROGRAM),
        "PATH": f"{work / 'bin'}:{os.environ['PATH']}",
    }
    command = [SLURM_ARRAY, "job.json", "-o", "out", "--batch", "4", *device]
    return subprocess.Popen(
        command,
        cwd=work.folder,
        env=os.environ | variables | more,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


def test_the_slurm_script_survives_preemption_and_its_time_limit(work):
    long_job(work, "cuda" if "SHADEKILN_REQUIRE_GPU" in os.environ else "cpu")
    preempted = start_task(work, 1, "COMPLETING")
    wait_for_frames(work, "out/manifest-0-of-2.jsonl", preempted)
    os.killpg(preempted.pid, signal.SIGTERM)
    assert b"stopped" in preempted.communicate()[1]
    assert preempted.returncode == 1 and not (work / "requeued").exists()
    late = start_task(work, 2)
    wait_for_frames(work, "out/manifest-1-of-2.jsonl", late)
    late.send_signal(signal.SIGUSR1)
    assert late.wait() == 1 and (work / "requeued").read_text() == "requeue 7_2\n"
    assert "missing" in work.run("check", "out", status=1)

    assert start_task(work, 1).wait() == 3
    assert start_task(work, 1, SHARDS="2", SLURM_ARRAY_TASK_COUNT="1").wait() == 0
    assert_same_frames(work)
    with_gaps = start_task(work, 1, SLURM_ARRAY_TASK_MAX="5")
    assert b"set SHARDS" in with_gaps.communicate()[1]
    alone = {f"SLURM_ARRAY_TASK_{name}": "3" for name in ("MIN", "MAX")}
    assert start_task(work, 3, SLURM_ARRAY_TASK_COUNT="1", **alone).wait() == 2


def test_the_slurm_script_fails_on_a_bad_gpu(work):
    work.write("job.json", {"objects": [{"shape": "cube"}]})
    task = start_task(work, 1, device=[], CUDA_VISIBLE_DEVICES="")
    assert b"no usable GPU" in task.communicate()[1]
    assert task.returncode == 2 and not (work / "out").exists()
