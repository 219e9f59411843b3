"""Lays the results out as one self-contained HTML page."""

from importlib.resources import files
from typing import Any

from shadekiln.bench_results import BenchResults
from shadekiln.report import figures
from shadekiln.report.costs import KINDS, PRECISIONS, Line
from shadekiln.report.markup import Markup, join, number_cell, picture, table, tag
from shadekiln.report.samples import Samples

Json = dict[str, Any]


def status_cell(passed: bool, holds: bool = True) -> Markup:
    if not passed:
        return tag("td", "FAILS", class_="fail")
    return (
        tag("td", "holds", class_="ok")
        if holds
        else tag("td", "broken, not claimed", class_="note")
    )


def cost_row(line: Line) -> Markup:
    def number(key: str) -> float | None:
        value = line[key]
        return None if value is None else float(value)

    cells = [tag("td", tag("a", str(line["model"]), href=f"#{line['model']}"))]
    cells += [tag("td", str(line[key])) for key in ("precision", "device")]
    for kind in KINDS:
        rate, spread = number(f"{kind}_per_second"), number(f"{kind}_spread")
        note = "" if spread is None else f" ±{spread:.1%}"
        cells.append(
            number_cell(rate and rate / 1e9, ",.1f" if (rate or 0) > 1e10 else ".3f", note)
        )
    cells.append(number_cell(number("bandwidth_share"), ".0%"))
    cells += [number_cell(number("registers"), ".0f"), number_cell(number("occupancy"), ".0%")]
    return tag("tr", *cells, data_precision=line["precision"], data_device=line["device"])


def cost_section(lines: list[Line], bench: BenchResults) -> Markup:
    devices = list(dict.fromkeys(str(line["device"]) for line in lines))
    if not devices:
        return tag("p", "No model was timed.", class_="fail")

    def choice(name: str, options: list[str]) -> Markup:
        menu = tag("select", *(tag("option", option) for option in [*options, "all"]), name=name)
        return tag("label", f"{name} ", menu)

    bandwidth = float(lines[0]["measured_bandwidth"] or 0) / 1e9
    headings = ["Model", "Precision", "Device", "In registers", "Streamed", "Sample", "In a frame"]
    headings += ["Share of bandwidth", "Registers", "Occupancy"]
    return join(
        [
            tag(
                "p",
                "Rates are billions of calls a second, with their spread over repetitions. "
                "Compare models by the rate in registers: on a GPU, streaming is bound by memory, "
                "and a model that ignores an input does not read it. Measured bandwidth on "
                f"{devices[0]}: {bandwidth:,.0f} GB/s. Click a heading to sort.",
            ),
            tag("p", "The GPU was not timed.", class_="note") if "cuda" not in devices else "",
            picture(figures.cost_chart(lines, devices[0]), "Evaluations per second of each model"),
            tag(
                "p",
                choice("device", devices),
                choice("precision", sorted(PRECISIONS, key="f32".__ne__)),
            ),
            table(headings, map(cost_row, lines), id="costs", class_="sortable"),
            tag("p", f"Skipped: {len(bench.skipped)} benchmarks.", class_="quiet")
            if bench.skipped
            else "",
        ]
    )


def validity_section(verdicts: list[Json]) -> Markup:
    def row(verdict: Json) -> Markup:
        laws = [law for law in verdict["laws"] if not law["as_published"]]
        cells = [tag("td", tag("a", verdict["name"], href=f"#{verdict['name']}"))]
        cells.append(tag("td", "passes", class_="ok") if verdict["passed"] else status_cell(False))
        cells.append(
            tag("td", ", ".join(dict.fromkeys(law["law"] for law in laws if not law["holds"])))
        )
        for precision in ("f32", "f16"):
            rows = [r for r in verdict["accuracy"] if r["precision"] == precision]
            cells.append(number_cell(max(r["relative"]["p99"] for r in rows), ".1e"))
        gain = max(law["deviation"] for law in laws if law["law"] == "energy")
        return tag("tr", *cells, number_cell(gain, "+.1%"))

    headings = ["Model", "verify", "Laws that it breaks", "f32 error, 99th percentile"]
    headings += ["f16 error, 99th percentile", "Largest energy gain"]
    return table(headings, map(row, verdicts), class_="sortable")


def accuracy_details(verdict: Json) -> Markup:
    def row(entry: Json) -> Markup:
        return tag(
            "tr",
            tag("td", f"{entry['device']} {entry['precision']} against {entry['against']}"),
            status_cell(entry["passed"]),
            number_cell(entry["tolerance_ulps"], "g"),
            *(number_cell(entry["ulps"][key], ",.1f") for key in ("median", "p99", "max")),
            number_cell(entry["relative"]["p99"], ".1e"),
            number_cell(entry["nan"] + entry["infinite"], "d"),
            tag(
                "td",
                tag("details", tag("summary", "command"), tag("code", entry["worst"]["command"])),
            ),
        )

    headings = [
        "Accuracy",
        "",
        "Tolerance, ULPs",
        "Median ULPs",
        "99% ULPs",
        "Most ULPs",
        "99% relative",
    ]
    images = ", ".join(
        f"{i['share_within_one_step']:.3%} in {i['precision']}"
        for i in verdict["images"]
        if "share_of_noise" not in i
    )
    return join(
        [
            table([*headings, "NaN or ∞", "Worst input"], map(row, verdict["accuracy"])),
            tag("p", f"Pixels within 1/255 of the CPU's: {images}.", class_="quiet")
            if images
            else "",
        ]
    )


def law_row(law: Json) -> Markup:
    return tag(
        "tr",
        tag("td", law["law"], ", as published" if law["as_published"] else ""),
        status_cell(law["passed"], law["holds"]),
        number_cell(law["deviation"], ".3g"),
        tag("td", law["measure"], class_="quiet", title=law["where"]),
    )


def model_section(model: Json, verdict: Json, samples: Samples) -> Markup:
    name = model["name"]
    balls = [
        tag(
            "figure",
            picture(form.ball, f"A ball under {name}"),
            tag("figcaption", form.name if len(samples.forms) > 1 else ""),
        )
        for form in samples.forms
    ]
    published = [p["meaning"] for p in model["parameters"] if p["name"] == "as_published"]
    laws = [
        law
        for law in verdict["laws"]
        if not (law["as_published"] and law["claimed"] and law["holds"])
    ]
    return tag(
        "section",
        tag("h3", name, id=name),
        tag("p", model["summary"], " ", tag("span", model["citation"] + ".", class_="quiet")),
        tag("p", tag("code", "S = " + model["formula"])),
        *(tag("p", f"As published: {difference}.") for difference in published),
        tag(
            "div",
            *balls,
            table(["Law", "", "Deviation", "Measured as"], map(law_row, laws)),
            class_="side-by-side",
        ),
        picture(
            figures.model_plots(samples, verdict["albedo"]),
            f"Lobes, albedo and error maps of {name}",
        ),
        accuracy_details(verdict),
    )


def summary(verify: Json, bench: BenchResults) -> Markup:
    passed = sum(verdict["passed"] for verdict in verify["models"])
    checked = f"Checked on the CPU and on {verify['device_name']}."
    return join(
        [
            tag(
                "p",
                f"GPU timed: {bench.context.get('gpu')} · {bench.context.get('num_cpus')} CPU "
                f"threads · {str(bench.context.get('date'))[:10]}",
                class_="quiet",
            ),
            tag(
                "p",
                tag(
                    "b",
                    f"{passed} of {len(verify['models'])} models pass. ",
                    class_="ok" if verify["passed"] else "fail",
                ),
                checked if verify["gpu_checked"] else "The GPU was not checked.",
            ),
        ]
    )


def write_page(
    models: list[Json],
    verify: Json,
    bench: BenchResults,
    lines: list[Line],
    samples: list[Samples],
    subsurface: Markup,
) -> str:
    verdicts = {verdict["name"]: verdict for verdict in verify["models"]}
    tolerance, resources = verify["tolerance"], files("shadekiln.report")
    body = [
        tag("h1", "Shading models: cost, accuracy and validity"),
        summary(verify, bench),
        tag("h2", "Cost"),
        cost_section(lines, bench),
        tag("h2", "Accuracy and physics"),
        tag(
            "p",
            f"A result is right if it lies within {tolerance['ulps']:g} ULPs of the range that f64 "
            f"takes as the inputs move by {tolerance['input_ulps']:g} ULPs. The errors shown are "
            "relative to f64 with no such allowance, over the whole range of each parameter, so "
            "sharp highlights make them large.",
        ),
        validity_section([verdicts[model["name"]] for model in models]),
        tag("h2", "GGX in half precision"),
        tag(
            "p",
            "Five ways to write D that are equal on paper, run in f16 on "
            f"{verify['ggx_study']['device']}. The textbook form cancels and overflows. Clamping "
            "after k × k overflows adds energy; dividing by π first loses only what lies above "
            "65504.",
        ),
        picture(
            figures.ggx_study_plots(verify["ggx_study"]),
            "Error and projected area of each form of D",
        ),
        subsurface,
        tag("h2", "The models"),
        tag(
            "p",
            "Plots use the default parameters, and rough glass; dashed lines are the published "
            "forms. Error maps cover the hemisphere of light directions, include the rounding of "
            "the inputs, and are blank where eval is below 0.0001.",
        ),
        *(model_section(m, verdicts[m["name"]], s) for m, s in zip(models, samples, strict=True)),
        tag("script", Markup((resources / "page.js").read_text("utf-8"))),
    ]
    head = tag(
        "head",
        Markup('<meta charset="utf-8"><meta name="viewport" content="width=device-width">'),
        tag("title", "Shadekiln report"),
        tag("style", Markup((resources / "page.css").read_text("utf-8"))),
    )
    return "<!doctype html>" + tag("html", head, tag("body", *body), lang="en")
