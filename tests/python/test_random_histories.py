"""Whatever happens to a dataset and its assets, an update ends with a fresh run's frames."""

import json
import os
import random
import shutil
import subprocess

import pytest
import xxhash

JOB = {
    "image": {"width": 8, "height": 8},
    "render": {"samples": 1},
    "objects": [{"mesh": {"each": "assets/**"}, "normalize": True}],
    "lights": [{"type": "directional", "space": "camera", "from": {"each": {"hemisphere": 2}}}],
    "cameras": [{"orbit": 2, "elevation": 20}],
    "outputs": {"rgb": "png", "depth": "png16"},
    "split": {"train": 0.6, "test": 0.4},
}
SEEDS = range(int(os.environ.get("SHADEKILN_HISTORIES", "3")))

# It ends the program just before the Nth call that changes a file, so a seed decides where.
KILLER = """
#include <dlfcn.h>
int raise(int);
#include <stdlib.h>
static void count(void) {
  static _Atomic int calls;
  if (++calls == atoi(getenv("KILL_AT"))) raise(9);
}
#define WATCH(name) long name(long a, long b, long c, long d) { \\
  count(); return ((long (*)(long, long, long, long))dlsym(RTLD_NEXT, #name))(a, b, c, d); }
WATCH(fwrite) WATCH(writev) WATCH(rename) WATCH(remove) WATCH(truncate) WATCH(syncfs)
"""


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    library = tmp_path_factory.mktemp("killer") / "killer.so"
    command = ["cc", "-w", "-D_GNU_SOURCE", "-shared", "-fPIC", "-xc", "-", "-o", library]
    subprocess.run(command, input=KILLER, text=True, check=True)
    return str(library)


class History:
    def __init__(self, work, layout, seed, killer):
        self.work, self.layout, self.killer = work, layout, killer
        self.random, self.serial = random.Random(f"{layout} {seed}"), 0
        work.write("job.json", JOB)
        for _ in range(4):
            self.add()
        self.update()

    def assets(self):
        return sorted((self.work / "assets").rglob("*.obj"))

    def new_name(self):
        self.serial += 1
        return self.work / "assets" / self.random.choice(["", "x", "y"]) / f"m{self.serial}.obj"

    def fill(self, file):
        """Its first line says which version it is."""
        self.serial += 1
        corners = f"v 0 0 0\nv 1 0 0\nv 0 1 {self.random.random()}\nv 0 0 1\nf 1 2 3\nf 1 3 4\n"
        self.work.write(file, f"# {self.serial}\n{corners}")

    def add(self):
        self.fill(self.new_name())

    def change(self):
        self.fill(self.random.choice(self.assets()))

    def move(self):
        source = self.random.choice(self.assets())
        source.rename(self.work.write(self.new_name(), ""))

    def delete(self):
        if len(self.assets()) > 2:
            self.random.choice(self.assets()).unlink()

    def empty_a_file(self):
        out = self.work / "out"
        # Only the second record is sure to be on the disk.
        files = sorted(
            f for f in out.rglob("*") if f.is_file() and f.name != "dataset-record.jsonl"
        )
        lists = [file for file in files if file.parent == out]
        files = [file for file in files if ".transaction" not in file.parts]
        self.random.choice(self.random.choice([files, lists])).write_bytes(b"")

    def start(self, *options, **more):
        command = ("render", "job.json", "-o", "out", "--format", self.layout, "--batch=3")
        return self.work.start(*command, *options, **more)

    def kill(self):
        killing = {"LD_PRELOAD": self.killer, "KILL_AT": str(self.random.randint(1, 60))}
        shards = self.random.randint(1, 3)
        shard = f"--shard={self.random.randrange(shards)}/{shards}"
        process = self.start("--update", shard, env=os.environ | killing)
        messages = process.communicate()[1]
        assert process.returncode in (0, -9), messages

    def render(self):
        is_pending = (self.work / "out/.transaction").exists()
        before, was_stale = self.work.contents("out"), self.truth()["stale"]
        process = self.start()
        messages = process.communicate()[1]
        if process.returncode == 0:
            assert not self.truth()["stale"]
            assert is_pending or not was_stale
            return
        assert process.returncode == 2 and "--update" in messages, messages
        assert self.truth()["stale"]
        assert is_pending or not was_stale or self.work.contents("out") == before

    def update(self):
        shards = self.random.randint(1, 6)
        running = []
        for shard in self.random.sample(range(shards), shards):
            running.append(self.start("--update", f"--shard={shard}/{shards}"))
            if self.random.random() < 0.5:
                running[-1].wait()
        for process in running:
            messages = process.communicate()[1]
            assert process.returncode == 0, messages

        self.work.run("check", "out")
        shutil.rmtree(self.work / "fresh", ignore_errors=True)
        self.work.render(JOB, "--format", self.layout, out="fresh")
        fresh, frames = self.work.frames("fresh"), self.work.frames()
        assert fresh.items() <= frames.items()
        # No object is there under two names.
        names = {}
        for frame in frames.values():
            ((name, fingerprint),) = frame["json"]["inputs"].items()
            assert names.setdefault(fingerprint, name) == name

    def truth(self):
        """What is wrong with the listed frames, found without the program."""
        present = {
            str(file.relative_to(self.work.folder)): xxhash.xxh3_64_hexdigest(file.read_bytes())
            for file in self.assets()
        }
        entries = []
        for manifest in (self.work / "out").glob("manifest*"):
            entries += map(json.loads, manifest.read_text().split("\n")[:-1])
        shown = {item for entry in entries for item in entry["inputs"].items()}
        arrived = {checksum for name, checksum in present.items() if (name, checksum) not in shown}
        keys = [entry["key"] for entry in entries]
        truth = {
            "stale": set(),
            "damaged": set(),
            "doubled": {k for k in keys if keys.count(k) > 1},
        }
        for entry in entries:
            ((name, checksum),) = entry["inputs"].items()
            is_damaged = any(
                self.read(entry, file) != entry["xxh3"][file] for file in entry["files"]
            )
            if is_damaged:
                truth["damaged"].add(entry["key"])
            if name in present:
                is_stale = present[name] != checksum
            else:
                is_stale = checksum in arrived and not is_damaged
            if is_stale:
                truth["stale"].add(entry["key"])
        truth["listed"] = set(keys)
        return truth

    def read(self, entry, name):
        file = self.work / "out" / entry.get("tar", entry["files"][name])
        data = file.read_bytes() if file.exists() else b""
        offset, size = entry["extents"][name] if "tar" in entry else (0, len(data))
        return xxhash.xxh3_64_hexdigest(data[offset : offset + size])

    def assert_check_agrees(self):
        process = self.work.start("check", "out", "--json")
        summary, messages = process.communicate()
        assert process.returncode in (0, 1), messages
        verdict, truth = json.loads(summary), self.truth()
        for kind in ("stale", "damaged", "doubled"):
            assert set(verdict[kind]) == truth[kind], (kind, messages)
        missing = set(verdict["missing"])
        assert not missing & truth["listed"]
        assert len(missing | truth["listed"]) >= verdict["expected_frames"]
        if missing or any(truth[kind] for kind in ("stale", "damaged", "doubled")):
            assert not verdict["ok"]


@pytest.mark.parametrize("layout", ["folder", "webdataset", "coco", "diligent"])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_history(work, killer, layout, seed):
    history = History(work, layout, seed, killer)
    steps = ["add", "change", "move", "delete", "empty_a_file", "kill", "kill", "render", "update"]
    for step in [*history.random.choices(steps, k=30), "update"]:
        print(step)
        getattr(history, step)()
        history.assert_check_agrees()
