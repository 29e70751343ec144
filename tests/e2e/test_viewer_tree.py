"""The viewer's tree table, against dbcheck."""

import json
from collections import Counter

import pytest

from browser import real
from harness import CPUTIME
from viewer_table import (
    DEPTH,
    WIDTH,
    each_database,
    go_to,
    metric_of,
    near,
    open_tree,
    read_number,
    rows,
    selected,
)

pytest_plugins = ["browser", "viewer_table"]


def assert_agrees_with_dbcheck(shown, database, metric):
    """In the table a call lies beside its line, so a line keeps only its own cost."""
    assert shown
    for row in shown:
        context = database.contexts[int(row["key"])]
        if row["kind"] != "line":
            assert row["values"][0] == near(context["inclusive"].get(metric, 0))
        assert row["values"][1] == near(context["exclusive"].get(metric, 0))
        assert list(map(read_number, row["texts"])) == pytest.approx(row["values"], rel=0.0051)
        share = float(row["shares"][0].strip("<>%") or 0)
        assert share == pytest.approx(100 * row["values"][0] / database.total(metric), abs=0.101)


@each_database
def test_top_down_opens_on_the_hot_path(page, serve, database):
    open_tree(page, serve(database.path))
    shown = rows(page)
    assert_agrees_with_dbcheck(shown, database, metric_of(page, database))
    assert selected(page)["level"] > 2
    for row, below in zip(shown, shown[1:]):
        if row["open"]:
            assert below["level"] == row["level"] + 1
        if below["open"]:
            assert row["open"], "only the first, costliest child is open"


@each_database
@pytest.mark.parametrize("view", ["bottom-up", "flat"])
def test_functions_add_up_over_their_callers(page, serve, database, view):
    open_tree(page, serve(database.path), view=view)
    metric = metric_of(page, database)
    own = Counter()
    for context in database.contexts.values():
        if context["kind"] == "function":
            own[context["name"]] += context["exclusive"].get(metric, 0)
    top = rows(page)[0]
    cost = max(own.values())
    tied = [name for name in own if own[name] == near(cost)]  # costs are counts of samples
    (name,) = (name for name in tied if name.startswith(top["name"]))
    assert top["selected"]
    assert top["values"] == near([database.cost(name, metric=metric), cost])
    page.press("ARROW_RIGHT")
    below = [row["values"][1] for row in rows(page) if row["level"] == 2]
    if view == "bottom-up":
        assert sum(below) == near(cost)
    assert below == sorted(below, reverse=True)


def test_the_keyboard_walks_the_tree(page, serve, heat):
    open_tree(page, serve(heat.path))
    page.press("c")
    assert {row["level"] for row in rows(page)} == {1}
    assert selected(page)["label"] == "main thread"
    page.press("ARROW_RIGHT", "ARROW_RIGHT")
    assert (selected(page)["label"], selected(page)["open"]) == ("main", False)
    page.press("ENTER", "ARROW_DOWN")
    assert (selected(page)["kind"], selected(page)["level"]) == ("loop", 3)
    page.press("ARROW_LEFT", "ARROW_LEFT")
    assert (selected(page)["label"], selected(page)["open"]) == ("main", False)
    page.press("h")
    assert selected(page)["level"] > 3
    grid = page.find("[role=treegrid]")
    active = page.find("#" + grid.get_attribute("aria-activedescendant"))
    assert active.get_attribute("data-key") == selected(page)["key"]
    page.press("END")
    assert rows(page)[-1]["selected"]
    page.press("HOME", "*")
    assert rows(page)[0]["selected"]
    assert_agrees_with_dbcheck(rows(page), heat, CPUTIME)
    kinds = {row["kind"] for row in rows(page)}
    go_to(page, "diffuse")  # on a busy machine, MPI's waiting fills the first screen
    kinds |= {row["kind"] for row in rows(page)}
    page.press(*["ARROW_DOWN"] * 5)
    kinds |= {row["kind"] for row in rows(page)}
    assert {"entry", "function", "loop", "inlined", "line"} <= kinds


def test_keys_that_come_before_an_answer_are_not_lost(page, serve, heat):
    open_tree(page, serve(heat.path), view="bottom-up")
    page.press("\ue014" * 4)  # four times the right arrow, without a pause
    assert selected(page)["level"] == 3


def test_a_heading_sorts_and_keeps_the_selection(page, serve, heat):
    open_tree(page, serve(heat.path), view="flat")
    key = go_to(page, "diffuse")["key"]
    page.click("[role=columnheader] button", "inclusive")
    values = [row["values"][0] for row in rows(page)]
    assert values == sorted(values, reverse=True) and values[0] >= heat.cost("main") * 0.999
    page.click("[role=columnheader] button", "inclusive")
    values = [row["values"][0] for row in rows(page)]
    assert values == sorted(values) and selected(page)["key"] == key
    assert page.texts("[aria-sort=ascending] .subtitle") == ["inclusive"]


def test_the_selection_follows_into_another_view(page, serve, heat):
    open_tree(page, serve(heat.path))
    key = go_to(page, "burn")["key"]
    page.press("b")
    assert (selected(page)["label"], selected(page)["level"]) == ("burn", 1)
    page.press("t")
    assert selected(page)["key"] == key


def test_zoom_shows_one_subtree(page, serve, heat):
    open_tree(page, serve(heat.path))
    react = go_to(page, "react")
    page.press("z")
    top = [row for row in rows(page) if row["level"] == 1]
    assert [(row["key"], row["shares"][0], row["open"]) for row in top] == [
        (react["key"], "100%", True)
    ]
    assert top[0]["values"][0] == near(heat.cost("react"))
    page.find(".chip", "react")
    page.press("Z")
    assert (rows(page)[0]["label"], selected(page)["level"]) == ("main thread", react["level"])


def test_a_hidden_function_gives_its_cost_to_its_caller(page, serve, heat):
    open_tree(page, serve(heat.path), view="flat")
    go_to(page, "burn")
    page.press(".")
    page.click(".menu button", "Hide this function")
    (react,) = [row for row in rows(page) if row["label"] == "react"]
    assert react["values"] == near([heat.cost("react")] * 2)
    assert "burn" not in [row["label"] for row in rows(page)]
    page.click("[aria-label='Remove: burn']")
    assert "burn" in [row["label"] for row in rows(page)]


def test_a_library_is_hidden_by_pattern(page, serve, heat):
    open_tree(page, serve(heat.path), view="flat", sort={"by": 0, "order": "descending"})
    assert any("MPI_" in row["label"] for row in rows(page))
    page.click("[aria-label='Hide frames']")
    page.find("#hide_libraries").send_keys("libmpi*\n")
    page.settle()
    # The stubs for its functions are the program's own.
    assert all("@plt" in row["label"] for row in rows(page) if "MPI_" in row["label"])


def test_columns_are_chosen_among_many_metrics(page, serve):
    database = real("mpi-cuda")
    open_tree(page, serve(database.path))
    page.click("[aria-label=Columns]")
    nonzero = [metric for metric in database.json["metrics"] if metric["total"]]
    assert len(page.all(".column-list input")) == 2 * len(nonzero)
    page.click(".column-list button", "zero")
    assert len(page.all(".column-list input")) == 2 * len(database.json["metrics"])
    page.click("[aria-label='GXCOPY:H2D (B) inclusive']")
    frames = [row for row in rows(page) if row["kind"] != "line"]
    inclusive = [database.contexts[int(row["key"])]["inclusive"] for row in frames]
    expected = [values.get("GXCOPY:H2D (B)", 0) for values in inclusive]
    assert [row["values"][2] for row in frames] == expected and any(expected)


def test_a_formula_becomes_a_named_column(page, serve, heat):
    open_tree(page, serve(heat.path))
    page.click("[aria-label=Columns]")
    page.click(".popover button", "Derived metric")
    page.press("1 / {NO_SUCH}")
    assert "NO_SUCH" in page.find(".formula [role=alert]").text
    assert not page.find(".formula .primary").is_enabled()
    page.press("\ue003" * len("{NO_SUCH}"))  # backspace
    page.click(".metric-words button", "CPUTIME")
    page.find("#formula-name").send_keys("speed\n")
    page.click("[aria-label=Columns]")
    page.click("[aria-label='speed exclusive']")
    assert page.texts("[role=columnheader] .titles")[2:] == ["speedinclusive", "speedexclusive"]
    for row in rows(page):
        inclusive, exclusive, *inverses = row["values"]
        assert inverses == [near(1 / inclusive), near(1 / exclusive) if exclusive else None]
        assert exclusive or row["texts"][3] == "–"


def test_the_url_restores_the_view_and_the_back_button_works(page, serve, heat):
    open_tree(page, serve(heat.path))
    go_to(page, "react")
    page.press("z", "f")
    page.click("[role=columnheader] button", "Code")
    before = rows(page)
    page.until(lambda: "sort" in page.state and page.state["row"] == selected(page)["key"])
    assert "zoom" in json.loads(page.state["lens"])
    page.open(page.driver.current_url)
    assert rows(page) == before
    page.press("Z")
    assert len(rows(page)) > len(before)
    page.driver.back()
    page.until(lambda: rows(page) == before)
    page.driver.forward()
    page.until(lambda: len(rows(page)) > len(before))


def test_a_deep_path_stays_readable(page, serve, awkward):
    open_tree(page, serve(awkward.path))
    assert selected(page)["level"] > DEPTH and len(rows(page)) < 80
    label = page.find("[aria-selected=true] .label").rect
    name = page.find("[aria-selected=true] .name").rect
    assert name["x"] < label["x"] < name["x"] + name["width"] - 150
    assert 0 < label["y"] < 900


def test_a_wide_level_comes_in_parts(page, serve, awkward):
    open_tree(page, serve(awkward.path))
    go_to(page, "wide")
    page.press("z", "END")
    sampled = {c["name"] for c in awkward.contexts.values() if "sibling" in (c["name"] or "")}
    assert 100 < len(sampled) <= WIDTH
    page.find(".row .link", f"{len(sampled) - 100} more rows")
    page.press("ARROW_DOWN", "END")
    assert not page.all(".row .link")
    last = page.find("[role=row][aria-selected=true]")
    assert last.get_attribute("aria-posinset") == str(len(sampled))
    assert selected(page)["label"] == "sibling<…>"
    assert page.texts(".identity code")[0] in sampled
