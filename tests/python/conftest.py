import json
import os
import signal
import subprocess
import tarfile
from contextlib import suppress

import psutil
import pytest
import shadekiln
from shadekiln.__main__ import PROGRAMS

PROGRAM = PROGRAMS / "shadekiln"
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 {}\nf 1 2 3\n"

# A shell starts a background job with Ctrl-C ignored, and every child would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Workspace:
    """A scratch folder in which the program runs."""

    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    def write(self, name, contents):
        file = self / name
        file.parent.mkdir(parents=True, exist_ok=True)
        text = contents if isinstance(contents, str | bytes) else json.dumps(contents)
        file.write_bytes(text if isinstance(text, bytes) else text.encode())
        return file

    def write_assets(self, *names):
        for number, name in enumerate(names):
            self.write(name, TRIANGLE.format(number))

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, **pipes, **options
        )

    def run(self, *arguments, status=0, **options):
        """Returns stdout, and then stderr."""
        process = self.start(*arguments, **options)
        output = "".join(process.communicate())
        assert process.returncode == status, output
        return output

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status).splitlines()[0])

    def render(self, job, *options, out="out", status=0):
        self.write("job.json", job)
        return self.run("render", "job.json", "-o", out, *options, status=status)

    def lines(self, pattern):
        files = sorted(self.folder.glob(pattern))
        return [json.loads(line) for file in files for line in file.read_text().splitlines()]

    def entries(self, out="out"):
        return sorted(self.lines(f"{out}/manifest*.jsonl"), key=lambda entry: entry["index"])

    def contents(self, out):
        files = (file for file in (self / out).rglob("*") if file.is_file())
        return {str(file.relative_to(self / out)): file.read_bytes() for file in files}

    def frames(self, out="out"):
        """By key, each frame's entry and files, as a reader finds them. None may be there twice."""
        members = {}
        for file in (self / out).glob("*.tar"):
            with tarfile.open(file) as tar:
                for member in tar:
                    assert member.name not in members
                    members[member.name] = tar.extractfile(member).read()
        frames = {}
        for entry in self.entries(out):
            assert entry["key"] not in frames
            frame = frames[entry["key"]] = {
                name: members.pop(file) if "tar" in entry else (self / out / file).read_bytes()
                for name, file in entry["files"].items()
            }
            # The rest tells when and where it was written.
            frame["json"] = json.loads(frame["json"]) if "tar" in entry else entry
            del frame["json"]["index"]
        assert not members
        return frames


def pytest_exception_interact():
    """What a failed test left running would starve the later ones."""
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="session")
def cuda():
    try:
        shadekiln.eval("lambert", [0, 0, 1], [0, 0, 1], device="cuda")
    except shadekiln.InputError as error:
        if "SHADEKILN_REQUIRE_GPU" in os.environ:
            raise
        pytest.skip(str(error))
    return "cuda"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return request.getfixturevalue("cuda") if request.param == "cuda" else "cpu"
