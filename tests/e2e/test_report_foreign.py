"""hpcview report on databases that HPCToolkit wrote. They lie outside the repository."""

import csv
import io
import json
from collections import defaultdict

import pytest
from harness import ROOT, Database, hpcview, identity

FOLDER = ROOT.parent / "shared" / "data" / "hpctoolkit-databases"
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="HPCToolkit's databases are absent")

# Profiles; a metric; its total; the end of the costliest function's name; its cost; main's cost.
KNOWN = {
    "cpu-threads": (4, "CPUTIME (sec)", 3.973308, "main._omp_fn.0", 1.244893, 0.994165),
    "cuda-pc-sampling": (2, "GINS", 160010240, "7common1EPVdi", 50151424, 160010240),
    "hip-cpu-gpu": (3, "REALTIME (sec)", 1.534048, "main", 0.565913, 1.534048),
    "mpi-cuda": (40, "GXCOPY (sec)", 0.000272704, "<gpu copyout>", 0.000164511, 0.00003501),
    "mpi-openmp-lulesh": (
        135, "CPUTIME (sec)", 638.016958, "<omp barrier wait>", 183.402666, 634.972119
    ),
    "mpi-ping-pong": (
        2, "CPUTIME (sec)", 0.26207, "__GI_process_vm_readv [libc-2.17.so]", 0.128369, 0.26207
    ),
}
each_database = pytest.mark.parametrize("name", KNOWN)


def text(name, *options):
    return hpcview("report", *options, FOLDER / name, env={"COLUMNS": ""}).stdout


def report(name, *options):
    return json.loads(text(name, "--format", "json", "--metric", KNOWN[name][1], *options))


def near(value):
    return pytest.approx(value, rel=1e-6, abs=1e-15)


@each_database
@pytest.mark.parametrize("view", ["flat", "bottom-up"])
def test_the_known_values_are_read(name, view):
    _, _, total, costliest, exclusive, main = KNOWN[name]
    result = report(name, "--view", view)
    functions = [row for row in result["rows"] if row["depth"] == 0]
    assert result["total"] == near(total)
    assert sum(row["exclusive"] for row in functions) == near(total)
    assert functions[0]["name"].endswith(costliest)
    assert functions[0]["exclusive"] == near(exclusive)
    assert [row["inclusive"] for row in functions if row["name"] == "main"] == [near(main)]
    assert result["pruned_by_threshold"] == result["pruned_by_depth"] == 0


@each_database
def test_top_down_agrees_with_the_independent_reader(name):
    metric = KNOWN[name][1]
    database = Database(FOLDER / name, strict=False)
    result = report(name, "--view", "top-down")
    by_rank = defaultdict(lambda: defaultdict(float))
    for profile in database.profiles:
        for context, values in profile["values"].items():
            rank = identity(profile).get("RANK")
            by_rank[int(context)][rank] += values["inclusive"].get(metric, 0)
    assert {row["context"] for row in result["rows"]} == {
        c["id"]
        for c in database.json["contexts"][1:]
        if metric in c["inclusive"] and (c["kind"], c["line"]) != ("line", 0)
    }
    for row in result["rows"]:
        context = database.contexts[row["context"]]
        assert row["inclusive"] == near(context["inclusive"][metric])
        assert row["exclusive"] == near(context["exclusive"].get(metric, 0))
        assert context["name"] in (None, row["name"])
        assert row["line"] == (context["line"] or None)
        if result["peer"] == "rank":
            ranks = [by_rank[row["context"]][rank] for rank in range(result["peers"])]
            assert row["inclusive_min"] == near(min(ranks))
            assert row["inclusive_max"] == near(max(ranks))
            assert ranks[row["inclusive_max_at"]] == near(max(ranks))


@each_database
def test_the_summary_is_one_screen_and_admits_what_is_unknown(name):
    lines = text(name).splitlines()
    assert len(lines) <= 45 and max(map(len, lines)) <= 100
    assert any("unavailable" in line for line in lines)
    assert any(line.startswith("Hot path") for line in lines)
    result = report(name)
    assert result["run"]["threads"] + result["run"]["streams"] == KNOWN[name][0]
    assert result["health"]["samples"] is None and result["health"]["lost"] is None


@pytest.mark.parametrize("view", ["top-down", "bottom-up", "flat"])
def test_csv_has_the_rows_of_json(view):
    rows = report("mpi-ping-pong", "--view", view)["rows"]
    lines = csv.DictReader(io.StringIO(text("mpi-ping-pong", "--view", view, "--format", "csv")))
    assert lines.fieldnames == list(rows[0])
    assert [(line["name"], float(line["inclusive"])) for line in lines] == [
        (row["name"] or "", row["inclusive"]) for row in rows
    ]


def test_the_ranks_add_up_to_the_whole():
    totals = [report("mpi-cuda", "--rank", rank)["total"] for rank in range(4)]
    assert sum(totals) == near(KNOWN["mpi-cuda"][2]) and len(set(totals)) == 4


def test_partial_paths_are_derived_from_the_unknown_entry():
    share = report("mpi-openmp-lulesh")["health"]["complete_share"]
    assert share == pytest.approx(634.972119 / 638.016958, abs=1e-4)
