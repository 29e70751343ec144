"""The exported page, opened from disk, against dbcheck and against the page with a server."""

import json
import re
from pathlib import Path

import pytest
from exporting import ODD_NAMES, database_named, export, operator
from harness import CPUTIME, hpcprof, hpcview
from viewer_table import go_to, metric_of, near, open_tree, rows, selected

pytest_plugins = ("browser", "exporting")

VIEWS = ("top-down", "bottom-up", "flat")


@pytest.fixture(params=("heat", "hip-cpu-gpu"))
def database(request):
    return database_named(request)


def url_of(database, *options):
    return export(database, "html", *options).as_uri()


def test_it_opens_on_the_overview_and_loads_nothing(page, database):
    page.open(url_of(database))
    total = page.find("[data-total]").get_attribute("data-total")
    assert float(total) == near(database.total(metric_of(page, database)))
    context = page.find("[data-card=functions] .finding").get_attribute("data-context")
    page.click("[data-card=functions] .finding")
    page.find("[role=row][aria-selected=true]")
    assert selected(page)["name"] == database.contexts[int(context)]["name"]
    assert page.script("return performance.getEntriesByType('resource')") == []
    assert not page.all("[role=alert]")


def seen_in(page, url, view, text):
    """The table and the pane beside it, after the hot path and after a search."""
    seen = []
    open_tree(page, url, view=view)
    for keys in (["HOME", "h"], ["/", text, "ENTER", "ARROW_RIGHT"]):
        page.press(*keys)
        costs = list(filter(None, page.texts(".code-line .cost, .code-line[aria-current=true]")))
        seen.append((rows(page), costs, page.texts("[role=alert]")))
    return seen


@pytest.mark.parametrize("view", VIEWS)
def test_each_view_is_as_with_a_server(page, serve, heat, view):
    stored = seen_in(page, url_of(heat), view, "burn")
    assert all(len(table) > 1 for table, _, _ in stored) and any(stored[1][1])
    for here, there in zip(stored, seen_in(page, serve(heat.path), view, "burn")):
        for row, served in zip(here[0], there[0]):
            assert row == served
        assert here[1:] == there[1:]


def test_the_flame_graph_the_plot_and_the_timeline_are_drawn(page, serve, heat):
    stored, colours = url_of(heat), """const c = arguments[0];
        const { data } = c.getContext('2d').getImageData(0, 0, c.width, c.height);
        return new Set(new Uint32Array(data.buffer)).size"""
    said = []
    for url in (stored, serve(heat.path)):
        open_tree(page, url, pane="flame")
        go_to(page, "react")
        assert page.script(colours, page.find(".flame canvas")) > 3
        said.append(page.find(".flame").get_attribute("aria-label"))
        open_tree(page, url, pane="ranks")
        go_to(page, "react")
        said.append(re.findall(r"[\d.]+", page.texts(".ranks")[0]))
    assert said[1] and said[:2] == said[2:]
    page.open(stored, page="timeline")
    page.until(lambda: any(page.script(colours, canvas) > 3 for canvas in page.all("canvas")))
    assert not page.all("[role=alert]")


def test_names_stay_text(page, odd_names):
    open_tree(page, url_of(odd_names, "--metric", "GKER"), view="flat")
    assert {row["name"] for row in rows(page)} >= set(ODD_NAMES.values())
    assert not page.all("img")


def test_one_rank_has_its_own_costs(page, heat):
    page.open(url_of(heat, "--rank", 1), page="tree", view="flat")
    expected = heat.cost("react", metric=CPUTIME, profiles=heat.profiles_with(RANK=1))
    assert go_to(page, "react")["values"][0] == near(expected)
    assert "rank 1 alone" in page.texts(".pruning")[0]


def test_a_large_tree_is_pruned_by_cost_and_says_so(page):
    count = 3000
    events = [operator("cpu_op", f"{n}_{'x' * 200}", n * n, n * n + n) for n in range(1, count + 1)]
    Path("trace.json").write_text(json.dumps({"traceEvents": events}))
    database = hpcprof("trace.json")
    result = hpcview("export", "--format", "html", "--size=1MB", "-o", "page.html", database.path)
    assert 800_000 < Path("page.html").stat().st_size <= 1_000_000

    page.open(Path("page.html").resolve().as_uri(), page="tree", view="flat")
    (notice,) = page.texts(".pruning")
    assert "1 MB" in notice and "flat rows with up to" in notice and notice in result.stderr
    assert rows(page)[0]["name"].startswith(f"{count}_")
    page.press("HOME", "END")
    page.click("[role=row] button.link", "more rows")
    page.script("arguments[0].focus()", page.find("[role=treegrid]"))
    page.press("END")
    *_, least, rest = rows(page)
    number = int(least["name"].split("_")[0])
    assert least["values"][0] == near(number * 1e-6)
    assert rest["label"] == f"{number - 1:,} rows left out of this page"
