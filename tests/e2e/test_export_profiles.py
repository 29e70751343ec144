"""The formats for profiles, each read by the program that it is for."""

import base64
import csv
import html
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from exporting import ODD_NAMES, base, costliest, database_named, export, main_metric, totals
from harness import CPUTIME, needs, run

pytest_plugins = ("browser", "exporting")

FLAMEGRAPH = Path("/usr/share/perl5/Devel/NYTProf/flamegraph.pl")
FOREIGN = ("cpu-threads", "cuda-pc-sampling", "hip-cpu-gpu", "mpi-cuda", "mpi-openmp-lulesh")


@pytest.fixture(params=("heat", "odd_names", *FOREIGN))
def database(request):
    return database_named(request)


def scale_of(unit):
    return 1e9 if unit.startswith("nano") else 1


def assert_total(whole, total, scale):
    """To the nearest unit. dbcheck adds in another order, which can tip the last digit."""
    assert abs(whole - total * scale) <= 0.5 + 1e-13 * whole


def near(value, scale, database):
    """Each context's rounding is within one unit, and they mostly cancel."""
    return pytest.approx(value * scale, abs=len(database.contexts) ** 0.5)


def pprof(*arguments):
    result = run("go", "tool", "pprof", *arguments)
    assert result.stderr in ("", "Main binary filename not available.\n")
    return result.stdout


@needs("go")
def test_pprof_has_every_total(database):
    raw = pprof("-raw", export(database, "pprof"))
    heading, *lines = raw.split("Samples:\n")[1].split("\nLocations")[0].splitlines()
    units = dict(entry.removesuffix("[dflt]").rsplit("/", 1) for entry in heading.split())
    columns = zip(*(map(int, line.split(":")[0].split()) for line in lines))
    sums = dict(zip(units, map(sum, columns), strict=True))
    assert set(sums) == {base(metric) for metric in totals(database)}
    for metric, total in totals(database).items():
        assert_total(sums[base(metric)], total, scale_of(units[base(metric)]))


def pprof_top(path, *options):
    """Own and inclusive costs by name."""
    text = pprof("-top", "-nodefraction=0", "-edgefraction=0", *options, path)
    rows = re.findall(r"(?m)^ *(\d+)\w* +\S+% +\S+% +(\d+)\w* +\S+%  (.*)$", text)
    return {name: (int(own), int(whole)) for own, whole, name in rows}


@needs("go")
def test_pprof_has_the_costs_of_functions(database):
    metric = main_metric(database)
    scale = 1e9 if metric.endswith("(sec)") else 1
    path = export(database, "pprof", "--metric", metric)
    top = pprof_top(path, "-unit=ns" if scale > 1 else "-unit=count")
    top = {re.sub(r" \((partial-)?inline\)$", "", name): costs for name, costs in top.items()}
    for name, own, inclusive in costliest(database, metric):
        assert top[name] == (near(own, scale, database), near(inclusive, scale, database))


@needs("go")
def test_pprof_has_lines_and_inlining(heat):
    top = pprof_top(export(heat, "pprof"), "-lines", "-unit=ns")
    expected, found = Counter(), Counter()
    for context in heat.contexts.values():
        if context["kind"] == "line" and "heat" in Path(context["file"]).name and context["line"]:
            expected[context["line"]] += context["self"].get(CPUTIME, 0)
    for name, (own, _) in top.items():
        if line := re.search(r"heat[^/]*:(\d+)", name):
            found[int(line[1])] += own
    assert +expected
    assert +found == {line: near(cost, 1e9, heat) for line, cost in (+expected).items()}
    inlined = {c["name"] for c in heat.contexts.values() if c["relation"] == "inlined"}
    marked = [name for name in top if name.endswith("inline)")]
    assert all(any(name.startswith(f"{function} ") for name in marked) for function in inlined)


def annotated(path, *options):
    """Each function's cost in the first event, whatever file its lines are in."""
    plain = ("--threshold=100", "--auto=no", "--show-percs=no")
    result = run("callgrind_annotate", *plain, *options, path)
    assert result.stderr == ""
    costs = Counter()
    table = result.stdout.split("file:function")[1]
    for cost, name in re.findall(r"(?m)^ *([\d,]+) +[^:\n]*:(.*)$", table):
        costs[name] += int(cost.replace(",", ""))
    return costs


@needs("callgrind_annotate")
def test_callgrind_has_the_totals_and_the_costs_of_functions(database):
    metric = main_metric(database)
    path = export(database, "callgrind", "--metric", metric)
    events = re.findall(r"(?m)^event: (\w+) : (.*) \((\w+)\)$", path.read_text())
    assert {name for _, name, _ in events} == {base(metric) for metric in totals(database)}
    by_base = {base(metric): total for metric, total in totals(database).items()}
    for event, name, unit in events[1:3]:
        costs = annotated(path, f"--show={event}", f"--sort={event}")
        assert_total(costs.total(), by_base[name], scale_of(unit))

    scale = scale_of(events[0][2])
    own_costs = annotated(path, f"--show={events[0][0]}")
    inclusive_costs = annotated(path, f"--show={events[0][0]}", "--inclusive=yes")
    assert_total(own_costs.total(), database.total(metric), scale)
    for name, own, inclusive in costliest(database, metric):
        levels = re.compile(re.escape(name) + r"('\d+)?( \[(\[vdso\]|[^[]*)\])?")
        found = sum(cost for key, cost in own_costs.items() if levels.fullmatch(key))
        assert found == near(own, scale, database)
        outermost = (c for k, c in inclusive_costs.items() if name in (k, k.rsplit(" [", 1)[0]))
        # Lines in other files are listed once more, apart.
        assert max(outermost) == near(inclusive, scale, database)


@pytest.mark.skipif(not FLAMEGRAPH.exists(), reason="needs libdevel-nytprof-perl")
def test_flamegraph_draws_the_folded_stacks(database):
    metric = main_metric(database)
    scale = 1e9 if metric.endswith("(sec)") else 1
    path = export(database, "folded", "--metric", metric)
    drawn = run("perl", FLAMEGRAPH, path)
    assert drawn.stderr == ""
    boxes = re.findall(r"<title>(.*?) \(([\d,]+) samples", drawn.stdout)
    widths = {html.unescape(name): int(width.replace(",", "")) for name, width in boxes}
    assert_total(widths["all"], database.total(metric), scale)

    lines = [line.rsplit(" ", 1) for line in path.read_text().splitlines()]
    assert len({stack for stack, _ in lines}) == len(lines)
    own_costs = Counter()
    for stack, weight in lines:
        name = stack.split(";")[-1].replace("\\x3b", ";").replace("\\x20", " ")
        own_costs[name] += int(weight)
    for name, own, _ in costliest(database, metric):
        assert own_costs[name] == near(own, scale, database)


def through_speedscope(page, readers, path):
    """Loads the file as speedscope's command does, and takes what its page then exports."""
    content = base64.b64encode(path.read_bytes()).decode()
    Path("load.js").write_text(f'speedscope.loadFileFromBase64("a.speedscope.json", "{content}")')
    index = readers / "node_modules" / "speedscope" / "dist" / "release" / "index.html"
    page.driver.get("about:blank")
    page.driver.get(f"{index.as_uri()}#localProfilePath={Path('load.js').resolve()}")
    page.script("""URL.createObjectURL = (blob) => void blob.text().then((t) => (window.saved = t));
                   HTMLAnchorElement.prototype.click = () => {};""")
    button = """return [...document.querySelectorAll('div')]
        .findLast((each) => each.textContent.endsWith('Export'))"""
    page.script("arguments[0].click()", page.until(lambda: page.script(button), "the profile"))
    return json.loads(page.until(lambda: page.script("return window.saved"), "the export"))


def own_costs_in(profile, frames):
    costs, stack, last = Counter(), [], 0
    for event in profile["events"]:
        if stack:
            costs[frames[stack[-1]]["name"]] += event["at"] - last
        last = event["at"]
        stack.append(event["frame"]) if event["type"] == "O" else stack.pop()
    return costs


@pytest.mark.parametrize("name", ["heat", "odd_names"])
def test_speedscope_imports_every_metric(name, request, page, readers):
    database = request.getfixturevalue(name)
    saved = through_speedscope(page, readers, export(database, "speedscope"))
    profiles = {profile["name"]: profile for profile in saved["profiles"]}
    assert set(profiles) == {base(metric) for metric in totals(database)}
    for metric, total in totals(database).items():
        costs = own_costs_in(profiles[base(metric)], saved["shared"]["frames"])
        assert costs.total() == pytest.approx(total, abs=1e-9)
        for function, own, _ in costliest(database, metric):
            assert costs[function] == pytest.approx(own, abs=1e-9 * len(database.contexts) ** 0.5)


def read_csv(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file, strict=True))


def test_csv_has_every_context_and_metric(database):
    rows = {int(row["context"]): row for row in read_csv(export(database, "csv"))}
    expected = {id: c for id, c in database.contexts.items() if c["inclusive"]}
    assert set(rows) == set(expected)
    for id, context in expected.items():
        assert rows[id]["parent_context"] == ("" if id == 0 else str(context["parent"]))
    for metric in totals(database):
        for cost in ("inclusive", "exclusive"):
            found = [float(rows[id][f"{metric} {cost}"]) for id in expected]
            values = [context[cost].get(metric, 0) for context in expected.values()]
            assert found == pytest.approx(values, rel=1e-10, abs=0)


def test_names_stay_text_in_csv(odd_names):
    names = {row["function"] for row in read_csv(export(odd_names, "csv"))}
    assert names >= set(ODD_NAMES.values()) - {"=1+1"} | {"'=1+1"}
    assert "=1+1" not in names
