"""Blame across ranks in real MPI programs whose answers are known."""

import io
import os
import re
from pathlib import Path

import pytest

from generated import aggregate, chunk_starts, differing_files, log_of, needs_mpi
from harness import (BIN, MPIRUN, PROGRAMS, ROOT, hpcprof, hpcview, needs, profile, run,
                     sampling_error, truths)
from opencl import GPU_IDLE_CAUSE, Expected, assert_whole, needs_pocl, profile_on_pocl
from rank_blame import (MPI_TRANSFER, MPI_WAIT, MPI_WAIT_CAUSE, assert_causes_sum_to_waits, cost_on,
                        take_varint, unknown_waits)
from simulated_mpi import chunk, pack

UNBOUND = ("mpirun", "--bind-to", "none", *MPIRUN[1:])
# On one core all get the same share of it. Otherwise the rank with the busiest core is late.
ONE_CORE = ("env", "OMPI_MCA_mpi_yield_when_idle=1", "taskset", "-c", max(os.sched_getaffinity(0)),
            *UNBOUND)
LAUNCHERS = {"openmpi": UNBOUND, "mpich": ("mpirun.mpich", "-n")}
pytestmark = needs("mpirun", PROGRAMS / "mpi_waits_openmpi")


def blame(ranks, *command, launcher=UNBOUND):
    database = profile("-e", "mpi", *command, launcher=(*launcher, ranks))
    assert "warning" not in database.messages
    assert unknown_waits(database).get("<rank not sampled>", 0) <= 0.05 * database.total(MPI_WAIT)
    assert_causes_sum_to_waits(database)
    return database


def blame_case(case, ranks, mpi="openmpi"):
    return blame(ranks, PROGRAMS / f"mpi_waits_{mpi}", case, launcher=LAUNCHERS[mpi])


def caused_in(database, call, name):
    """What a function, with all that it calls, cost the ranks that waited in that call."""
    def is_in(context, function):
        return function in database.calls_to(database.contexts[context])

    return sum(pair["seconds"] for pair in database.facts["mpi"]["causes"]
               if is_in(pair["wait"], call) and is_in(pair["cause"], name))


def assert_late(database, call, waiters, culprit, name="late_work"):
    """Each of the waiters waited in `call` while the culprit worked, and for nothing else."""
    truth = truths(database.output)
    waits = [cost_on(database, rank, call, MPI_WAIT) for rank in waiters]
    for rank, seconds in zip(waiters, waits):
        in_call = seconds + cost_on(database, rank, call, MPI_TRANSFER)
        assert in_call == pytest.approx(truth[f"waited@{rank}"], abs=sampling_error(in_call) / 2)
        # A rank that is off the processor when it could return no longer waits for anybody.
        expected = min(in_call, truth[f"{name}@{culprit}"])
        excused = min(cost_on(database, rank, call, "PREEMPTED (sec)"), expected / 2)
        assert seconds > expected - excused - sampling_error(expected) / 4
    assert caused_in(database, call, name) > sum(waits) / 2
    assert caused_in(database, call, "innocent_work") == 0
    assert cost_on(database, culprit, name, MPI_WAIT_CAUSE) == pytest.approx(
        database.cost(name, metric=MPI_WAIT_CAUSE))


@pytest.mark.parametrize("ranks", [2, 4])
def test_uneven_work_is_the_cause_and_most_of_all_on_the_last_rank(ranks):
    database = blame(ranks, PROGRAMS / "imbalance", launcher=ONE_CORE)
    total = database.total(MPI_WAIT_CAUSE)
    caused = [cost_on(database, rank, "uneven_work", MPI_WAIT_CAUSE) for rank in range(ranks)]
    print(f"uneven_work has {sum(caused) / total:.1%} of {total:.2f} s, by rank {caused}")
    assert sum(caused) >= 0.85 * total
    assert caused[-1] > sum(caused) / 2
    assert database.cost("MPI_Allreduce", metric="MPI Calls") == 40 * ranks


@pytest.mark.parametrize("case, call, mpi", [
    ("late_sender", "MPI_Recv", "openmpi"), ("late_receiver", "MPI_Ssend", "openmpi"),
    ("polling", "poll_for_message", "openmpi"),
    pytest.param("late_isend", "MPI_Waitall", "mpich",
                 marks=needs("mpirun.mpich", PROGRAMS / "mpi_waits_mpich"))])
def test_the_late_side_of_a_message_is_blamed_and_no_bystander(case, call, mpi):
    assert_late(blame_case(case, 3, mpi), call, waiters=[0], culprit=1)


def test_a_message_that_a_probe_has_taken_waits_for_its_receive_which_is_transfer():
    database = blame_case("matched", 2)
    assert_late(database, "MPI_Send", waiters=[0], culprit=1)
    waited, moved = (sum(cost_on(database, 1, call, metric)
                         for call in ("MPI_Mrecv", "MPI_Imrecv", "MPI_Wait"))
                     for metric in (MPI_WAIT, MPI_TRANSFER))
    assert moved > 4 * waited


def test_blame_passes_along_a_chain_to_the_first_cause():
    database = blame_case("chain", 3)
    assert_late(database, "MPI_Recv", waiters=[0, 1], culprit=2)
    worst = max(database.facts["mpi"]["causes"], key=lambda pair: pair["passed_on_seconds"])
    assert "late_work" in database.calls_to(database.contexts[worst["cause"]])
    assert worst["passed_on_seconds"] > cost_on(database, 0, "MPI_Recv", MPI_WAIT) / 2


def test_a_collective_blames_only_the_members_of_its_communicator():
    database = blame_case("split", 4)
    for waiter, culprit, name in ((0, 2, "late_work"), (1, 3, "other_late_work")):
        assert_late(database, "MPI_Allreduce", [waiter], culprit, name)
        # Nobody in the other communicator adds to it.
        assert caused_in(database, "MPI_Allreduce", name) <= 1e-9 + cost_on(
            database, waiter, "MPI_Allreduce", MPI_WAIT)


def test_a_late_root_keeps_a_broadcast_waiting():
    assert_late(blame_case("late_root", 3), "MPI_Bcast", waiters=[0, 1], culprit=2)


def test_large_messages_for_which_nobody_is_late_are_transfer():
    database = blame(2, PROGRAMS / "mpi_waits_openmpi", "transfer", 30)
    waited, moved = (database.cost("MPI_Sendrecv", metric=it) for it in (MPI_WAIT, MPI_TRANSFER))
    truth = truths(database.output)
    in_calls = truth["waited@0"] + truth["waited@1"]
    assert waited + moved == pytest.approx(in_calls, abs=sampling_error(in_calls) / 2)
    assert moved > 2 * waited


@needs("mpicc")
def test_blame_passes_through_a_wait_for_threads_to_the_one_that_works():
    run("mpicc", "-O2", "-g", "-fopenmp", "-I", ROOT, ROOT / "tests/programs/mpi/hybrid.c")
    database = blame(2, "-e", "REALTIME", "./a.out")
    caused = cost_on(database, 1, "slow_share", MPI_WAIT_CAUSE)
    assert caused > cost_on(database, 0, "MPI_Barrier", MPI_WAIT) / 2 > 0.05
    main_thread = database.profiles_with(RANK=1, THREAD=0)
    assert database.cost("slow_share", metric=MPI_WAIT_CAUSE, profiles=main_thread) == 0


def move_to_host(log, name, ahead_ns):
    """As if the process had run on that host, whose wall clock is so far ahead."""
    data = log.read_bytes()
    end = chunk_starts(data)[1]
    process, fields = io.BytesIO(data[32:end]), []
    for is_text in 4 * [True] + 5 * [False]:
        number = take_varint(process)
        fields.append(process.read(number) if is_text else number)
    fields[3], fields[8] = name, fields[8] + ahead_ns
    log.write_bytes(data[:16] + chunk(1, pack(*fields) + process.read()) + data[end:])


def test_hosts_whose_clocks_differ_get_the_same_blame():
    output = run(*UNBOUND, 3, BIN / "hpcrun", "-e", "mpi", "-o", "m",
                 PROGRAMS / "mpi_waits_openmpi", "chain").stdout
    move_to_host(log_of(1), "ahead", 3_250_000_000)
    move_to_host(log_of(2), "behind", -90_000_000_000)
    database = hpcprof("m")
    database.output = output
    assert_causes_sum_to_waits(database)
    assert_late(database, "MPI_Recv", waiters=[0, 1], culprit=2)
    clocks = database.facts["clocks"]
    assert (clocks["bounded_by"], clocks["moved_hosts"]) == ("collectives", 2)
    assert clocks["largest_move_seconds"] == pytest.approx(90, abs=clocks["bound_seconds"])


@needs_mpi
@needs_pocl[0]
@needs_pocl[1]
def test_blame_passes_through_a_device_and_so_does_its_idleness():
    database = profile_on_pocl("-e", "mpi", "-e", "gpu=opencl", PROGRAMS / "opencl_held_up",
                               launcher=(*UNBOUND, 2))
    assert_whole(database)
    assert_causes_sum_to_waits(database)
    assert unknown_waits(database) == {}
    length = Expected(database.output).length
    kernel, prepare = length["long_kernel"], length["prepare_input"]
    for found, expected in (
        (caused_in(database, "wait_for_result", "long_kernel"), kernel),
        (cost_on(database, 1, "long_kernel", MPI_WAIT_CAUSE), kernel),
        (caused_in(database, "wait_for_input", "prepare_input"), prepare),
        (cost_on(database, 0, "prepare_input", GPU_IDLE_CAUSE), prepare),
    ):
        assert found == pytest.approx(expected, abs=sampling_error(expected) / 2)
    assert database.cost("wait_for_input", metric=GPU_IDLE_CAUSE) < prepare / 2
    aggregate("-o", "other", "measurements", ranks=2)
    assert differing_files("database", "other") == []


# All atoms start in the lower two thirds of the box, so rank 0 has 73% of them. A step lasts
# many of the scheduler's turns, or even ranks would really wait while the other has its turn.
SLAB = """
units lj
atom_style atomic
processors 2 1 1
lattice fcc 0.8442
region box block 0 30 0 18 0 18
create_box 1 box
region slab block 0 20 INF INF INF INF
create_atoms 1 region slab
mass 1 1.0
velocity all create 0.5 87287 loop geom
pair_style lj/cut 5.0
pair_coeff 1 1 1.0 1.0
neigh_modify every 20 delay 0 check no
fix 1 all nve
{balance}
run 19
"""


@needs("lmp")
def test_lammps_blames_the_forces_of_the_overloaded_rank_until_it_is_balanced(monkeypatch):
    databases = []
    for name, balance in (("uneven", ""), ("even", "balance 1.0 shift x 20 1.0")):
        Path(name).mkdir()
        with monkeypatch.context() as scope:
            scope.chdir(name)
            Path("in.slab").write_text(SLAB.format(balance=balance))
            databases.append(blame(2, "lmp", "-in", "in.slab", "-log", "none", launcher=ONE_CORE))
    uneven, even = databases
    worst = uneven.facts["mpi"]["causes"][0]
    forces = uneven.contexts[worst["cause"]]["name"]
    assert "PairLJCut::compute" in forces and worst["worst"][0]["rank"] == 0
    report = " ".join(hpcview("report", uneven.path).stdout.split())
    assert re.search(r"main culprit is \S*PairLJCut::compute \S* ?on rank 0", report), report
    before, after = (cost_on(it, 0, forces, MPI_WAIT_CAUSE) for it in databases)
    print(f"{before:.2f} s of {uneven.total(MPI_WAIT):.2f} s, then {after:.2f} s of "
          f"{even.total(MPI_WAIT):.2f} s")
    assert before > uneven.total(MPI_WAIT) / 3
    assert after < before / 2
