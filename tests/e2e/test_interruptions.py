"""Handlers, jumps, cancellation and sanitizers change neither the program nor its numbers."""

import os

import pytest

from harness import PROGRAMS, REALTIME, assert_agrees, needs, profile, run

CASES = [
    "handler_during_sleep", "handler_with_full_mask", "jump_out_of_sleep", "cancel_a_sleeper",
    "tiny_signal_stack", "long_read", "become_daemon",
]


@pytest.mark.parametrize("case", CASES)
def test_the_time_lies_where_it_was_spent(case):
    database = profile("-e", "REALTIME@1000", "-e", "CPUTIME", PROGRAMS / "interruptions", case)
    assert_agrees(database, database.output, metric=REALTIME)
    assert database.cost("work", under="main") > 0
    assert "warning" not in database.messages


def test_a_crowd_of_blocked_threads_is_sampled_less_often():
    def one_processor():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    database = profile("-e", "REALTIME", PROGRAMS / "interruptions", "crowd",
                       preexec_fn=one_processor)
    assert len(database.profiles) == 401
    assert database.facts["events"][0]["delivered_hz"] < 50
    assert_agrees(database, database.output, metric=REALTIME, period=21 * 0.005)


@needs("gcc")
@pytest.mark.parametrize("sanitizer", ["address", "leak", "undefined"])
def test_a_program_with_a_sanitizer_is_measured(sanitizer):
    source = "int main(void) { for (volatile long i = 0; i < 100000000; ++i); }"
    run("gcc", f"-fsanitize={sanitizer}", "-o", "app", "-xc", "-", input=source)
    if run("./app", status=None).returncode != 0:
        pytest.skip(f"the {sanitizer} sanitizer does not work here")
    assert profile("./app").cost("main") > 0
