"""What surrounds a program: its command, environment, limits, children and other tools."""

import ctypes.util
import os
import re
import resource
import shutil
import sys
from pathlib import Path

import pytest

from harness import BIN, BUILD, PROGRAMS, ROOT, hpcprof, hpcrun, logs_in, needs, profile, run

WORKER = PROGRAMS / "endings"


def test_the_environment_reads_as_it_does_unmeasured():
    env = {"LD_PRELOAD": "libm.so.6 libdl.so.2", "CULPRIT_OF_THE_USER": 1}
    for command in (["env"], ["sh", "-c", "sh -c env"]):
        measured = hpcrun("-e", "CPUTIME", "-e", "IO", *command, env=env).stdout
        assert measured == run(*command, env=env).stdout


@pytest.mark.parametrize("launcher", ["script", "python", "loader"])
def test_a_program_is_measured_through_what_starts_it(launcher):
    Path("script").write_text(f"#!/bin/sh\nenv -i '{WORKER}'\n")
    Path("script").chmod(0o755)
    loader = re.search(r"/\S*/ld-linux\S*", run("ldd", WORKER).stdout).group()
    spawn = f"import subprocess; subprocess.run('{WORKER}', env={{}})"
    database = profile(*{
        "script": ["./script"],
        "python": [sys.executable, "-S", "-c", spawn],
        "loader": [loader, WORKER],
    }[launcher])
    assert database.cost("work", under="main") > 0


@needs("cc")
@pytest.mark.parametrize("kind", ["linked statically", "set-uid"])
def test_a_child_that_cannot_be_measured_runs_with_one_message(kind):
    options = ["-static"] if kind == "linked statically" else []
    run("cc", *options, "-o", "child", "-xc", "-", input="int main(void) { return 5; }")
    if kind == "set-uid":
        if os.geteuid() != 0:
            pytest.skip("giving a file away needs root")
        os.chown("child", 65534, -1)
        os.chmod("child", 0o4755)
    for command in (["sh", "-c", "./child; ./child; exit $?"], ["./child"]):
        said = hpcrun(*command, status=5).stderr
        assert said.count("\n") == 1 and f"./child runs unmeasured: it is {kind}" in said


@needs("cc")
def test_a_program_that_only_later_ranks_run_has_its_one_message():
    run("cc", "-static", "-o", "coupled", "-xc", "-", input="int main(void) { return 0; }")
    job = {"SLURM_JOB_ID": "77", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "3"}
    said = "".join(
        hpcrun("-o", "m", program, env=job | {"SLURM_PROCID": str(rank)}).stderr
        for rank, program in enumerate(["true", "./coupled", "./coupled"])
    )
    assert said.count("\n") == 1 and "./coupled runs unmeasured: it is linked statically" in said
    assert "no usable log for 2 of 3 ranks" in run(BIN / "hpcprof", "m").stderr


@pytest.mark.parametrize("library", ["jemalloc", "tcmalloc_minimal"])
def test_another_allocator_may_be_preloaded(library):
    name = ctypes.util.find_library(library)
    if name is None:
        pytest.skip(f"needs lib{library}")
    program = PROGRAMS / "hostile/cancelled_threads"
    database = profile("-e", "CPUTIME", "-e", "REALTIME@200", program, env={"LD_PRELOAD": name})
    assert database.output.startswith("cancelled_threads ok") and database.cost("marked_work") > 0


@needs("gcc")
@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_still_runs_handlers_and_reports_a_fault(sanitizer):
    source = """#include <signal.h>
        #include <stdio.h>
        static void greet(int number) { fprintf(stderr, "signal %d\\n", number); }
        int main(void) {
          sigaction(SIGUSR1, &(struct sigaction){.sa_handler = greet, .sa_flags = SA_ONSTACK}, 0);
          raise(SIGUSR1);
          for (volatile long i = 0; i < 3000000; ++i);
          return *(volatile int*)8;
        }"""
    run("gcc", f"-fsanitize={sanitizer}", "-o", "app", "-xc", "-", input=source)
    quick = {f"{letter}SAN_OPTIONS": "symbolize=0" for letter in "AT"}
    alone = run("./app", status=None, env=quick)
    if "SEGV on unknown address" not in alone.stderr:
        pytest.skip(f"the {sanitizer} sanitizer does not work here")
    said = hpcrun("-e", "REALTIME@200", "./app", status=alone.returncode, env=quick).stderr
    assert said.startswith("signal 10\n") and "SEGV on unknown address" in said


@pytest.mark.parametrize(
    "call",
    "perf_event_open prlimit64 pwrite64 rt_sigaction rt_sigprocmask rt_tgsigqueueinfo sigaltstack "
    "timer_create timer_settime".split(),
)
def test_a_refused_system_call_costs_the_measurement_at_most(call):
    refusing = (PROGRAMS / "refusing", call)
    measuring = (BIN / "hpcrun", "-e", "CPUTIME@200", "-e", "REALTIME@200")
    launchers = (*refusing, *measuring) if call == "rt_sigprocmask" else (*measuring, *refusing)
    result = run(*launchers, WORKER, "by_signal", 15, status=None, timeout=20)
    if result.returncode == 77:
        pytest.skip("needs seccomp")
    assert result.returncode == -15 and result.stdout.startswith("truth work")
    assert result.stderr.count("\n") <= 2


@pytest.mark.parametrize(
    "call, env", [("pwrite64", {"ON_PAIN_OF_DEATH": 1}), ("rt_sigprocmask", {})]
)
def test_measuring_stops_before_a_sandbox_that_it_would_not_survive(call, env):
    command = ("-e", "CPUTIME@200", PROGRAMS / "refusing", call, WORKER)
    result = hpcrun(*command, status=None, env=env)
    if result.returncode == 77:
        pytest.skip("needs seccomp")
    assert result.returncode == 0 and result.stdout.startswith("truth work")
    assert result.stderr.count("\n") == 1 and "seccomp sandbox" in result.stderr


@pytest.mark.parametrize("case", ["fork", "thread", "all_threads", "raw"])
def test_no_way_into_a_sandbox_costs_the_program_its_life(case):
    result = hpcrun(PROGRAMS / "sandboxed", case, status=None)
    if result.returncode == 77:
        pytest.skip("needs seccomp")
    assert (result.returncode, result.stdout) == (0, "status 0\n")
    assert "seccomp sandbox" in result.stderr


def test_the_guard_of_sandboxes_knows_every_system_call_of_ours():
    rooms = ("agent", "control", "core", "sources")
    files = [file for room in rooms for file in (ROOT / "hpcrun" / room).rglob("*.*")]
    made = set(re.findall(r"system_call\(\s*SYS_(\w+)", "".join(map(Path.read_text, files))))
    known = set(re.findall(r"SYS_(\w+)", (ROOT / "hpcrun/agent/sandbox.cpp").read_text()))
    only_without_filter = {"adjtimex", "process_vm_readv"}
    only_before_main_or_when_dying = {"clock_getres", "getpgid", "kill"}
    assert made - known == only_without_filter | only_before_main_or_when_dying


def test_long_copies_and_raw_waits_are_not_cut_short():
    alone = run(PROGRAMS / "copying").stdout
    assert hpcrun("-e", "REALTIME@f2000", PROGRAMS / "copying").stdout == alone


def test_a_message_stays_out_of_what_a_script_captures():
    if "statically" not in run("ldd", "/sbin/ldconfig", status=None).stdout:
        pytest.skip("needs a static ldconfig")
    script = 'text=$(/sbin/ldconfig -V 2>&1); echo "$text"; /sbin/ldconfig -V >/dev/null; true'
    result = hpcrun("sh", "-c", script)
    assert result.stdout == run("sh", "-c", script).stdout
    assert "ldconfig runs unmeasured" in result.stderr


def test_a_library_at_the_address_of_an_unloaded_converter_keeps_its_time():
    library = PROGRAMS / "hostile/lib/libbeta.so"
    result = hpcrun("-o", "m", PROGRAMS / "converting", library, status=None)
    if result.returncode == 77:
        pytest.skip("needs the C library's converters")
    database = hpcprof("m")
    assert database.cost("marked_work", under="beta_entry") > 0
    assert database.cost("main") - database.cost("convert_to") == pytest.approx(
        database.cost("beta_entry"), abs=0.03)


def test_a_library_without_a_file_and_a_deleted_program_keep_their_names():
    shutil.copy(WORKER, "doomed")
    database = profile("sh", "-c", "exec 3<doomed; rm doomed; exec /proc/self/fd/3")
    assert database.cost("work", under="main") > 0
    script = f"""import ctypes, os
file = os.memfd_create("x")
os.write(file, open("{PROGRAMS}/hostile/lib/libbeta.so", "rb").read())
ctypes.CDLL(f"/proc/self/fd/{{file}}").beta_entry(ctypes.c_long(1), ctypes.c_long(30000))"""
    hpcrun("-o", "m", sys.executable, "-S", "-c", script)
    assert hpcprof("m", output="other").cost("marked_work", under="beta_entry") > 0


@pytest.mark.parametrize("limit", ["SIGPENDING", "FSIZE", "NPROC"])
def test_a_limit_of_zero_costs_the_measurement_at_most(limit):
    def set_limit():
        resource.setrlimit(getattr(resource, f"RLIMIT_{limit}"), (0, 0))

    result = hpcrun("-o", "m", WORKER, "by_signal", 15, status=-15, preexec_fn=set_limit)
    assert result.stdout.startswith("truth work")
    assert result.stderr.count("\n") == (0 if limit == "NPROC" else 1)


def test_a_message_cannot_kill_by_the_limit_on_a_files_size():
    script = f"ulimit -f 0; '{WORKER}' at_once 2>said >/dev/null"
    hpcrun("sh", "-c", script, status=7)
    run("sh", "-c", script.replace("; ", f"; '{BIN}/hpcrun' -o m "), status=7)


def test_the_installation_may_have_any_name():
    prefix = Path("a b:c;$d").resolve()
    shutil.copytree(BUILD / "lib/culprit", prefix / "lib/culprit")
    (prefix / "bin").mkdir()
    shutil.copy(BIN / "hpcrun", prefix / "bin")
    script = f"echo \"$LD_LIBRARY_PATH\"; env -i '{WORKER}'"
    result = run(prefix / "bin/hpcrun", "-o", "m", "sh", "-c", script, env={"LD_LIBRARY_PATH": ""})
    assert result.stdout.startswith("\ntruth work") and result.stderr == ""
    assert hpcprof("m").cost("work") > 0


def test_a_kokkos_tool_that_the_program_sets_stays_the_only_one():
    listing = hpcrun("-o", "m", "env", "KOKKOS_PROFILE_LIBRARY=theirs.so", "env").stdout
    assert re.findall(r"^KOKKOS_\w+", listing, re.M) == ["KOKKOS_PROFILE_LIBRARY"]
    script = """import ctypes, os
os.environ["KOKKOS_PROFILE_LIBRARY"] = "theirs.so"
print(ctypes.CDLL(None).getenv(b"KOKKOS_TOOLS_LIBS"))"""
    assert hpcrun(sys.executable, "-S", "-c", script).stdout == "0\n"
    assert len(logs_in("m")) == 2
