"""hpcstruct's outputs, its cache, and its answers to bad input."""

import json
import re
import shutil
from pathlib import Path

import pytest
from harness import PROGRAMS, hpcrun, hpcstruct, run


@pytest.fixture
def program():
    return Path(shutil.copy(PROGRAMS / "loops", "app"))


def names_in(output):
    return {function["name"] for function in json.loads(output)["functions"]}


def test_json_has_exactly_the_documented_keys(program):
    def check(scope):
        name = set() if scope["kind"] == "loop" else {"name"}
        assert set(scope) == {"kind", "file", "line", "ranges", "children"} | name
        for child in scope["children"]:
            for first, past_last in child["ranges"]:
                assert any(a <= first < past_last <= b for a, b in scope["ranges"])
            check(child)

    document = json.loads(hpcstruct("--json", program).stdout)
    assert list(document) == ["functions"] and document["functions"]
    for function in document["functions"]:
        check(function)


def test_json_is_valid_whatever_the_names(program):
    program.write_bytes(program.read_bytes().replace(b"sweep\0", b'"\\\x1b\xff<\0'))
    assert '"\\\\x1b\\xff<' in names_in(hpcstruct("--json", "--nocache", program).stdout)


def test_a_structure_file_is_written_and_replaced(program):
    assert "app.hpcstruct" in hpcstruct(program).stderr
    first = Path("app.hpcstruct").read_bytes()
    hpcstruct("--nocache", program)
    assert first.startswith(b"CULPSTRU\1\0\0\0") and Path("app.hpcstruct").read_bytes() == first


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_other_files_are_not_overwritten(program, options):
    before = program.read_bytes()
    assert "will not overwrite app" in hpcstruct(*options, "-o", program, program, status=1).stderr
    assert program.read_bytes() == before


def test_the_cache_is_written_once_and_gives_the_same_result(program):
    fresh = hpcstruct("--json", "--nocache", program, env={"XDG_CACHE_HOME": Path.cwd()}).stdout
    assert list(Path().iterdir()) == [program]
    hpcstruct("--json", "-c", "cache", program)
    (entry,) = Path("cache").glob("*/*")
    written = entry.stat().st_ino
    assert hpcstruct("--json", "-c", "cache", program).stdout == fresh
    assert entry.stat().st_ino == written


def test_a_measurement_gets_the_structure_of_its_stacks_alone(program):
    hpcrun("-o", "measurements", "./app", 500)
    assert "measurements/structs" in hpcstruct("measurements").stderr
    (stored,) = Path("measurements/structs").glob("app-*.hpcstruct")
    before = stored.read_bytes()
    assert b"relax_row" in before and b"deregister_tm_clones" not in before
    program.unlink()
    assert "app has gone since the run" in hpcstruct("--nocache", "measurements").stderr
    assert stored.read_bytes() == before


def test_damaged_debug_information_costs_a_warning(program):
    sections = run("readelf", "--wide", "--sections", program).stdout
    offset = int(re.search(r"\.debug_info +PROGBITS +\w+ (\w+)", sections)[1], 16)
    with program.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xee" * 64)
    result = hpcstruct("--json", "--nocache", program)
    assert re.search("warning: .*debug information in .*app", result.stderr)
    assert "sweep" in names_in(result.stdout)


def test_a_truncated_binary_costs_a_warning(program):
    program.write_bytes(program.read_bytes()[:6000])
    assert "app is cut short" in hpcstruct("--json", program).stderr


@pytest.mark.parametrize(
    "arguments, status, message",
    [
        (["absent"], 1, "cannot read .*absent"),
        (["notes.txt"], 1, "notes.txt: it is not an ELF file"),
        (["empty"], 1, "empty"),
        (["-o", "absent/out", "app"], 1, "absent/out"),
        ([], 2, "name one measurement folder or one binary"),
        (["--json", "empty"], 2, "'--json' is for a single binary"),
        (["-c", "cache", "--nocache", "app"], 2, "contradict"),
        (["--gpucfg", "yes", "app"], 2, "'--gpucfg' is not supported"),
        (["--jsno", "app"], 2, "did you mean '--json'"),
        (["-j", "0", "app"], 2, "--jobs"),
    ],
)
def test_bad_input_is_refused_by_name(program, arguments, status, message):
    Path("notes.txt").write_text("not a program")
    Path("empty").mkdir()
    assert re.search(message, hpcstruct(*arguments, status=status).stderr)
    assert list(Path("empty").iterdir()) == []
