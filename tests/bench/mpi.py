"""What `hpcrun -e mpi` adds to a call that does not wait, to the log, and to LAMMPS.

Run it through scripts/bench.
"""

import argparse
import json
import math
import re
import statistics
import sys
import tempfile
from pathlib import Path

from footprint import DEFAULT_HZ, FAST_HZ, Bench
from samplers import run

FRAMES = 10  # beside those of the C library, of main and of the round: 16 in all
BATCHES = 3000
MOST_NS = 100
MOST_POINTS = 1
MOST_LOG_BYTES = 100  # for 1,000 calls, where a trace would take ten for each
TITLES = {"openmpi": "Open MPI", "mpich": "MPICH"}
RANKS = 2
STEPS = 250


def total(bench, metric):
    """Of the last run, as its database has it."""
    database = bench.output.with_suffix(".database")
    if not database.exists():
        run([bench.build / "bin/hpcprof", "-o", database, bench.output])
    check = [sys.executable, Path(__file__).parents[1] / "tools/dbcheck", "--json", database]
    return json.loads(run(check).stdout)["contexts"][0]["inclusive"].get(metric, 0)


def calls(bench, program):
    *rows, (_, made) = map(str.split, run(
        bench.hpcrun("-e", "mpi", program, BATCHES, FRAMES)).stdout.splitlines())
    for kind, alone, added, at_best in rows:
        bench.judge(f"  Added to a call: {kind}", float(added), MOST_NS, "ns",
                    f"to {alone} ns; {at_best} ns in the fastest hundredth of the batches")
    counted = total(bench, "MPI Calls")
    assert counted == int(made), f"{counted} of {made} calls were counted"
    size = sum(log.stat().st_size for log in bench.logs())
    bench.judge("  Log for 1,000 calls", 1000 * size / counted, MOST_LOG_BYTES, "bytes",
                f"{size:,} bytes for {counted:,.0f} calls")


def lammps(bench, rounds):
    """Two runs differ by more than a point, so the samples are also taken faster, and scaled."""
    def loop_seconds(*options):
        launcher = ["mpirun", "--oversubscribe", "-n", RANKS, *bench.hpcrun(*options)]
        output = run([*launcher, *bench.lammps(STEPS)]).stdout
        return float(re.search(r"^Loop time of (\S+)", output, re.M).group(1))

    def points(kind):
        # A plain mean of noisy ratios is above 1 even for two runs of the same command.
        logs = [math.log(seconds[kind] / seconds[without]) for seconds in table]
        ratio = math.exp(statistics.mean(logs))
        return 100 * (ratio - 1), 100 * ratio * 2.1 * statistics.stdev(logs) / rounds**0.5

    without, usual = (), ("-e", "mpi")
    fast = (*usual, "-e", "CPUTIME", "-e", f"REALTIME@f{FAST_HZ}")
    kinds = [without, usual, fast]
    table = [{kind: loop_seconds(*kind) for kind in kinds[i % 3:] + kinds[:i % 3]}
             for i in range(rounds)]
    loop_seconds(*usual)
    rate = total(bench, "MPI Calls") / RANKS / min(seconds[without] for seconds in table)
    assert rate > 0
    of_calls = 100 * rate * MOST_NS / 1e9
    of_samples, error = (value * DEFAULT_HZ / FAST_HZ for value in points(fast))
    print(f"LAMMPS on {RANKS} ranks, against hpcrun without -e mpi; errors are of 95%")
    bench.judge("  Slow-down, from its parts", of_samples + of_calls, MOST_POINTS, "points",
                f"samples {of_samples:.2f} +-{error:.2f}, scaled from {FAST_HZ} Hz; "
                f"{rate:,.0f} calls a second at {MOST_NS} ns, {of_calls:.2f}")
    mean, error = points(usual)
    bench.judge("  Slow-down as it is run, less its error", mean - error, MOST_POINTS, "points",
                f"{mean:.2f} +-{error:.2f}")


def main():
    parser = argparse.ArgumentParser(prog="scripts/bench mpi", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rounds", type=int, default=21, help="more give steadier figures")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments.build.resolve(), Path(folder))
        for name, title in TITLES.items():
            program = bench.build / f"programs/mpi_rates_{name}"
            print(title if program.exists() else f"{title}: unavailable, as it was not found")
            if program.exists():
                calls(bench, program)
        lammps(bench, arguments.rounds)
    return 0 if bench.met else 1


if __name__ == "__main__":
    sys.exit(main())
