"""What hpcstruct finds in binaries whose loops are marked in their source."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import ROOT, hpcstruct, run

KNOWN = ROOT / "tests" / "programs" / "known"
SHAPES = ROOT / "tests" / "programs" / "structure"
LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")


def build(compiler, source, *flags):
    if shutil.which(compiler) is None:
        pytest.skip(f"{compiler} is not installed")
    run(compiler, "-w", "-g", *flags, source, "-o", "binary")
    return Path("binary")


def functions_of(binary, *options):
    result = hpcstruct("--json", *options, binary)
    assert result.stderr == ""
    return json.loads(result.stdout)["functions"]


def named(functions, name):
    (function,) = [f for f in functions if f["name"] == name]
    return function


def loop_paths(scope, above=()):
    """For each loop, the way down to it: loops by their line, inlined calls by their name."""
    for child in scope["children"]:
        path = (*above, child["line"] if child["kind"] == "loop" else child["name"])
        if child["kind"] == "loop":
            yield path
        yield from loop_paths(child, path)


def marked_lines(source):
    lines = enumerate(source.read_text().splitlines(), 1)
    marks = ((re.search(r" \[([a-z_/]+)\]( \*/)?$", text), number) for number, text in lines)
    return {mark[1]: number for mark, number in marks if mark}


def assert_loops_are_as_marked(functions, source):
    lines = marked_lines(source)
    expected = [
        tuple(line for outer, line in lines.items() if f"{mark}/".startswith(f"{outer}/"))
        for mark in lines
    ]
    found = [path for function in functions for path in loop_paths(function)]
    assert expected and sorted(found) == sorted(expected)


def assert_sweep_is_exact(binary):
    lines = marked_lines(KNOWN / "loops.cpp")
    nest = (lines["rows"], "relax_row", lines["columns"], "blend", lines["taps"])
    sweep = named(functions_of(binary), "sweep")
    assert list(loop_paths(sweep)) == [nest[:1], nest[:3], nest]
    assert sweep["file"] == str(KNOWN / "loops.cpp")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
@pytest.mark.parametrize("flags", ["-O2", "-O0 -gdwarf-4", "-O3 -gz", "-O2 -gsplit-dwarf"])
def test_loops_nest_through_inlined_calls(compiler, flags):
    assert_sweep_is_exact(build(compiler, KNOWN / "loops.cpp", *flags.split()))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_an_inlined_loop_has_the_file_and_line_of_its_header(compiler):
    leaf = named(functions_of(build(compiler, KNOWN / "callers.c", "-O2")), "shared_leaf")
    (spin,) = leaf["children"]
    (loop,) = spin["children"]
    assert (spin["kind"], spin["name"], loop["kind"]) == ("inlined", "spin", "loop")
    statement = Path(loop["file"]).read_text().splitlines()[loop["line"] - 1]
    assert "for (long i = 0; i < steps" in statement


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags", ["-O0", "-O2", "-O3", "-O2 -fno-pie -no-pie", "-O2 -fno-plt"])
def test_jump_tables_cold_parts_and_vectorised_loops(compiler, flags):
    binary = build(compiler, SHAPES / "shapes.c", "-fno-inline", *flags.split())
    functions = functions_of(binary)
    assert_loops_are_as_marked(functions, SHAPES / "shapes.c")
    assert not [f for f in functions if ".cold" in f["name"]]


def test_fortran_loops_and_module_names():
    functions = functions_of(build("gfortran", SHAPES / "mesh.f90", "-O2", "-shared", "-fPIC"))
    assert_loops_are_as_marked([named(functions, "mesh::smooth")], SHAPES / "mesh.f90")


@pytest.mark.parametrize("flags", [[], ["-Wl,-z,ibtplt"]])
def test_calls_that_do_not_return_close_no_loop(flags):
    functions = functions_of(build("gcc", SHAPES / "by_hand.s", "-shared", *flags))
    with_loops = {f["name"] for f in functions if f["children"]}
    assert with_loops == {"goes_on", "entered_twice", "without_type_or_size"}
    assert {"abort@plt", "give_up@plt"} <= {f["name"] for f in functions}


def test_a_stripped_program_keeps_its_functions_and_loops():
    binary = build("gcc", SHAPES / "shapes.c", "-O2")
    ranges = named(functions_of(binary), "siblings")["ranges"]
    run("strip", binary)  # the build id stays, and the cache must not be misled by it
    (function,) = [f for f in functions_of(binary) if f["ranges"] == ranges]
    assert (function["name"], function["file"]) == ("", "")
    assert list(loop_paths(function)) == [(0,), (0,)]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_debug_link_is_followed_only_to_the_right_file(build_id):
    def split(optimisation, debug_file):
        binary = build("gcc", SHAPES / "shapes.c", optimisation, f"-Wl,--build-id={build_id}")
        run("objcopy", "--only-keep-debug", "--compress-debug-sections", binary, debug_file)
        run("objcopy", "--strip-all", f"--add-gnu-debuglink={debug_file}", binary)

    split("-O0", "other.debug")
    split("-O2", "binary.debug")
    assert_loops_are_as_marked(functions_of("binary"), SHAPES / "shapes.c")
    shutil.copy("other.debug", "binary.debug")
    assert {f["file"] for f in functions_of("binary")} == {""}


def test_libc_has_its_public_names_and_is_the_same_at_any_number_of_threads():
    functions = functions_of(LIBRARIES / "libc.so.6", "--nocache", "-j", 1)
    assert functions == functions_of(LIBRARIES / "libc.so.6", "--nocache", "-j", 5)
    names = {f["name"] for f in functions}
    assert {"malloc", "free", "memcpy", "read"} <= names
    assert not [name for name in names if name.startswith("__GI_")]
    if "_int_malloc" not in names:
        pytest.skip("libc6-dbg is not installed")
    assert named(functions, "malloc")["file"].endswith("malloc.c")


def test_the_pair_force_of_stripped_lammps_has_its_two_loops():
    library = LIBRARIES / "liblammps.so.0"
    if not library.exists():
        pytest.skip("lammps is not installed")
    compute = named(functions_of(library), "LAMMPS_NS::PairLJCut::compute(int, int)")
    assert list(loop_paths(compute)) == [(0,), (0, 0)]
