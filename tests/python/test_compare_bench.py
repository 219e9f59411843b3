import json

import pytest
from shadekiln.bench_results import InputError, read_bench_results
from shadekiln.compare_bench import compare


def results(file, times_by_name, unit="ms"):
    runs = [
        {"run_name": name, "run_type": "iteration", "real_time": time, "time_unit": unit}
        for name, times in times_by_name.items()
        for time in times
    ]
    file.write_text(json.dumps({"benchmarks": runs}))
    return read_bench_results(file)


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([10, 10.1, 9.9], [11, 11.1, 10.9], "SLOWER"),
        ([10, 10.1, 9.9], [9, 9.1, 8.9], "FASTER"),
        ([10, 12, 8], [11, 13, 9], "within noise"),
        ([10, 10, 10], [10.1, 10.1, 10.1], "within noise"),
        ([10], [20], "unknown"),
    ],
)
def test_a_difference_counts_only_above_the_noise(tmp_path, before, after, verdict):
    lines = compare(results(tmp_path / "a", {"x": before}), results(tmp_path / "b", {"x": after}))
    assert verdict in lines[0]


def test_units_and_unmatched_rows(tmp_path):
    before = results(tmp_path / "a", {"x": [1, 1, 1], "gone": [1]})
    lines = compare(before, results(tmp_path / "b", {"x": [1000] * 3}, "us"))
    assert "within noise" in lines[0]
    assert "only in the first run" in lines[1]


def test_another_kind_of_file_is_named(tmp_path):
    (tmp_path / "notes.json").write_text("[1]")
    with pytest.raises(InputError, match=r"notes\.json is not"):
        read_bench_results(tmp_path / "notes.json")
