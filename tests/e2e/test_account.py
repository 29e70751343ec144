"""The account of a job's time in the report and the overview, and waits in the timeline."""

import csv
import io
import json
import shutil

import pytest

from harness import BIN, MPIRUN, PROGRAMS, ROOT, hpcprof, hpcview, profile, run
from harness import sampling_error
from rank_blame import MPI_WAIT, MPI_WAIT_CAUSE
from viewer_lines import ask, entries
from viewer_table import selected

pytest_plugins = ["browser", "viewer_table"]

OMP_IDLE_CAUSE = "OMP_IDLE_CAUSE (sec)"


def measured(folder, *command, launcher=(), env=None):
    run(*launcher, BIN / "hpcrun", "-t", "-o", folder / "m", *command, cwd=folder, env=env)
    return hpcprof(folder / "m", output=folder / "database")


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """Rank 0 waits for rank 1, which waits for rank 2's late_work."""
    program = PROGRAMS / "mpi_waits_openmpi"
    if not program.exists():
        pytest.skip("needs Open MPI")
    launcher = ("mpirun", "--bind-to", "none", *MPIRUN[1:], 3)
    return measured(tmp_path_factory.mktemp("chain"), "-e", "mpi", program, "chain",
                    launcher=launcher)


@pytest.fixture(scope="module", params=["CPUTIME", "REALTIME"])
def uneven(tmp_path_factory, request):
    """Its threads sleep while they wait."""
    folder = tmp_path_factory.mktemp("uneven")
    source = ROOT / "tests/programs/openmp/waiting.c"
    run("gcc", "-O2", "-g", "-fopenmp", source, "-o", folder / "waiting")
    database = measured(folder, "-e", request.param, folder / "waiting",
                        env={"OMP_WAIT_POLICY": "passive"})
    database.timer = request.param
    return database


def report(database, *options):
    return json.loads(hpcview("report", "--format", "json", *options, database.path).stdout)


def middle_entry(database, *names):
    """The profile and time of the middle one of the traces' stretches in those functions."""
    found = [(trace["profile"], (start + end) / 2)
             for trace in database.json["traces"]
             for start, end, context in entries(database, trace["profile"])
             if set(names) <= set(database.calls_to(context))]
    return sorted(found)[len(found) // 2]


def test_the_summary_names_the_first_cause_and_what_it_costs(chain):
    summary = report(chain)
    culprit = summary["culprits"][0]
    assert (culprit["name"], culprit["rank"], culprit["waiters"]) == ("late_work", 2, "ranks")
    assert culprit["value"] == pytest.approx(chain.cost("late_work", metric=MPI_WAIT_CAUSE))
    assert culprit["cost_seconds"] == pytest.approx(culprit["value"] / 3)
    assert culprit["wait_call"] == "MPI_Recv" and culprit["passed_on_seconds"] > 0
    assert summary["account"]["busiest_rank"] == 2
    assert summary["account"]["load_balance"] < 0.5
    text = hpcview("report", chain.path).stdout
    assert "The main culprit is late_work" in text and len(text.splitlines()) <= 45


def test_the_parts_add_up_to_the_ranks_time(chain):
    view = report(chain, "--view", "waiting")
    parts = {part["name"]: part["value"] for part in view["time"]}
    assert parts["rank_wait"] == pytest.approx(chain.total(MPI_WAIT))
    assert sum(part["share"] for part in view["time"]) == pytest.approx(1)
    least = sum(rank["span_seconds"] for rank in view["rank_times"])
    most = 3 * chain.facts["elapsed_seconds"]
    assert least - sampling_error(least) < sum(parts.values()) < most + sampling_error(most)


@pytest.mark.parametrize("view", ["summary", "waiting"])
def test_csv_has_every_key_of_json(chain, view):
    text = hpcview("report", "--view", view, "--format", "csv", chain.path).stdout
    lines = list(csv.DictReader(io.StringIO(text)))
    data = report(chain, "--view", view)
    for section in ("time", "culprits"):
        line = next(line for line in lines if line["section"] == section)
        assert {key: line[key] == "" for key in data[section][0]} == {
            key: value is None for key, value in data[section][0].items()}


def test_threads_have_a_culprit_and_blocked_time_is_unavailable(uneven):
    summary = report(uneven)
    culprits = {it["name"]: it for it in report(uneven, "--view", "waiting")["culprits"]}
    # A callee with less than a tenth of all blame counts as its caller.
    name = "serial_work" if "serial_work" in culprits else "serial_section"
    assert (culprits[name]["waiters"], culprits[name]["thread"]) == ("threads", 0)
    assert culprits[name]["value"] == pytest.approx(uneven.cost(name, metric=OMP_IDLE_CAUSE))
    assert 0 < summary["account"]["thread_balance"] < 1
    (blocked,) = [part for part in summary["time"] if part["name"] == "blocked"]
    other = "REALTIME" if uneven.timer == "CPUTIME" else "CPUTIME"
    assert blocked["value"] is None and f"-e {other}" in blocked["unavailable"]


def test_a_run_without_measured_waits_says_how_to_get_them():
    database = profile(shutil.which("true"))
    assert "account" not in report(database)
    assert "-e mpi" in hpcview("report", "--view", "waiting", database.path, status=1).stderr


def test_the_overview_leads_from_the_culprit_into_the_tree(page, serve, chain):
    page.open(serve(chain.path))
    assert "late_work" in page.find("[data-card=account] .sentence").text
    assert "waiting for ranks" in page.find("[data-use=rank_wait]").text
    assert "%" in page.find("[data-efficiency=load_balance]").text
    page.click("[data-card=culprits] .finding")
    assert (selected(page)["name"], page.state["metric"]) == ("late_work", MPI_WAIT_CAUSE)


def test_a_wait_for_ranks_is_linked_to_its_first_cause(serve, chain):
    server = serve(chain.path)
    waiter, late = (middle_entry(chain, name)[0] for name in ("MPI_Recv", "late_work"))
    times = [(start + end) / 2 for start, end, context in entries(chain, waiter)
             if "MPI_Recv" in chain.calls_to(context)]
    answers = [ask(server, "instant", profile=waiter, time=time) for time in times[::3]]
    # The middle of an entry may lie between two calls, and the first wait may be for MPI_Init.
    linked = [it for it in answers if it["explanation"] and any(
        "late_work" in cause["frames"] for cause in it["explanation"]["causes"][:1])]
    assert len(linked) > len(answers) / 2
    for answer in linked:
        wait, causes = answer["interval"], answer["explanation"]["causes"]
        assert (answer["explanation"]["kind"], causes[0]["profile"]) == ("rank_wait", late)
        first = causes[0]["interval"]
        assert wait["from"] <= first["from"] < first["to"] <= wait["to"]
        assert sum(cause["seconds"] for cause in causes) <= (wait["to"] - wait["from"]) * 1.01


def test_a_damaged_file_of_waits_is_named(serve, chain, tmp_path):
    copy = shutil.copytree(chain.path, tmp_path / "copy")
    waits = copy / "culprit" / "rank-waits.db"
    waits.write_bytes(waits.read_bytes()[:-9])
    waiter, time = middle_entry(chain, "MPI_Recv")
    answer = ask(serve(copy), "instant", profile=waiter, time=time)
    assert "rank-waits.db" in answer["explanation"]["summary"] and answer["stack"]


def test_a_wait_for_threads_is_linked_to_their_work(serve, uneven):
    worker, time = middle_entry(uneven, "heavy_iteration")
    explanation = ask(serve(uneven.path), "instant", profile=1, time=time)["explanation"]
    assert explanation["kind"] == "thread_wait"
    assert ("has no sample" in explanation["summary"]) == (uneven.timer == "CPUTIME")
    assert any("heavy_iteration" in cause["frames"] and cause["profile"] == worker != 1
               for cause in explanation["causes"])


def test_the_rank_that_only_waits_is_not_told_that_nobody_did(chain):
    sentence = json.loads(hpcview("report", "--rank", 0, "--format", "json", chain.path).stdout)
    assert "Nothing is known to have kept" not in sentence["account"]["sentence"]


def test_waiting_is_as_noisy_in_its_total_as_in_its_rows(chain):
    options = ("--metric", MPI_WAIT, "--view", "top-down", "--format", "json")
    answer = json.loads(hpcview("diff", *options, chain.path, chain.path).stdout)
    assert answer["total"]["noise"] >= max(row["inclusive_noise"] for row in answer["rows"]) * 0.99
