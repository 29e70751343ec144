"""Kernel metrics and replay on PoCL."""

import sys
from pathlib import Path

import pytest

from counting import require
from harness import BIN, PROGRAMS, hpcprof, run, truths
from measured_kernels import FORCED, THREE, assert_refused, launches_in, measure, numbers_of
from opencl import CPU_IDLE_CAUSE, GKER, GPU_IDLE_CAUSE, KERNELS, assert_whole, needs_pocl, pocl

pytestmark = needs_pocl


def on_pocl(*options, case, number=1):
    require("page-faults")
    program = (PROGRAMS / "opencl_replay", case, number)
    return measure(*options, *program, env=pocl(POCL_MAX_PTHREAD_COUNT=2), timeout=120)


def test_the_matrix_example_is_replayed_and_ends_as_256():
    event = f"gpu=opencl,metrics=time+{THREE}+flops,launches=2-"
    database = on_pocl("-e", event, "--metrics-per-pass", 1, case="matrix", number=3)
    assert database.output == "elements 256 256\n"
    assert [launch.number for launch in database.launches] == [2, 3]
    for launch in database.launches:
        assert (launch.kind, launch.name, launch.threads) == ("OpenCL", "multiply", 3)
        assert launch.passes >= 3 and launch.values["task-clock"].number > 0
        assert (launch.grid, launch.block) == ([16, 16, 1], [16, 16, 1])
        path = database.calls_to(database.contexts[launch.context])
        assert path[-2:] == ["clEnqueueNDRangeKernel", "multiply"]
    assert database.total(KERNELS) == 3
    assert database.total("GXCOPY:COUNT") == 1
    assert_whole(database)


@pytest.mark.parametrize(
    "case",
    ["aliased", "sub_buffers", "part_and_whole", "overlapping_parts", "host_memory", "image"]
    + ["read_only_memory"],
)
def test_buffers_that_share_memory_end_as_256(case):
    database = on_pocl(*FORCED, case=case)
    assert database.output == "elements 256 256\n"
    (launch,) = database.launches
    assert launch.passes == 3 and None not in numbers_of(launch).values()


def test_a_replay_undoes_and_hides_nothing_of_another_thread():
    database = on_pocl(*FORCED, case="threads")
    assert database.output == "elements 2048 2048\n"
    assert [launch.passes for launch in database.launches] == [3] * 16
    assert database.total(KERNELS) == 16
    assert_whole(database)


@pytest.mark.parametrize(
    "case, reason",
    [
        ("shared_memory", "shared virtual memory"),
        ("printing", "printf"),
        ("large", "5 MiB, more than --replay-memory allows"),
    ],
)
def test_a_kernel_that_cannot_be_saved_runs_once_and_says_why(case, reason):
    database = on_pocl(*FORCED, "--replay-memory=1M", case=case)
    assert_refused(database, reason)
    assert database.output.count("once") == (case == "printing")


@pytest.mark.parametrize(
    "outside, statement, standard, reason",
    [
        ("", "c[0] += 256;", 1, None),
        ("", 'c[0] += 256; printf("once %f", c[0]);', 1, "printf"),
        ("global int runs = 0;", "c[0] = 256 * ++runs;", 2, "global variables"),
    ],
)
def test_what_an_included_file_does_is_seen(outside, statement, standard, reason):
    kernel = f"{outside} kernel void multiply(global float* c) {{ {statement} }}"
    Path("kernel.cl").write_text(kernel)
    database = on_pocl(*FORCED, case="included", number=standard)
    if reason is None:
        assert (database.output, database.launches[0].passes) == ("elements 256 256\n", 3)
    else:
        assert_refused(database, reason)


def test_a_destructor_that_waits_for_the_host_is_not_waited_for():
    database = on_pocl(*FORCED, case="destructor")
    assert database.output == "elements 256 256\n"
    assert "callback" in database.launches[0].values["task-clock"].text


def test_a_kernel_that_waits_for_the_host_is_not_waited_for():
    database = on_pocl(*FORCED, case="user_event")
    assert database.output == "elements 256 256\n"
    time, *others = database.launches[0].values.values()
    assert time.number == pytest.approx(database.total(GKER)) and time.number > 0
    assert all(it.number is None and "user event" in it.text for it in others)


def test_page_faults_on_the_workers_are_those_of_the_touched_pages():
    _, launch = on_pocl("--metrics", "page-faults", case="pages", number=4000).launches
    assert 4000 <= launch.values["page-faults"].number <= 4000 + 100  # the runtime allocates


def test_times_agree_with_the_programs_own_clocks():
    database = on_pocl("--metrics", "time+task-clock", case="timed", number=60)
    truth, numbers = truths(database.output), numbers_of(database.launches[1])
    assert numbers["time"] == pytest.approx(truth["kernel"], abs=1e-6)
    # Time that a hypervisor takes is in perf's clock alone.
    assert 0.9 * truth["cpu"] <= numbers["task-clock"] / 1e9 <= truth["kernel"] + 0.1 * truth["cpu"]


def test_replay_is_in_neither_profile_nor_blame():
    database = on_pocl("-t", *FORCED, "--launches", 2, case="timed", number=60)
    kernel, (launch,) = truths(database.output)["kernel"], database.launches
    assert launch.passes == 3
    short = database.total(GKER) - launch.length_ns / 1e9
    assert launch.length_ns / 1e9 == pytest.approx(kernel, rel=0.01) and 0 < short < kernel / 2
    assert 0 < database.total(CPU_IDLE_CAUSE) <= database.total(GKER)
    # The replay is no part of the time that busy and idle add up to.
    observed = database.total(GKER) + database.total(GPU_IDLE_CAUSE)
    assert observed <= database.facts["elapsed_seconds"] - 0.99 * launch.replay_ns / 1e9
    assert_whole(database)


def test_the_saved_copies_are_given_back():
    require("page-faults")
    peak = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    peak += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    launches, mebibytes = 60, 16
    command = (BIN / "hpcrun", "-o", "m", *FORCED, "--kernels", "replayed")
    command += (PROGRAMS / "replay_cost", "opencl", 1, mebibytes, 1, launches)
    output = run(sys.executable, "-c", peak, *command, env=pocl()).stdout
    assert [launch.passes for launch in launches_in(hpcprof("m"))] == [3] * launches
    assert int(output.split()[-1]) < launches * mebibytes


def test_past_a_thousand_launches_the_user_is_told():
    database = measure("--metrics", "time", PROGRAMS / "opencl_launches", 1500, 1, env=pocl())
    assert [launch.number for launch in database.launches] == list(range(1, 1001))
    assert database.total(KERNELS) >= 1500
    assert "only the first 1000 launches" in database.problems
