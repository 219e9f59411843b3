import csv
import json
import re
import sys

import pytest
from shadekiln.__main__ import PROGRAMS
from shadekiln.report.__main__ import main
from shadekiln.report.program import Program
from shadekiln.report.subsurface import STUDY, Effort, score_scene


def report(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["report", *map(str, arguments)])
        return main()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    assert report("-o", out, "--model=half_lambert", "--repetitions=2") == 0
    return out


def test_the_page_is_whole_and_self_contained(folder):
    page = (folder / "report.html").read_text()
    assert "1 of 1 models pass" in page
    assert "broken, not claimed" in page
    # The chart, the GGX study, a ball for each form, and the model's plots.
    assert re.findall(r'src="(\w+):', page) == ["data"] * 5
    assert "http" not in re.sub(r'src="[^"]*"', "", page)


def test_the_csv_has_every_kind_of_cost(folder):
    with (folder / "costs.csv").open() as stream:
        lines = [line for line in csv.DictReader(stream) if line["device"] == "cpu"]
    assert [line["precision"] for line in lines] == ["f64", "f32", "f16"]
    for line in lines:
        for kind in ("registers", "stream", "sample", "frame"):
            assert float(line[f"{kind}_per_second"]) > 0
            assert float(line[f"{kind}_spread"]) >= 0


def test_gpu_rows_are_timed_or_visibly_skipped(folder):
    bench = json.loads((folder / "bench.json").read_text())
    rows = [row for row in bench["benchmarks"] if "/cuda/" in row["name"]]
    skipped = bench["context"]["gpu"].startswith("none")
    assert rows
    assert all(("skipped" in row.get("error_message", "")) == skipped for row in rows)
    assert ("The GPU was not timed" in (folder / "report.html").read_text()) == skipped


def test_a_failure_sets_the_status_and_text_stays_text(folder, tmp_path):
    verify = json.loads((folder / "verify.json").read_text())
    verify["passed"] = verify["models"][0]["passed"] = False
    (tmp_path / "verify.json").write_text(json.dumps(verify))
    bench = json.loads((folder / "bench.json").read_text().replace("/cpu/", "/cuda/"))
    bench["context"]["gpu"] = "=1+1<b>"
    (tmp_path / "bench.json").write_text(json.dumps(bench))

    assert report("-o", tmp_path / "out", "--reuse", tmp_path) == 1
    page = (tmp_path / "out/report.html").read_text()
    assert "FAILS" in page
    assert "=1+1&lt;b&gt;" in page
    assert ",'=1+1<b>" in (tmp_path / "out/costs.csv").read_text()


def test_bad_input_is_named_and_nothing_is_overwritten(folder, tmp_path, capsys):
    assert report("-o", folder) == 2
    assert "is not empty" in capsys.readouterr().err
    assert report("-o", tmp_path / "new", "--model=gxx") == 2
    assert "did you mean 'ggx'" in capsys.readouterr().err
    assert not (tmp_path / "new").exists()


def test_subsurface_techniques_are_scored_against_the_walk():
    program = Program(PROGRAMS, "cpu")
    results = score_scene(program, STUDY["scenes"]["ball, from the side"], Effort(16, 128))
    errors = {name: result.error for name, result in results.items()}
    assert min(errors, key=errors.get) in ("random_walk", "texture_diffusion")
    assert 0 < errors["random_walk"] < 0.2 < errors["single_scatter"]
