"""The installed command: the compiled program, and the subcommands that are written in Python."""

import os
import signal
import subprocess
import sys
from importlib import import_module
from pathlib import Path

PROGRAMS = Path(__file__).parent / "bin"
SUBCOMMANDS = {
    "ray": ("shadekiln.ray.command", "Render a dataset on a Ray cluster"),
    "report": ("shadekiln.report.__main__", "Time and verify the models, and write one HTML page"),
    "compare-bench": ("shadekiln.compare_bench", "Compare two runs of shadekiln-bench"),
}


def become(name: str) -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that is inherited.
    os.execv(PROGRAMS / name, [name, *sys.argv[1:]])


def bench() -> None:
    become("shadekiln-bench")


def main() -> int:
    first = sys.argv[1] if len(sys.argv) > 1 else "--help"
    if first in ("-h", "--help"):
        print(subprocess.check_output([PROGRAMS / "shadekiln", "--help"], text=True).rstrip())
        for name, (_, summary) in SUBCOMMANDS.items():
            print(f"  {name:<28}{summary}")
        return 0 if len(sys.argv) > 1 else 2
    if first not in SUBCOMMANDS:
        become("shadekiln")
    del sys.argv[1]
    try:
        command = import_module(SUBCOMMANDS[first][0])
    except ModuleNotFoundError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return int(command.main())


if __name__ == "__main__":
    sys.exit(main())
