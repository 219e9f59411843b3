"""Which GPUs a build is for, whatever nvidia-smi says, the device's tables, and the includes."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

COMMON = "75-virtual;80-real;90-real"
SCRIPT = """
include({})
shadekiln_choose_architectures(chosen)
message("chose ${{chosen}}, and leaked '${{architectures}}${{cards}}'")
"""


@pytest.mark.parametrize(
    ("answer", "status", "chosen", "warning"),
    [
        ("9.0\n8.6\n9.0", 0, "90;86", ""),
        ("Driver/library version mismatch\nNVML library version: 535.1", 18, COMMON, "mismatch"),
        ("No devices were found", 6, COMMON, "No devices"),
        ("12.0", 0, "90-virtual", "sm_120"),
        ("6.1", 0, COMMON, "too old"),
    ],
)
def test_any_answer_gives_a_build_that_works(work, answer, status, chosen, warning):
    work.write("smi", f"#!/bin/sh\necho '{answer}'\nexit {status}\n").chmod(0o755)
    work.write("nvcc", "#!/bin/sh\nprintf 'compute_%s\\n' 50 61 75 80 86 90\n").chmod(0o755)
    work.write("try.cmake", SCRIPT.format(Path("cmake/CudaArchitectures.cmake").resolve()))
    tools = [
        f"-DSHADEKILN_NVIDIA_SMI={work / 'smi'}",
        f"-DCUDAToolkit_NVCC_EXECUTABLE={work / 'nvcc'}",
    ]
    output = subprocess.check_output(
        ["cmake", *tools, "-P", work / "try.cmake"], stderr=subprocess.STDOUT, text=True
    )
    assert f"chose {chosen}, and leaked ''" in output
    assert warning in " ".join(output.split()) and ("Warning" in output) == bool(warning)


@pytest.mark.parametrize(
    ("includes", "fault"),
    [
        ({"host/a/x.h": "host/b/deep/y.h", "host/b/y.h": "kernels/math/z.h"}, ""),
        ({"host/a/x.h": "host/b/deep/y.h", "host/b/y.h": "host/a/deep/x.h"}, "in a circle"),
        ({"host/a/p/x.h": "host/a/q/y.h", "host/a/q/y.h": "host/a/p/x.h"}, "in a circle"),
        ({"kernels/math/x.h": "kernels/film/y.h"}, "of a later folder"),
    ],
)
def test_the_linter_finds_folders_that_include_each_other(work, includes, fault):
    for file, header in includes.items():
        work.write(file, f'#include "{header}"\n')
    command = [sys.executable, Path("scripts/check_includes.py").resolve(), *includes]
    result = subprocess.run(command, cwd=work / ".", capture_output=True, text=True, check=False)
    assert fault in result.stderr and result.returncode == bool(fault)


@pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")
def test_constant_tables_reach_the_device(work):
    """nvcc can leave one as zeros without a word, which no test on the CPU would show."""
    source = work.write(
        "tables.cu",
        """#include "kernels/math/sobol.h"
#include "kernels/math/srgb.h"
__global__ void read(float* out, int i) {
  *out = shadekiln::sobol_digits(i, i) + shadekiln::srgb_byte_to_linear(i);
}""",
    )
    flags = ["-std=c++20", "--expt-relaxed-constexpr", "-w", "-I.", "-ptx"]
    subprocess.run(["nvcc", *flags, source, "-o", work / "tables.ptx"], check=True)
    tables = re.findall(
        r"^\.(?:global|const) .*shadekiln.*", (work / "tables.ptx").read_text(), re.MULTILINE
    )
    assert len(tables) == 2 and all(re.search(r"= \{.*[1-9]", table) for table in tables), tables
