"""OpenMP's threads lie below their regions, and their waiting goes to its causes."""

import math
import shutil
import signal
import sys
from pathlib import Path

import pytest

from harness import (
    PROGRAMS, ROOT, hpcprof, hpcrun, logs_in, needs, profile, run, sampling_error, truths,
)

SOURCES = ROOT / "tests/programs/openmp"
IDLE = "OMP_IDLE (sec)"
CAUSE = "OMP_IDLE_CAUSE (sec)"
PASSIVE = {"OMP_WAIT_POLICY": "passive"}
ACTIVE = {"OMP_WAIT_POLICY": "active"}
# A wait is known to a tick of the kernel at each end.
TICKS = 0.03

# For each culprit of waiting.c: the function that opens its region, and the wait that it causes.
PARTS = {
    "serial_work": ("serial_section", None),
    "heavy_iteration": ("uneven_loop", "<omp barrier wait>"),
    "lock_holder": ("contended_lock", "<omp lock wait>"),
    "critical_holder": ("contended_section", "<omp critical wait>"),
    "ordered_holder": ("ordered_loop", "<omp ordered wait>"),
    "long_task": ("tasks", "<omp task wait>"),
    "inner_work": ("nesting", "<omp barrier wait>"),
}


def library_of(compiler, name):
    return Path(run(compiler, f"-print-file-name={name}").stdout.strip())


def has_llvm_runtime():
    return shutil.which("clang") and library_of("clang", "libomp.so.5").is_file()


needs_llvm = pytest.mark.skipif(not has_llvm_runtime(), reason="needs clang and libomp-dev")


def build(compiler, source, *options, output="program"):
    run(compiler, "-O2", "-g", "-fopenmp", SOURCES / source, "-o", output, *options)
    return Path(output).resolve()


def on_llvm_runtime():
    """An environment in which GCC's code finds LLVM's runtime under libgomp's name, as in conda."""
    Path("libgomp.so.1").symlink_to(library_of("clang", "libomp.so.5"))
    return {"LD_LIBRARY_PATH": Path.cwd()}


def assert_balanced(database):
    assert database.total(IDLE) > 0
    assert database.total(CAUSE) == pytest.approx(database.total(IDLE), rel=1e-9)


def assert_blamed(database, name, seconds):
    # The time is exact, but is divided by some twenty samples, of which a few may fall beside it.
    error = TICKS + seconds / 5
    assert database.cost(name, metric=CAUSE) == pytest.approx(seconds, abs=error), name


def assert_no_runtime_frames(database):
    names = {c["name"] for c in database.contexts.values() if c["kind"] == "function"}
    names = {n for n in names if not n.endswith("@plt")}  # the program's own stubs
    assert not [n for n in names if any(s in n for s in ("GOMP_", "gomp", "libomp", "__kmp"))]


@pytest.mark.parametrize("compiler, on_llvm, policy, events", [
    ("gcc", False, PASSIVE, ()),
    ("gcc", False, ACTIVE, ("-t", "-e", "CPUTIME", "-e", "REALTIME")),
    pytest.param("clang", False, PASSIVE, (), marks=needs_llvm),
    pytest.param("gcc", True, {}, (), marks=needs_llvm),
], ids=["libgomp-asleep", "libgomp-spinning", "libomp-asleep", "gcc-on-libomp-spinning"])
def test_known_answers(compiler, on_llvm, policy, events):
    program = build(compiler, "waiting.c")
    database = profile(*events, program, env=policy | (on_llvm_runtime() if on_llvm else {}))
    expected = truths(database.output)
    assert_balanced(database)
    assert_no_runtime_frames(database)
    assert [event["metric"] for event in database.facts["events"] if "OMP" in event["metric"]] == []
    for name, (opener, wait) in PARTS.items():
        for context in database.named(name):
            assert database.calls_to(context)[:3] == ["main thread", "main", opener]
        assert_blamed(database, name, expected[name])
        if wait:
            assert database.cost(wait, opener, IDLE) > 0.9 * expected[name] - TICKS, name
    assert database.named("inner_work", under="inner_region")
    assert database.cost("bystander", metric=CAUSE) < 0.4 * expected["lock_holder"]
    assert database.cost("bystander") > 0

    unseen = float(database.output.split("unseen ")[1].split()[0])
    serial = expected["serial_work"] + expected["asleep"] + unseen
    assert database.cost("<omp idle>", metric=IDLE) > serial - TICKS
    assert database.cost("usleep", "asleep", CAUSE) == pytest.approx(expected["asleep"], abs=TICKS)
    if events:
        assert_blamed(database, "blocked_unseen", unseen)
    else:
        assert database.cost("<not sampled>", metric=CAUSE) > unseen - TICKS
    (main,) = database.profiles_with(THREAD=0)
    assert database.cost("<omp idle>", metric=IDLE, profiles=[main]) == 0
    assert database.cost("heavy_iteration", profiles=[main]) == 0


def test_spells_shorter_than_a_tick_are_blamed_by_their_samples():
    database = profile("-e", "CPUTIME@1000", build("gcc", "short_spells.c"), env=PASSIVE)
    assert_balanced(database)
    expected = truths(database.output)
    assert database.total(IDLE) > expected["idle"] - TICKS
    longer, shorter = (database.cost(name, metric=CAUSE) for name in ("with_lock", "without_lock"))
    # Where perf events are forbidden, the samples come at the tick.
    error = sampling_error(0.5, 0.004) / 0.5 * math.sqrt(0.75 * 0.25)
    # A machine that stops the program for long changes the shares of the elapsed time.
    least, most = sorted([0.75, expected["with_lock"] / expected["idle"]])
    assert least - error < longer / (longer + shorter) < most + error
    assert longer + shorter > database.total(CAUSE) / 2


def test_a_wait_that_a_fatal_signal_ends_is_kept():
    database = profile(build("gcc", "ends_in_region.c"), env=PASSIVE, status=-signal.SIGTERM)
    seconds = truths(database.output)["last_work"]
    assert_blamed(database, "last_work", seconds)
    assert database.cost("<omp barrier wait>", "main", IDLE) > 0.8 * seconds - TICKS


def test_the_standard_switch_turns_it_off_for_libgomp_too():
    database = profile(build("gcc", "short_spells.c"), env=PASSIVE | {"OMP_TOOL": "Disabled"})
    assert database.cost("with_lock") > 0 and IDLE not in database.contexts[0]["inclusive"]


@needs("gfortran")
def test_known_answers_in_fortran():
    database = profile(build("gfortran", "waiting.f90", "-O1", "-fno-inline"), env=PASSIVE)
    assert_balanced(database)
    names = {c["name"] for c in database.contexts.values()}

    def full(name):
        return next(it for it in names if it and it.endswith(name))

    expected = truths(database.output)
    for name in ("serial_work", "heavy_iteration", "lock_holder"):
        assert_blamed(database, full(name), expected[name])
    assert database.named(full("heavy_iteration"), under=full("uneven_loop"))
    assert database.cost("<omp lock wait>", metric=IDLE) > 0.9 * expected["lock_holder"] - TICKS


@pytest.mark.parametrize("compiler, on_llvm", [
    ("g++", False), pytest.param("g++", True, marks=needs_llvm),
    pytest.param("clang++", True, marks=needs_llvm),
])
def test_every_construct_works_as_it_does_unmeasured(compiler, on_llvm):
    program = build(compiler, "constructs.cpp", "-latomic")
    events = ("-e", "MEMLEAK", "-e", "CPUTIME", "-e", "REALTIME@500", "-e", "IO")
    # With cancellation, LLVM 14 hangs by itself.
    env = PASSIVE | (on_llvm_runtime() if on_llvm else {"OMP_CANCELLATION": "true"})
    database = profile(*events, program, 0.4, env=env, timeout=100)
    assert database.output == "ok\n"
    assert_balanced(database)
    assert hpcrun("-o", "unmeasured", "-ds", program, 0, env=env, timeout=100).stdout == "ok\n"
    assert hpcprof("unmeasured", output="paused", status=None).total(IDLE) == 0


def test_a_program_without_openmp_finds_none_and_gets_no_metrics():
    run("gcc", SOURCES / "probe.c", "-o", "probe", "-ldl")
    hpcrun("./probe")
    assert IDLE not in profile(PROGRAMS / "depth", 10, 20).contexts[0]["inclusive"]


WHEELS = """
import ctypes, os
def in_wheel(library):
    assert library.count_threads(ctypes.c_double(0.05)) == 3
first = ctypes.CDLL("./wheel/plugin.so", os.RTLD_LOCAL)
second = ctypes.CDLL("./loading.so", os.RTLD_GLOBAL)
assert ctypes.c_int.in_dll(second, "threads_at_loading").value == 3
for library in (first, second, first):
    in_wheel(library)
"""


def test_each_library_keeps_its_own_runtime():
    def renamed(path):
        return path.read_bytes().replace(b"libgomp.so.1\0", b"libgomp-a1.1\0")

    shared = ("-shared", "-fPIC", "-Wl,-rpath,$ORIGIN")
    Path("wheel").mkdir()
    Path("wheel/libgomp-a1.1").write_bytes(renamed(library_of("gcc", "libgomp.so")))
    Path("wheel/plugin.so").write_bytes(renamed(build("gcc", "plugin.c", *shared)))
    build("gcc", "plugin.c", *shared, "-DOPENS_REGION_AT_LOADING", output="loading.so")
    database = profile(sys.executable, "-c", WHEELS, env=PASSIVE, timeout=60)
    assert_balanced(database)
    assert_no_runtime_frames(database)
    work = database.cost("plugin_work")
    assert work > 0.1 and database.cost("plugin_work", under="count_threads") == work
    if sys.version_info >= (3, 11):
        assert database.cost("plugin_work", under="in_wheel") == work


@needs_llvm
@pytest.mark.parametrize("variable", ["OMP_TOOL_LIBRARIES", "LD_PRELOAD", None])
def test_the_users_own_tool_is_not_displaced(variable):
    run("gcc", "-shared", "-fPIC", SOURCES / "own_tool.c", "-o", "libtool.so")
    tool = Path("libtool.so").resolve()
    program = build("clang", "costs.c", *(() if variable else ("-Wl,--no-as-needed", tool)))
    result = hpcrun(program, env={variable: tool} if variable else {})
    assert result.stdout.count("the tool runs") == 1


def test_the_log_does_not_grow_with_the_number_of_regions():
    program = build("gcc", "costs.c")
    hpcrun("-o", "measurements", program)
    # 50,000 regions, and as many barriers, tasks and locks.
    assert logs_in()[0].stat().st_size < 20_000
