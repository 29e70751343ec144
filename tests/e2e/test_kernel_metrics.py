"""Kernel metrics for marked host code, and how they are asked for."""

import re
from pathlib import Path

import pytest

from counting import STRAY_FAULTS, require
from harness import BUILD, CPUTIME, PROGRAMS, ROOT, hpcrun, hpcview, run, sampling_error
from measured_kernels import FORCED, THREE, assert_refused, measure, numbers_of
from test_openmp import needs_llvm

MARKED = PROGRAMS / "marked_kernels"
VOCABULARY = "time cycles instructions flops bytes-read bytes-written cache-misses branches".split()


@pytest.fixture
def counters():
    require("page-faults")


def clocks_in(output):
    """The CPU time and the wall time of each run of the case `timed`."""
    rows = (line.split() for line in output.splitlines() if line.startswith("clocks "))
    return [(float(cpu), float(wall)) for _, cpu, wall in rows]


def test_marked_code_runs_once_without_metrics():
    assert run(MARKED, "matrix").stdout == "elements 256 256\nruns 1\n"
    assert hpcrun("-o", "m", MARKED, "matrix").stdout == "elements 256 256\nruns 1\n"
    assert run(PROGRAMS / "marked_in_cpp").stdout == "elements 256 256\n"


@pytest.mark.parametrize("case", ["matrix", "overlapping"])
def test_the_matrix_example_is_replayed_and_ends_as_256(counters, case):
    database = measure(*FORCED, MARKED, case)
    assert database.output == "elements 256 256\nruns 3\n"
    (launch,) = database.launches
    assert (launch.kind, launch.name, launch.number, launch.passes) == ("host", "multiply", 1, 3)
    assert [(name, it.unit, it.origin) for name, it in launch.values.items()] == [
        ("time", "s", "clock"),
        ("page-faults", "events", "software counter"),
        ("task-clock", "ns", "software counter"),
        ("cpu-clock", "ns", "software counter"),
    ]
    path = database.calls_to(database.contexts[launch.context])
    assert "main" in path and path[-1] == "multiply"
    assert not [name for name in path if "culprit" in name]
    in_tree = database.cost("multiply", metric="KERNEL:task-clock (sec)")
    assert in_tree == pytest.approx(launch.values["task-clock"].number / 1e9)


@pytest.mark.parametrize("per_pass, passes", [(2, 2), (3, 1), (None, 1)])
def test_no_more_passes_are_run_than_are_needed(counters, per_pass, passes):
    limit = ("--metrics-per-pass", per_pass) if per_pass else ()
    result = hpcrun("-o", "m", *limit, "--metrics", f"time+{THREE}", MARKED, "matrix")
    assert result.stdout == f"elements 256 256\nruns {passes}\n"


@pytest.mark.parametrize(
    "reason, arguments",
    [
        ("names no memory", [MARKED, "unnamed_memory"]),
        ("more than 16 ranges", [MARKED, "many_ranges"]),
        ("65 MiB, more than --replay-memory allows", ["--replay-memory=8M", MARKED, "large"]),
        ("65 MiB, for which there is no room", [MARKED, "large", 2]),
    ],
)
def test_a_kernel_that_cannot_be_saved_runs_once_and_says_why(counters, reason, arguments):
    database = measure(*FORCED, *arguments)
    assert_refused(database, reason)
    assert "runs 1\n" in database.output


def test_page_faults_are_those_of_the_touched_pages(counters):
    own, both = measure("--metrics", "page-faults", MARKED, "pages", 3000).launches
    assert 3000 <= own.values["page-faults"].number <= 3000 + STRAY_FAULTS
    # A new thread touches its stack, and what the agent has for it.
    assert 6000 <= both.values["page-faults"].number <= 6000 + 10 * STRAY_FAULTS


def test_times_agree_with_the_programs_own_clocks(counters):
    database = measure("--metrics", "time+task-clock", MARKED, "timed", 100)
    ((cpu, wall),) = clocks_in(database.output)
    numbers = numbers_of(database.launches[0])
    assert wall <= numbers["time"] == database.launches[0].length_ns / 1e9
    # Time that a hypervisor takes is in perf's clock alone. The sleep is in neither.
    assert 0.98 * cpu <= numbers["task-clock"] / 1e9 <= numbers["time"] - 0.04


@pytest.mark.parametrize("traced", [(), ("-t",)])
def test_replay_is_not_in_the_profile(counters, traced):
    database = measure(*traced, *FORCED, MARKED, "timed", 300)
    first, second, last = clocks_in(database.output)
    assert database.total(CPUTIME) == pytest.approx(last[0], abs=sampling_error(last[0]))
    assert database.launches[0].replay_ns / 1e9 >= first[1] + second[1]
    assert database.facts["paused_processes"] == 0
    assert "only chosen regions" not in hpcview("report", database.path).stdout


def test_what_cannot_be_counted_has_a_reason_and_no_number():
    (launch,) = measure("--metrics", "+".join(VOCABULARY), MARKED, "matrix").launches
    assert list(launch.values) == VOCABULARY
    for name, value in launch.values.items():
        assert value.unit and (value.number is not None or len(value.text) > 20), name
    flops = launch.values["flops"]
    assert flops.origin != "declared" or flops.number == 2 * 256**3
    assert flops.number > 0


def test_hardware_counters_count_the_matrix_example():
    require("cycles", "instructions", "branches")
    metrics = ("--metrics-per-pass", 1, "--metrics", "cycles+instructions+branches")
    database = measure(*metrics, MARKED, "matrix")
    numbers = numbers_of(database.launches[0])
    assert "elements 256 256" in database.output
    assert {it.origin for it in database.launches[0].values.values()} == {"hardware counter"}
    # No vector has more than 64 of these numbers.
    assert 256**3 / 64 < numbers["instructions"] < 20 * 256**3
    assert 0 < numbers["branches"] < numbers["instructions"] < 12 * numbers["cycles"]


def test_papis_names_pass_through():
    name = "papi::perf::PAGE-FAULTS"
    require(name)
    own, _ = measure("--metrics", name, MARKED, "pages", 3000).launches
    assert 3000 <= own.values[name].number <= 3000 + STRAY_FAULTS


@pytest.mark.skipif(not list(BUILD.glob("lib*/*/libculprit-papi.so")), reason="needs PAPI")
def test_an_unknown_preset_is_refused():
    assert "PAPI_TOT_INS" in hpcrun("--metrics", "PAPI_TOT_INZ", "true", status=2).stderr


def test_launches_are_chosen_by_number(counters):
    database = measure(*FORCED, "--launches", "2+4-", MARKED, "matrix", 5)
    assert [launch.number for launch in database.launches] == [2, 4, 5]
    assert database.output == "elements 256 256\nruns 11\n"
    assert database.total("KERNEL:LAUNCHES") == 3


@pytest.mark.parametrize(
    "chosen, expected", [("*", [("inner", 1), ("outer", 3)]), ("inn", [("inner", 3)])]
)
def test_only_the_outer_of_two_regions_is_replayed(counters, chosen, expected):
    database = measure(*FORCED, "--kernels", chosen, MARKED, "nested")
    assert [(launch.name, launch.passes) for launch in database.launches] == expected
    assert database.output == "elements 256 256\nruns 3\n"


def test_threads_replay_their_own_regions_at_once(counters):
    database = measure(*FORCED, MARKED, "threads")
    assert "elements 256 256" in database.output
    assert sorted((it.number, it.passes) for it in database.launches) == [
        (number, 3) for number in (1, 2, 3, 4)
    ]


def test_the_child_of_a_fork_within_a_region_runs_it_no_more(counters):
    database = measure(*FORCED, MARKED, "forking")
    assert database.output == "elements 256 256\nruns 1\nelements 256 256\nruns 3\n"
    assert len(database.launches) == 1


def test_an_exception_leaves_a_launch_without_numbers(counters):
    database = measure(*FORCED, PROGRAMS / "marked_in_cpp")
    assert database.output == "elements 256 256\n"
    whole, left = database.launches
    assert (whole.passes, left.passes) == (3, 1)
    assert all(it.number is None and "left the region" in it.text for it in left.values.values())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_saved_on_windows_works(encoding):
    text = "# für den Kern\r\n\r\n  TIME \r\nBytes_Read # declared\r\n\r\nPage-Faults\r\ntime"
    Path("my list.txt").write_bytes(text.encode(encoding))
    (launch,) = measure(MARKED, "matrix", env={"CULPRIT_METRICS": "@my list.txt"}).launches
    assert list(launch.values) == ["time", "bytes-read", "page-faults"]


@pytest.mark.parametrize(
    "arguments, status, words",
    [
        (["--metrics", "time+flosp"], 2, ["unknown metric 'flosp'", "flops"]),
        (["-e", "gpu=opencl,metrics=page-fault"], 2, ["unknown metric", "page-faults"]),
        (["--metrics", "+"], 2, ["is empty"]),
        (["--metrics", "@missing.txt"], 1, ["missing.txt"]),
        (["--metrics", "@/dev/zero"], 1, ["/dev/zero"]),
        (["--metrics", "time", "--metrics-per-pass", "0"], 2, ["from 1"]),
        (["--metrics-per-pass", "2"], 2, ["needs metrics"]),
        (["--metrics", "+".join(f"r{n:x}" for n in range(1, 70))], 2, ["at most 64"]),
    ],
)
def test_bad_requests_are_refused_before_the_run(arguments, status, words):
    result = hpcrun(*arguments, "touch", "ran", status=status)
    assert [word for word in words if word not in result.stderr] == []
    assert list(Path().iterdir()) == []


def test_without_permission_for_counters_the_program_runs_once_and_is_timed():
    database = measure(*FORCED, MARKED, "matrix", launcher=[PROGRAMS / "forbid_perf"])
    assert database.output == "elements 256 256\nruns 1\n"
    time, *others = database.launches[0].values.values()
    assert time.number > 0 and all(it.number is None and it.text for it in others)


@pytest.mark.parametrize("compiler", ["gcc", pytest.param("clang", marks=needs_llvm)])
def test_each_outermost_openmp_region_is_a_kernel(counters, compiler):
    source = ROOT / "tests/programs/kernels/openmp_kernels.c"
    run(compiler, "-O2", "-g", "-fopenmp", f"-I{BUILD}/include", source, "-o", "program", "-ldl")
    database = measure(*FORCED, "./program", env={"OMP_WAIT_POLICY": "passive"})
    assert database.output == "elements 256 256\n"
    *regions, marked = database.launches
    for launch, lines in zip(regions, ("1[01]", "1[2-5]") * 2, strict=True):
        pattern = rf"<OpenMP region> in regions\S* at openmp_kernels.c:{lines}"
        assert re.fullmatch(pattern, launch.name)
    assert [it.number for it in regions] == [1, 1, 2, 2]
    assert {(it.kind, it.passes) for it in regions} == {("OpenMP", 1)}
    faults = [it.values["page-faults"].number for it in regions]
    # The first also starts the threads.
    assert faults[0] >= 3000
    assert 3000 <= faults[2] <= 3000 + 3 * STRAY_FAULTS
    assert 1500 <= faults[3] <= 1500 + 3 * STRAY_FAULTS
    assert "mark it with culprit_kernel.h" in regions[0].values["task-clock"].text
    assert (marked.name, marked.passes, marked.threads) == ("add", 3, 3)


def test_one_member_of_an_openmp_team_does_not_replay(counters):
    source = ROOT / "tests/programs/kernels/marked_in_team.c"
    run("gcc", "-O2", "-fopenmp", f"-I{BUILD}/include", source, "-o", "program", "-ldl")
    database = measure(*FORCED, "--kernels", "add", "--launches", 1, "./program", timeout=60)
    assert_refused(database, "within an OpenMP team")
