"""The command line of `hpcview export`, and where it writes."""

import gzip
import resource
import shutil
import signal
from pathlib import Path

import pytest
from exporting import export
from harness import CPUTIME, hpcview

pytest_plugins = ("browser", "exporting")


def folded(database, *options):
    return hpcview("export", "--format", "folded", "-o", "-", *options, database.path)


def total_of(result):
    return sum(int(line.rsplit(" ", 1)[1]) for line in result.stdout.splitlines()) / 1e9


def test_standard_output_and_gzip_have_the_same_bytes(odd_names):
    plain = export(odd_names, "folded").read_text()
    assert folded(odd_names).stdout == plain
    packed = export(odd_names, "folded", output="a.gz").read_bytes()
    assert gzip.decompress(packed).decode() == plain


def test_one_rank_has_its_own_total(heat):
    values = (profile["values"].get("0") for profile in heat.profiles_with(RANK=1))
    expected = sum(value["inclusive"][CPUTIME] for value in values if value)
    result = folded(heat, "--rank", 1, "--runtime-threads")
    assert total_of(result) == pytest.approx(expected, abs=1e-9)
    assert "CPUTIME (nanoseconds)" in result.stderr


def test_helper_threads_are_left_out_and_named(heat):
    apart = heat.cost("<runtime thread>")
    result = folded(heat)
    assert total_of(result) == pytest.approx(heat.total() - apart, abs=1e-9)
    assert ("--runtime-threads" in result.stderr) == (apart > 0)


@pytest.mark.parametrize(
    "words, status, message",
    [
        ("-o out", 2, "give a --format"),
        ("--format csv", 2, "give -o FILE"),
        ("--format prof -o out", 2, "pprof"),
        ("--format csv --size 5MB -o out", 2, "needs '--format html'"),
        ("--format html --size 0 -o out", 2, "--size"),
        ("--format html --size 1G -o out", 2, "at most 200M"),
        ("--format perfetto --metric GKER -o out", 2, "does not go with"),
        ("--format pprof --metric GKERR -o out", 2, "did you mean"),
        ("--format pprof --rank 7 -o out", 2, "no rank 7"),
        ("--format otf2 -o -", 2, "is a folder"),
        ("--format csv -o absent/out", 1, "cannot write absent/out: No such file"),
        ("--format csv -o .", 1, "Is a directory"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(odd_names, words, status, message):
    assert message in hpcview("export", *words.split(), odd_names.path, status=status).stderr
    assert list(Path().iterdir()) == []


def test_a_database_without_traces_says_what_to_do(odd_names):
    shutil.copytree(odd_names.path, "untraced", ignore=shutil.ignore_patterns("trace.db"))
    result = hpcview("export", "--format", "perfetto", "-o", "out", "untraced", status=1)
    assert "has no traces; measure with 'hpcrun -t'" in result.stderr


def test_the_database_is_not_overwritten(odd_names):
    shutil.copytree(odd_names.path, "copy")
    result = hpcview("export", "--format", "csv", "-o", "copy/meta.db", "copy", status=2)
    assert "is part of the database" in result.stderr


def allow_small_files_only():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


def test_a_failed_write_keeps_the_old_file(odd_names):
    Path("out").write_text("old")
    options = {"status": 1, "preexec_fn": allow_small_files_only, "restore_signals": False}
    result = hpcview("export", "--format", "csv", "-o", "out", odd_names.path, **options)
    assert "cannot write out: File too large" in result.stderr
    result = hpcview("export", "--format", "otf2", "-o", "archive", odd_names.path, **options)
    assert "cannot write archive" in result.stderr or "built without OTF2" in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"out": "old"}
