"""Loading, filters, the cache, and all that keeps a kernel from being counted, on the interpreter.

Each run's output is compared with that of a run without hpcrun.
"""

import collections
import os
import re
import sys
import time
import zlib
from pathlib import Path

import pytest

from cuda_stand_in import NVCC, toolkit  # noqa: F401
from harness import BIN, PROGRAMS, ROOT, hpcrun, needs, run, truths
from interpreter import CASES, LOADS, on_interpreter, probed, record

sys.path.insert(0, str(ROOT / "tests" / "gpu"))

from gpu_check import table  # noqa: E402
from gpu_check.build import Built  # noqa: E402
from gpu_check.checks import all_checks  # noqa: E402

ATOMICS = "GPTX:MIX_ATOMIC"
# The interpreter gives add_one 9 registers, and its probes more than 2.
NEARLY_32_REGISTERS = {"MORE_REGISTERS": 22}
NEARLY_64_REGISTERS = {"MORE_REGISTERS": 54}


@pytest.fixture
def ptx():
    path = Path("add_one.ptx")
    path.write_text(run(LOADS, "--print", env=on_interpreter()).stdout)
    return path


def assert_runs_as_it_was(database, reason, kernel="add_one"):
    ((key, count),) = database.skipped.items()
    assert (key[0], count) == (kernel, 1) and reason in key[1]
    assert database.kernels == {}
    assert f"{kernel} is not instrumented" in database.messages and reason in database.messages


def run_check(name, monkeypatch):
    for variable, value in on_interpreter().items():
        monkeypatch.setenv(variable, str(value))
    (check,) = [it for it in all_checks() if it.name == name]
    built, results = Built(BIN, PROGRAMS), Path("results").resolve()
    return table.run_check(check, built, results, time.monotonic() + 600, None)


@pytest.mark.parametrize("name", ["counts", "loading", "launches", "filters", "own", "clocks"])
def test_the_checks_for_a_real_gpu_pass_on_the_interpreter(name, monkeypatch):
    row = run_check(f"probe_{name}", monkeypatch)
    assert row.verdict == "pass", str(row)


def test_the_check_of_overhead_prints_the_slow_downs(monkeypatch):
    """Those of the interpreter say nothing about a GPU's."""
    row = run_check("probe_overhead", monkeypatch)
    figures, false_claims = row.details[:4], row.details[4:]
    assert [it.split(":")[0] for it in figures] == ["inst=blocks", "phases", "inst", "inst=cycles"]
    assert all(it.endswith("times as long") for it in figures)
    assert all(it.startswith("slow-down of ") for it in false_claims)


def test_the_checks_programs_are_built_with_ptx_for_the_device():
    run("cmake", "-GNinja", "-S", ROOT / "tests/gpu/gpu_check", "-B", "b", env=on_interpreter())
    commands = run("ninja", "-C", "b", "-t", "commands", "cuda_object_probes").stdout
    assert " -arch=sm_90 " in commands


def test_only_launches_of_one_kernel_take_turns_and_the_host_never_waits():
    """Eight launches of one kernel alternate between two streams; another kernel follows."""
    calls = {}
    for name, launcher in ("plain", ()), ("probed", (BIN / "hpcrun", "-e", "gpu=cuda,inst")):
        result = run(*launcher, CASES, "growing", env=on_interpreter(CALLS=name, STALL=1))
        calls[name] = collections.Counter(Path(name).read_text().split())
    assert truths(result.stdout) == {"launches_read": 8}
    added = calls["probed"] - calls["plain"]
    assert added["cuStreamWaitEvent"] == 7
    assert [name for name in added if "Synchronize" in name or "Free" in name] == []


def test_filters_and_pauses_are_listed_and_draw_no_warning():
    database = probed("growing", "inst=mix,kernels=count_u?+absent,launches=1+7-")
    assert database.total(ATOMICS) == (1 + 7 + 8) * 32
    assert database.skipped == {
        ("count_up", "the filter leaves these launches out"): 5,
        ("top_tested", "the filter leaves it out"): 1,
    }
    assert "not instrumented" not in database.messages
    assert truths(record("growing", "inst", flags=["-ds"]).stdout) == {"launches_read": 0}


def test_a_module_without_a_chosen_kernel_is_not_compiled_again():
    record("growing", "inst,kernels=absent", CALLS="calls")
    assert Path("calls").read_text().count("cuLibraryLoadData") == 2  # once in each run


@pytest.mark.parametrize(
    "options, reason",
    [
        (["-cubin", "-arch=sm_90"], "its module is a cubin"),
        (["-fatbin", "-gencode=arch=compute_75,code=sm_90"], "its module has no PTX"),
        (
            ["-fatbin", "-gencode=arch=compute_75,code=[sm_90,compute_75]"],
            "the device runs its code for compute_90, and its PTX is for compute_75",
        ),
    ],
)
def test_an_image_without_the_right_ptx(ptx, options, reason):
    run(NVCC, *options, "-o", "image", ptx)
    assert_runs_as_it_was(probed([LOADS, "image"], PTX_OF_CUBINS=ptx), reason)


def test_ptx_that_the_engine_refuses(ptx):
    ptx.write_text(ptx.read_text().replace(".version 7.0", ".version 6.0"))
    assert_runs_as_it_was(probed([LOADS, ptx]), "its PTX is older than 6.2")


def test_a_module_or_library_that_the_compiler_refuses(ptx):
    refusal = {"REFUSE": "__culprit_slots"}
    assert_runs_as_it_was(probed([LOADS, ptx], **refusal), "with probes: told to refuse")
    assert_runs_as_it_was(probed("unfinished", **refusal), "the driver refused", "count_up")


def test_the_largest_block_can_still_be_launched(ptx):
    database = probed([LOADS, ptx, 1024], **NEARLY_64_REGISTERS)
    kernel = database.kernels["add_one"]
    assert database.total(ATOMICS) == 1024
    assert (kernel["before"]["registers"], kernel["after"]["registers"]) == (63, 64)
    database = probed([LOADS, ptx, 1024], NO_SPILLS=1, **NEARLY_64_REGISTERS)
    assert "launch 0" in database.output
    assert_runs_as_it_was(database, "with probes a block of add_one could have only")


def test_a_fall_in_occupancy_draws_a_warning(ptx):
    database = probed([LOADS, ptx, 256], "phases", **NEARLY_32_REGISTERS)
    before, after = (database.kernels["add_one"][when] for when in ("before", "after"))
    assert (before["registers"], before["occupancy"]) == (31, 1)
    assert after["registers"] > 32 and after["occupancy"] < 1
    assert "add_one: the probes changed its registers from 31 to" in database.messages
    assert "the warps that fit on an SM from 64 to" in database.messages


def test_a_cooperative_launch_that_no_longer_fits_runs_without_probes(ptx):
    database = probed([LOADS, ptx, 1024, 8], **NEARLY_32_REGISTERS)
    assert "launch 0\nsum 8192" in database.output
    assert_runs_as_it_was(database, "do not all fit the device")


def add_to_kernel(ptx, statements, before=""):
    text = ptx.read_text().replace("  ret;", f"{statements}\n  ret;")
    ptx.write_text(text.replace(".visible .entry", f"{before}\n.visible .entry"))


VARIABLE = ".global .u32 state;"
# No block ends before all 8,192 threads have arrived.
OWN_BARRIER = """.reg .b32 %seen; .reg .pred %early;
AGAIN: ld.volatile.global.u32 %seen, [%rd2]; setp.lt.u32 %early, %seen, 8192; @%early bra AGAIN;"""


def test_a_cooperative_launch_whose_blocks_never_wait_need_not_fit(ptx):
    add_to_kernel(ptx, "", before=VARIABLE)
    database = probed([LOADS, ptx, 1024, 8], **NEARLY_32_REGISTERS)
    assert "launch 0\nsum 8192" in database.output
    assert database.kernels["add_one"]["after"]["occupancy"] < 1
    assert database.total(ATOMICS) == 8192
    too_many = record([LOADS, ptx, 1024, 9], "inst", **NEARLY_32_REGISTERS)
    assert "launch 720\nsum 0" in too_many.stdout


@pytest.mark.parametrize("before", ["", VARIABLE])
def test_the_program_is_told_the_occupancy_that_it_has_without_probes(ptx, before):
    add_to_kernel(ptx, "", before)
    database = probed([LOADS, ptx, 256], **NEARLY_32_REGISTERS)
    assert "8 blocks fit an SM; the best are 8 of 1024" in database.output
    assert database.kernels["add_one"]["after"]["occupancy"] < 1


@pytest.mark.parametrize("bounds", ["", ".maxntid 1024, 1, 1"])
def test_a_kernel_with_a_barrier_of_its_own_keeps_its_occupancy_or_gets_no_probes(ptx, bounds):
    add_to_kernel(ptx, OWN_BARRIER, before=VARIABLE)
    ptx.write_text(ptx.read_text().replace("total)", f"total) {bounds}"))
    database = probed([LOADS, ptx, 1024, 8], "inst=mix", **NEARLY_32_REGISTERS)
    assert database.kernels["add_one"]["after"]["registers"] == 32
    assert database.total(ATOMICS) == 8192
    database = probed([LOADS, ptx, 1024, 8], "inst=mix", NO_SPILLS=1, **NEARLY_32_REGISTERS)
    assert "launch 0\nsum 8192" in database.output
    assert_runs_as_it_was(database, "it may wait for its other blocks")


def test_no_launch_takes_turns_while_a_kernel_may_wait_for_it():
    database = probed("handshake", "inst=mix", STALL=1)
    lost = [kernel for kernel, reason in database.skipped if "could not wait" in reason]
    assert lost == ["count_up"] and database.total("GPTX:LAUNCHES") == 2


def test_nothing_is_allocated_while_a_kernel_may_wait():
    database = probed("handshake", "inst=mix,kernels=count_up", STALL=1)
    reason = "its counters needed memory while a kernel that may wait was under way"
    assert database.skipped["count_up", reason] == 2


def test_probes_that_give_way_to_a_multiply_add_count_the_same(ptx):
    """The address and the guard have changed by the time that they run."""
    stretch = """.reg .f32 %f<3>; .reg .b32 %t; .reg .pred %low;
    mov.u32 %t, %tid.x; setp.lt.u32 %low, %t, 5; cvt.rn.f32.u32 %f0, %t; mul.ROUND %f1, %f0, %f0;
    @%low ld.global.f32 %f2, [%rd2]; bar.sync 0; ld.global.f32 %f2, [%rd2];
    setp.lt.u32 %low, %t, 9; mul.wide.u32 %rd2, %t, 128; sub.f32 %f2, %f2, %f1;"""
    add_to_kernel(ptx, stretch)
    text, found = ptx.read_text(), {}
    for rounding in "rn.f32", "f32":
        ptx.write_text(text.replace("ROUND", rounding))
        own = ROOT / "examples/misaligned.probe"
        kernel = probed([LOADS, ptx], f"inst,phases,probe={own}").kernels["add_one"]
        del kernel["counts"]["GPTX:PHASE_CYCLES"]
        found[rounding] = kernel["counts"], [(it["name"], it["visits"]) for it in kernel["phases"]]
    assert found["f32"] == found["rn.f32"]
    assert found["f32"][0]["GPTX:MIX_LOAD"] == 5 + 32 and len(found["f32"][1]) == 3


def test_a_module_of_nccl_is_left_alone(ptx):
    add_to_kernel(ptx, "", before=".entry ncclDevKernel_Generic() { ret; }")
    assert_runs_as_it_was(probed([LOADS, ptx]), "its module has kernels of NCCL")


def test_no_memory_for_the_counters():
    database = probed("unfinished", LARGEST_ALLOCATION=1 << 20)
    assert_runs_as_it_was(database, "no memory for its counters", "count_up")


def test_the_exit_does_not_wait_for_ever():
    database = probed("unfinished", STALL=1)
    ((kernel, reason),) = database.skipped
    assert kernel == "count_up" and reason.startswith("it had not ended at the exit")


def test_counts_that_another_launch_has_disturbed_are_dropped():
    database = probed("beside_a_graph")
    assert database.kernels == {} and sorted(database.skipped.values()) == [1, 8]
    assert any("ran at the same time" in reason for _, reason in database.skipped)


def test_the_cache_is_used_and_is_not_trusted(ptx, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(Path("cache").resolve()))
    record([LOADS, ptx], "inst=mix")
    (kept,) = Path("cache/culprit/ptx").iterdir()
    whole = kept.read_text()
    head, text = whole.split("\n", 1)
    # A text that has the right checksum is taken, and one that has not is replaced.
    marked = text + "// from the cache\n"
    kept.write_text(f"{head.rpartition(' ')[0]} {zlib.crc32(marked.encode())}\n{marked}")
    assert_runs_as_it_was(probed([LOADS, ptx], "inst=mix", REFUSE="from the cache"), "refuse")
    for damaged in f"{head}\n{marked}", whole[:100], "":
        kept.write_text(damaged)
        record([LOADS, ptx], "inst=mix")
        assert kept.read_text() == whole
    record([LOADS, ptx], "inst=memory")
    assert {it.read_text() for it in kept.parent.iterdir()} - {whole}
    monkeypatch.setenv("XDG_CACHE_HOME", str(ptx.resolve()))
    assert probed([LOADS, ptx], "inst=mix").total(ATOMICS) == 32


FIND_OWNERS = """
import ctypes, sys
get, found = ctypes.CDLL("libcuda.so.1").cuGetProcAddress_v2, ctypes.c_void_p()
for name, version, flags in map(str.split, sys.stdin):
    get(name.encode(), ctypes.byref(found), int(version), ctypes.c_uint64(int(flags)), None)
    place = (ctypes.c_char_p * 4)()
    ctypes.CDLL(None).dladdr(found, place)
    print(name, version, flags, (place[0] or b"nowhere").decode().rpartition("/")[2])
"""


def test_what_the_real_runtime_asks_the_driver_for_is_intercepted():
    """It cannot start on the interpreter, but by then it has asked for all that it needs."""
    run(PROGRAMS / "cuda_probes", "examples", env=on_interpreter(LOOK_UPS="asked"), status=None)
    ours = r"Launch(Cooperative)?Kernel(Ex)?|(Module|Library)(Load|Unload)\w*|GetProcAddress"
    ours += "|ModuleGetFunction|LibraryGet(Kernel|Module)|KernelGetFunction"
    ours += "|DevicePrimaryCtx(Reset|Release)|OccupancyMaxActiveBlocks\\w*"
    asked = [it for it in Path("asked").read_text().splitlines() if re.match(f"cu({ours}) ", it)]
    names = {it.split()[0] for it in asked}
    assert {"cuLaunchKernel", "cuLibraryLoadData", "cuDevicePrimaryCtxReset"} <= names
    command = ("-e", "gpu=cuda,inst", sys.executable, "-c", FIND_OWNERS)
    owners = hpcrun(*command, env=on_interpreter(), input="\n".join(asked)).stdout.splitlines()
    assert owners == [f"{it} libculprit-driver.so" for it in asked]


WRAPS_RAND = """
#define _GNU_SOURCE
#include <dlfcn.h>
int rand(void) {
  return dlsym(RTLD_NEXT, "rand") == dlsym(dlopen("libc.so.6", RTLD_NOW), "rand") ? 7 : 0;
}
"""


@needs("cc")
def test_a_library_that_wraps_a_function_finds_the_next_and_not_its_own():
    run("cc", "-shared", "-fPIC", "-o", "wraps.so", "-xc", "-", input=WRAPS_RAND)
    source = "int rand(void); int main(void) { return rand(); }"
    run("cc", "-o", "program", "-Wl,--no-as-needed,./wraps.so", "-xc", "-", input=source)
    hpcrun("-e", "gpu=cuda,inst", "./program", env=on_interpreter(), status=7)


def test_programs_without_cuda_or_without_a_driver_notice_nothing():
    script = "import ctypes; print(hasattr(ctypes.CDLL(None), 'cuLaunchKernel'))"
    for command in [sys.executable, "-c", script], [PROGRAMS / "cuda_probes", "examples"]:
        env = {"CUDA_VISIBLE_DEVICES": ""}
        plain = run(*command, status=None, env=env)
        event = ("-e", "gpu=cuda,inst", "-e", "IO", "-o", os.path.basename(command[0]))
        measured = hpcrun(*event, *command, status=plain.returncode, env=env)
        assert (measured.stdout, measured.stderr) == (plain.stdout, plain.stderr)


@pytest.mark.parametrize(
    "suffix, status, message",
    [
        ("cuda,inst=block", 2, "there is no probe 'block'; choose from blocks"),
        ("cuda,inst=", 2, "there is no probe ''"),
        ("cuda,inst@5", 2, "takes no period"),
        ("cuda,phases=outer", 2, "write ',phases[=inner]'"),
        ("cuda,inst,launches=0", 2, "they count from 1"),
        ("cuda,probe", 2, "needs a file"),
        ("opencl,inst", 2, "gpu=opencl takes no ',inst'"),
        ("cuda,probe=absent", 1, "absent"),
        ("cuda,probe=writes", 1, "writes is at fault in line 2"),
        ("cuda,probe=long", 1, "long has more than 8000 bytes"),
        ("cuda,probe=binary", 1, "binary is not text"),
    ],
)
def test_mistakes_are_refused_before_the_run(suffix, status, message):
    Path("writes").write_text("at load {\n st.u32 [$address], 0;\n}")
    Path("long").write_text(" " * 9000)
    Path("binary").write_bytes(b"at\0")
    result = hpcrun("-e", f"gpu={suffix}", "touch", "ran", status=status)
    assert message in result.stderr and not Path("ran").exists()
