import re
import subprocess
import sys
from pathlib import Path

import pytest
import shadekiln

ROOT = Path.cwd()
OF_EVERY_SYSTEM = r"lib(c|m|z|dl|rt|pthread|stdc\+\+|gcc_s)\.so"


def run(work, *command):
    done = subprocess.run(command, cwd=work.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheel_works_in_a_fresh_environment(work):
    (wheel,) = ROOT.glob("build-wheel/dist/*.whl")
    run(work, sys.executable, "-m", "venv", "--without-pip", "env")
    run(work, sys.executable, "-m", "pip", "--python", "env", "install", "--no-compile", wheel)
    work.write_assets("bunny.obj")
    run(
        work,
        "env/bin/shadekiln",
        "render",
        "bunny.obj",
        "-o",
        "out",
        "--size",
        "16",
        "--views",
        "2",
    )
    assert shadekiln.Dataset(work / "out")[0]["rgb"].any()
    assert "--repetitions" in run(work, "env/bin/shadekiln", "report", "--help")
    assert "views/spot" in run(work, "env/bin/shadekiln-bench", "--benchmark_list_tests")
    with pytest.raises(AssertionError, match=r"pip install .shadekiln\[ray\]"):
        run(work, "env/bin/shadekiln", "ray")

    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.DOTALL)
    assert "(8, 128, 128, 4)" in run(work, "env/bin/python", "-c", example)

    (package,) = work.folder.glob("env/lib/*/site-packages/shadekiln")
    libraries = re.findall(
        r"(\S+) => (.*)", run(work, "ldd", *package.glob("_core*.so"), *package.glob("[bl]i[nb]/*"))
    )
    outside = {name for name, place in libraries if str(work.folder) not in place}
    assert len(libraries) > 20
    assert not [name for name in outside if not re.match(OF_EVERY_SYSTEM, name)]


def test_a_cmake_project_finds_the_installed_library_after_it_has_moved(work):
    run(work, "cmake", "--install", ROOT / "build", "--prefix", work / "first")
    (work / "first").rename(work / "prefix")
    run(work, "cp", "-r", ROOT / "docs/examples/cmake", "project")
    run(work, "cmake", "-S", "project", "-B", "build", f"-DCMAKE_PREFIX_PATH={work / 'prefix'}")
    run(work, "cmake", "--build", "build")
    work.write(
        "pyramid.obj",
        "v -1 0 -1\nv -1 0 1\nv 1 1 1\nv 1 1 -1\nv 0 -1 0\n"
        "f 1 2 3 4\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n",
    )
    assert re.search(
        r"the centre is [1-9]\d* \d+ \d+ 255", run(work, "build/render-a-frame", "pyramid.obj")
    )
    assert "ggx" in run(work, "prefix/bin/shadekiln", "models")


def test_a_missing_dependency_names_the_command_that_installs_it(work):
    options = ("-DSHADEKILN_CUDA=OFF", "-DCMAKE_DISABLE_FIND_PACKAGE_glm=ON")
    with pytest.raises(
        AssertionError, match=r"(?s)Not found: glm.*sudo apt-get install .*libglm-dev"
    ):
        run(work, "cmake", "-S", ROOT, "-B", "build", *options)
