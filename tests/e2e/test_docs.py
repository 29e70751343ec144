"""Runs the commands that the docs show, and follows their links.

Each `sh` block runs line by line in a folder of its own, against an installation. What it names
and has not made, such as `./app` or `database`, is put there first.
"""

import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from cuda_stand_in import NVCC
from harness import BIN, BUILD, MPIRUN, PROGRAMS, ROOT, hpcrun, needs, run
from interpreter import on_interpreter
from opencl import needs_pocl, pocl
from record_release import stall_script

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]

# Lines that do not run here, each with what covers it.
ELSEWHERE = {
    r"^(\w+=\S+ )?scripts/|-m pytest|npm ci|tests/bench/|build/test/": "the developers' own",
    r"^(sudo|cmake|cpack|tar|module|spack|export PATH|source) ": "test_installation.py",
    r"^curl ": "test_viewer_api.py",
    r"^#SBATCH|^sbatch ": "test_hpcrun.py, under Slurm",
    r"debuginfod\.example\.org": "test_debug_forms.py, with a server of its own",
    r"rank0\.json\.gz": "test_kineto.py",
}
COUNTERS = r"-e (cycles|PAPI_)"
OPENCL_PROGRAM = PROGRAMS / "opencl_devices"
CUDA = r"gpu=cuda|nvcc|hpcptx"

# Stand-ins: a launcher for one host, a browser that leaves at once, and a reader of folded stacks.
STAND_INS = {
    "srun": """while [[ $1 == -* ]]; do [[ $1 == --* ]] || shift; shift; done
        [[ $1 == hpcview ]] && exec "$@"; exec mpirun -n 2 "$@" """,
    "hpcview": """[[ $1 =~ ^(report|advise|ceilings|diff|export)$ ]] && exec "$REAL/hpcview" "$@"
        coproc exec "$REAL/hpcview" "$@" --port 0 --no-open
        read -r url <&"${COPROC[0]}" && kill "$COPROC_PID" && [[ $url == http://* ]]""",
    "flamegraph.pl": "grep ' [0-9]*$'",
}
SOLVER = """#include <stdio.h>
__attribute__((noinline)) double solve(void) {
  volatile double sum = 0;
  for (int i = 0; i < 60000000; ++i) sum += i;
  return sum;
}
int main(void) { return printf("%g\\n", solve()) < 0; }
"""
FILES = {
    "app.c": SOLVER,
    "train.py": "print(sum(i * i for i in range(2000000)))\n",
    "app.js": "let sum = 0; for (let i = 0; i < 1e8; ++i) sum += i;\n"
              "require('fs').unlinkSync(`/tmp/perf-${process.pid}.map`);\n",
}


def blocks_of(page):
    blocks = re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S)
    # A line goes on after a backslash, and within quotes that hold JSON.
    return [re.findall(r"^\S(?:'\{.*?\}'|\\\n|[^\n])*", block, re.M | re.S) for block in blocks]


def runs_here(line):
    return not line.startswith("#") and not any(re.search(it, line) for it in ELSEWHERE)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    run("cmake", "--install", BUILD, "--prefix", folder / "prefix")
    (folder / "bin").mkdir()
    for name, script in STAND_INS.items():
        (folder / "bin" / name).write_text(f"#!/usr/bin/env bash\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    (folder / "app.c").write_text(SOLVER)
    run("cc", "-O2", "-g", "app.c", "-o", "app", cwd=folder)
    for ranks in (1, 2):
        measure = (BIN / "hpcrun", "-t", "-o", f"measurements{ranks}", "./app")
        run(*MPIRUN, ranks, *measure, cwd=folder)
        run(BIN / "hpcprof", "-o", f"database{ranks}", f"measurements{ranks}", cwd=folder)
    measure = ("--metrics", "time", "-o", folder / "measurements-gpu", OPENCL_PROGRAM)
    hpcrun(*measure, env=pocl(POCL_DEVICES="pthread pthread"))
    run(BIN / "hpcprof", "-o", "database-gpu", "measurements-gpu", cwd=folder)
    commands = folder / "prefix/bin"
    env = {
        "PATH": f"{folder}/bin:{commands}:{os.environ['PATH']}:{Path(NVCC or '/').parent}",
        "REAL": commands,
        "PREFIX": folder / "prefix",
        "OMPI_MCA_rmaps_base_oversubscribe": 1,
    }
    return SimpleNamespace(folder=folder, env=env)


def is_for_cuda(page, line):
    return re.search(CUDA, line) or page.name == "tuning.md"


def program_for(page, line, site):
    """What `./app` is, with its arguments and environment."""
    if "gpu=cuda,pc" in line:
        return [PROGRAMS / "cuda_samples", Path(stall_script()).resolve()], {}
    if is_for_cuda(page, line):
        return [PROGRAMS / "cuda_probes_shared", "all_kernels"], on_interpreter()
    if "-e mpi" in line:
        return [PROGRAMS / "imbalance"], {}
    if page.name in ("blame.md", "gpu.md", "opencl.md", "kernel-metrics.md"):
        return [OPENCL_PROGRAM], pocl(POCL_DEVICES="pthread pthread")
    if page.name == "openmp.md":
        run("cc", "-O2", "-fopenmp", ROOT / "tests/programs/openmp/waiting.c", "-o", "waiting")
        return [Path("waiting").resolve()], {}
    return [site.folder / "app"], {}


def provide(line, page, site):
    """Returns the line as it runs, and what it adds to the environment."""
    words = line.split("#")[0].split()
    outputs = [b for a, b in zip(words, words[1:]) if a == "-o"]
    if "hpcrun" in words:
        for stale in [*outputs, *Path().glob("hpctoolkit-*-measurements")]:
            shutil.rmtree(stale, ignore_errors=True)
    for word in words:
        is_input = word not in outputs and not Path(word).exists() and "*" not in word
        if is_input and re.fullmatch(r"(?i)[\w-]*(database|measurements)|db-on-\d+|cpu-run", word):
            kind = "measurements" if "measurements" in word.lower() else "database"
            if kind == "measurements" or "hpcview" in words:
                of_gpu = page.stem in ("blame", "report", "roofline")
                variant = "-gpu" if of_gpu else 2 if word.endswith("64") else 1
                shutil.copytree(site.folder / f"{kind}{variant}", word)
    if "./app" not in words:
        return line, {}
    (program, *arguments), env = program_for(page, line, site)
    Path("app").unlink(missing_ok=True)
    shutil.copy(program, "app")
    if "hpcrun" in words:
        line = line.replace("./app", " ".join(["./app", *map(str, arguments)]), 1)
    return line, env


def is_possible(line):
    if re.search(COUNTERS, line):
        return hpcrun("-o", "trial", "-e", "cycles", "true", status=None).returncode == 0
    return True


def page_parameters():
    for page in PAGES:
        lines = [line for block in blocks_of(page) for line in block if runs_here(line)]
        if lines:
            lacks_cuda = NVCC is None and any(is_for_cuda(page, line) for line in lines)
            mark = pytest.mark.skipif(lacks_cuda, reason="needs the CUDA toolkit")
            yield pytest.param(page, id=page.stem, marks=[mark, *needs_pocl])


@needs("cmake", "mpirun", "node")
@pytest.mark.parametrize("page", page_parameters())
def test_the_commands_of_a_page_work(page, site):
    for name, text in FILES.items():
        Path(name).write_text(text)
    shutil.copy(ROOT / "tests/gpu/cuda/kernels/nest.cu", "app.cu")
    if NVCC is not None:
        with open("app.cu", "a") as source:
            source.write("int main() {}\n")
    for source in [ROOT / "examples", *ROOT.glob("docs/cases/*.c")]:
        Path(source.name).symlink_to(source)
    for line in (line for block in blocks_of(page) for line in block):
        if runs_here(line) and is_possible(line):
            command, env = provide(line, page, site)
            run("bash", "-eo", "pipefail", "-c", command, env=site.env | pocl() | env)


def anchors_of(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    titles = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links_of(page):
    for link in re.findall(r"\]\(([^)\s]+)\)", page.read_text()):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


def test_every_link_leads_somewhere():
    links = [(page, *link) for page in PAGES for link in links_of(page)]
    broken = [
        f"{page.name}: {file.name}#{anchor}"
        for page, file, anchor in links
        if not file.exists() or (anchor and anchor not in anchors_of(file))
    ]
    assert broken == []
    assert set(PAGES[1:]) - {file for _, file, _ in links} == set()
