"""Kernel metrics and replay of programs built by nvcc, on the stand-ins for CUDA.

The PTX interpreter runs the kernels, and the real CUPTI's host library plans the passes.
"""

import sys
from pathlib import Path

import pytest

from cuda_stand_in import toolkit  # noqa: F401
from harness import PROGRAMS, ROOT, hpcrun, hpcview
from measured_kernels import assert_refused, measure, numbers_of
from opencl import KERNELS, assert_invariants, losses

sys.path.insert(0, str(ROOT / "tests" / "gpu"))

from gpu_check.checks import metrics as checks  # noqa: E402
from gpu_check.database import Database  # noqa: E402
from gpu_check.trial import Trial  # noqa: E402

STAND_INS = PROGRAMS / "simt_stand_in"
FORCED = ("--metrics-per-pass", 1, "--metrics", "time+bytes-read+multiply-adds+instructions")
FORBIDDEN = {"FORBID_COUNTERS": 35}
THROUGHPUT = "sm__throughput.avg.pct_of_peak_sustained_elapsed"


def on_stand_ins(*options, case, program="cuda_metrics_shared", **settings):
    env = {"LD_LIBRARY_PATH": STAND_INS, "CULPRIT_CUPTI": STAND_INS / "libprofiler_stand_in.so"}
    env |= {f"CUDA_STAND_IN_{name}": value for name, value in settings.items()}
    return measure(*options, PROGRAMS / program, case, env=env, timeout=120)


def assert_seen_once(database, launches=1):
    assert database.output == "elements 256 256\n"
    assert database.total(KERNELS) == database.total("KERNEL:LAUNCHES") == launches
    assert losses(database) == {} and database.named("<unknown launch>") == []
    assert_invariants(database)


def test_the_matrix_example_is_replayed_and_ends_as_256():
    metrics = ("--metrics-per-pass", 1, "--metrics", "time+bytes-read+multiply-adds")
    database = on_stand_ins(*metrics, case="product")
    assert_seen_once(database)
    (launch,) = database.launches
    assert (launch.kind, launch.name, launch.passes) == ("CUDA", "multiply", 3)
    assert (launch.grid, launch.block) == ([256, 1, 1], [256, 1, 1])
    assert launch.values["multiply-adds"].number == 256**3
    assert launch.values["bytes-read"].number == 4 * (2 * 256**3 + 256**2)
    assert launch.values["bytes-read"].origin == "hardware counter"
    assert launch.values["time"].number == pytest.approx(database.total("GKER (sec)"))
    assert "product_case" in database.calls_to(database.contexts[launch.context])
    (device,) = database.facts["gpu"]["devices"]
    assert device["observed_seconds"] <= database.facts["elapsed_seconds"] - launch.replay_ns / 1e9
    assert database.problems == ""
    report = " ".join(hpcview("report", database.path).stdout.split())
    assert "or in replays" in report and "take blame from a run without" in report


def test_where_counters_are_forbidden_probes_count_the_matrix_example():
    event = "gpu=cuda,metrics=time+multiply-adds+flops+bytes-written+cycles"
    database = on_stand_ins("-e", event, case="product", **FORBIDDEN)
    assert_seen_once(database)
    (launch,) = database.launches
    time, *counted, cycles = launch.values.values()
    assert [it.number for it in counted] == [256**3, 2 * 256**3, 4 * 256**2]
    assert {it.origin for it in counted} == {"instrumentation"}
    assert launch.passes == 2 and time.number > 0
    assert cycles.number is None and "NVreg_RestrictProfilingToAdminUsers" in cycles.text
    assert "come from probes" in database.problems


@pytest.mark.parametrize("settings", [{}, FORBIDDEN, {"OWN_CORRELATIONS": 1}])
@pytest.mark.parametrize("case, launches", [("aliased", 1), ("pinned", 1), ("threads", 16)])
def test_all_that_a_kernel_writes_is_put_back_and_nothing_else(case, launches, settings):
    database = on_stand_ins(*FORCED, case=case, **settings)
    assert_seen_once(database, launches)
    for launch in database.launches:
        assert launch.passes > 1 and None not in numbers_of(launch).values()


@pytest.mark.parametrize(
    "metrics, settings, passes",
    [
        ("time", {}, 1),
        ("time+cycles+bytes-read+branches", {}, 1),
        ("flops+bytes-read", {}, 3),
        ("flops+bytes-read+branches", FORBIDDEN, 1),
    ],
)
def test_a_kernel_runs_no_more_often_than_it_must(metrics, settings, passes):
    database = on_stand_ins("--metrics", metrics, case="row", **settings)
    assert_seen_once(database)
    assert database.launches[0].passes == passes
    assert None not in numbers_of(database.launches[0]).values()


def test_native_names_pass_through():
    names = f"DRAM__bytes_write.sum+{THROUGHPUT}+page-faults"
    database = on_stand_ins("--metrics", names, case="row")
    assert_seen_once(database)
    written, throughput, faults = database.launches[0].values.values()
    assert database.launches[0].passes > 4
    assert written.number == database.total("KERNEL:dram__bytes_write.sum (B)") == 1024
    assert throughput.is_ratio and database.total(f"KERNEL:{THROUGHPUT}") == 0
    assert (faults.number, faults.text) == (None, "only CPUs have it")


@pytest.mark.parametrize("typed", ["byte_read.sum", "bytes_read", "bytes_read.sun"])
def test_an_unknown_native_name_is_refused_before_the_run(typed):
    result = hpcrun("-e", f"gpu=cuda,metrics=dram__{typed}", "touch", "ran", status=2)
    assert "did you mean 'dram__bytes_read.sum'?" in result.stderr
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize(
    "case, options, settings, reason",
    [
        ("printing", [], {}, "printf"),
        ("host_pointer", [], {}, "plain host memory"),
        ("pinned_and_threads", [], {}, "pinned memory and other threads"),
        ("row", [], {"NO_ROOM_TO_SAVE": 1}, "for which there is no room"),
        ("row", ["--replay-memory=1M"], {}, "more than --replay-memory allows"),
    ],
)
def test_a_kernel_that_cannot_be_saved_runs_once_and_says_why(case, options, settings, reason):
    assert_refused(on_stand_ins(*FORCED, *options, case=case, **settings), reason)


def test_a_run_with_probes_is_not_passed_off_as_the_kernels_time():
    database = on_stand_ins(*FORCED, case="host_pointer", **FORBIDDEN)
    assert_seen_once(database)
    values = database.launches[0].values
    assert values["time"].number is None and values["multiply-adds"].number == 256**2


@pytest.mark.parametrize("time", ["", "+time"])
def test_a_run_with_probes_gives_no_speed(time):
    database = on_stand_ins("-e", f"gpu=cuda,inst=mix,metrics=flops{time}", case="row")
    view = hpcview("report", "--view", "kernels", database.path).stdout
    assert "flops" in view and "flop/s" not in view


def test_probes_that_are_asked_for_give_the_metrics_too():
    event = "gpu=cuda,inst=mix,metrics=multiply-adds+cycles,launches=2-3"
    database = on_stand_ins("-e", event, case="threads")
    assert database.output == "elements 256 256\n"
    assert database.total("KERNEL:multiply-adds") == database.total("GPTX:FMA") == 2 * 256**2
    assert "would count the probes" in database.launches[0].values["cycles"].text


def test_counters_that_are_taken_cost_only_their_values():
    database = on_stand_ins("--metrics", "time+cycles", case="row", BUSY_COUNTERS=26)
    assert_seen_once(database)
    time, cycles = database.launches[0].values.values()
    assert time.number > 0 and cycles.number is None and "DCGM" in cycles.text


@pytest.mark.parametrize("settings", [{}, FORBIDDEN])
def test_a_kernel_that_polls_is_not_waited_for_nor_is_one_that_it_waits_for(settings):
    program = {"program": "cuda_probes_shared", "case": "handshake"}
    database = on_stand_ins(*FORCED, **program, STALL=1, **settings)
    assert [launch.passes for launch in database.launches] == [1, 1, 1]
    polling, *others = (launch.values["bytes-read"].text for launch in database.launches)
    assert "it polls memory" in polling
    assert all("a kernel that may wait for it was under way" in text for text in others)


def test_a_graph_is_left_alone_and_the_user_told():
    database = on_stand_ins(*FORCED, case="graph")
    assert database.output == "elements 256 256\n"
    assert (database.total(KERNELS), len(database.launches)) == (2, 1)
    assert "kernels in graphs get no metrics" in database.problems


def test_the_comparison_with_nsight_compute_notices_each_difference():
    """Nsight Compute is not there: its table is made of what the stand-in gives for its names."""
    counters = sorted({name for terms, _ in checks.COMPARED.values() for name in terms})
    measured = on_stand_ins("--metrics", "+".join([*checks.COMPARED, *counters]), case="row")
    numbers = numbers_of(measured.launches[0])
    rows = [f'"0","multiply","{name}","inst","{numbers[name]:,.0f}"' for name in counters]
    heading = '"ID","Kernel Name","Metric Name","Metric Unit","Metric Value"'
    theirs = checks.read_ncu("\n".join(["==PROF== Connected", "elements 1 1", heading, *rows]))
    for wrong in [None, *(name for name in counters if theirs[name])]:
        trial = Trial(None, Path(), 0)
        changed = {wrong: 2 * theirs[wrong]} if wrong else {}
        checks.compare(trial, Database(measured.json, {}), theirs | changed)
        assert all(holds for holds, _ in trial.claims) == (wrong is None), wrong
