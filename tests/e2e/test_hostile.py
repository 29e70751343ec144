"""Programs that tend to break profilers run unchanged, and get the right profile."""

import csv
import os
import subprocess

import pytest

from harness import CPUTIME, PROGRAMS, REALTIME, ROOT, hpcprof, hpcrun, profile, sampling_error

with open(ROOT / "tests/programs/hostile/cases.tsv") as table:
    CASES = {row["name"]: row for row in csv.DictReader(table, delimiter="\t")}

# How many profiles must have `marked_work` on a complete path, if not one. A process that is
# killed before its first write, a second after its start, leaves no samples.
PROFILES_WITH_WORK = {
    "malloc_threads": 4, "own_allocator": 2, "throw_threads": 2, "fork_workers": 3,
    "spawn_exec": 8, "blocking_calls": 2, "blocked_signals": 2, "tiny_stacks": 2,
    "early_threads": 2, "short_threads": 10, "terminated": 0,
}


def measure(name, *options, env=None):
    case = CASES[name]
    result = hpcrun("-o", "m", *options, PROGRAMS / "hostile" / name, status=None, env=env)
    status = result.returncode if result.returncode >= 0 else 128 - result.returncode
    assert (status, result.stdout, result.stderr) == (
        int(case["exit_status"]), case["stdout"] + "\n", ""
    )
    return hpcprof("m")


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize(
    "options, metric",
    [((), CPUTIME), (("-t", "-e", "REALTIME@500"), REALTIME)],
    ids=["cpu", "real"],
)
def test_the_program_is_unharmed_and_measured(name, options, metric):
    database = measure(name, *options)
    whole = [c for c in database.named("marked_work") if database.calls_to(c)[0] != "unknown entry"]
    with_work = [p for p in database.profiles if any(str(c["id"]) in p["values"] for c in whole)]
    assert len(with_work) >= PROFILES_WITH_WORK.get(name, 1)
    assert len(whole) == len(database.named("marked_work"))
    assert not [c for c in database.contexts.values() if "culprit-agent" in (c["module"] or "")]
    (event,) = database.facts["events"]
    assert event["metric"] == metric
    error = sampling_error(event["clock_seconds"])
    assert event["sampled_seconds"] == pytest.approx(event["clock_seconds"], abs=error)


def test_short_threads_get_their_time_on_a_busy_processor():
    pin = ("taskset", "-c", min(os.sched_getaffinity(0)))
    with subprocess.Popen([*map(str, pin), PROGRAMS / "depth", "1", "100000"]) as hog:
        try:
            database = profile(PROGRAMS / "hostile/short_threads", launcher=pin)
        finally:
            hog.kill()
    (event,) = database.facts["events"]
    error = sampling_error(event["clock_seconds"])
    assert event["sampled_seconds"] == pytest.approx(event["clock_seconds"], abs=error)


@pytest.mark.parametrize("finder", [{}, {"CULPRIT_USE_MEMORY_MAP": 1}], ids=["loader", "map"])
def test_libraries_that_share_an_address_are_told_apart(finder):
    database = measure("same_address", env=finder)
    alpha, beta = (database.cost("marked_work", under=f"{n}_entry") for n in ("alpha", "beta"))
    assert alpha + beta == pytest.approx(database.cost("marked_work"))
    assert alpha == pytest.approx((alpha + beta) / 4, abs=sampling_error(alpha))
    assert alpha > 0
    for work in database.named("marked_work"):
        library = work["module"].rsplit("/lib", 1)[1].removesuffix(".so")
        assert database.calls_to(work)[-2] == f"{library}_entry"


@pytest.mark.parametrize(
    "name, caller",
    [("shifted_segments", "shifted_entry"), ("origin_dlopen", "inner_entry"),
     ("loader_lock", "main"), ("fibers", "fiber_main")],
)
def test_modules_are_also_found_in_the_memory_map(name, caller):
    database = measure(name, env={"CULPRIT_USE_MEMORY_MAP": 1})
    assert database.cost("marked_work", under=caller) == database.cost("marked_work") > 0
    assert database.cost("marked_work", under="unknown entry") == 0
