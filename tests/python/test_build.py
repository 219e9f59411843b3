"""Which GPUs a build is for, whatever nvidia-smi says."""

import subprocess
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
