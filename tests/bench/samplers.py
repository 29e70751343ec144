"""The samplers that are compared, all driven by elapsed time at the same rate."""

import ctypes.util
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


def rate_at(depth):
    """In hertz: fast, so that the cost shows, but so that gperftools leaves the program time."""
    return 4000 if depth <= 10 else 2000 if depth <= 100 else 1000


@dataclass
class Outcome:
    output: str
    afterwards_us: float = 0.0  # for each sample, the unwinding that was put off until later


def run(command, **variables):
    words = [str(word) for word in command]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True,
                          timeout=60)


class Sampler:
    def __init__(self, build):
        self.build = build

    def obstacle(self):
        """Why it cannot run here, or None."""
        return None

    def measure(self, command, depth):
        with tempfile.TemporaryDirectory() as folder:
            return self.sample(command, depth, Path(folder) / "output")


class Unmeasured(Sampler):
    name = "unmeasured"

    def sample(self, command, depth, output):
        return Outcome(run(command).stdout)


class EmptyHandler(Sampler):
    name = "empty handler"

    def sample(self, command, depth, output):
        library = self.build / "programs/libempty_handler.so"
        return Outcome(run(command, LD_PRELOAD=library, EMPTY_HANDLER_HZ=rate_at(depth)).stdout)


class Hpcrun(Sampler):
    name = "hpcrun"

    def sample(self, command, depth, output):
        hpcrun = [self.build / "bin/hpcrun", "-e", f"REALTIME@f{rate_at(depth)}", "-o", output]
        return Outcome(run([*hpcrun, *command]).stdout)


class Gperftools(Sampler):
    """It keeps at most 254 frames, so at a greater depth it does less than the others."""

    name = "gperftools"
    library = ctypes.util.find_library("profiler")

    def obstacle(self):
        return None if self.library else "libprofiler is not installed"

    def sample(self, command, depth, output):
        result = run(command, LD_PRELOAD=self.library, CPUPROFILE=output, CPUPROFILE_REALTIME=1,
                     CPUPROFILE_FREQUENCY=rate_at(depth))
        if not re.search(r"interrupts/evictions/bytes = [1-9]", result.stderr):
            raise RuntimeError(f"gperftools took no samples: {result.stderr}")
        return Outcome(result.stdout)


class Perf(Sampler):
    """It copies the top of the stack at each sample, and unwinds the copies afterwards."""

    name = "perf dwarf"

    def obstacle(self):
        if not shutil.which("perf"):
            return "perf is not installed"
        try:
            self.measure(["true"], 1)
        except subprocess.CalledProcessError as error:
            return "perf fails here: " + " ".join(error.stderr.split())[:100]
        return None

    def sample(self, command, depth, output):
        # The default, unless that would cut off the programs' frames of 16 bytes.
        stack_bytes = max(8192, 2048 + 16 * depth)
        record = ["perf", "record", "--no-buildid-cache", "-e", "cpu-clock", "-F", rate_at(depth),
                  "--call-graph", f"dwarf,{stack_bytes}", "-o", output, "--"]
        result = run([*record, *command])

        # Its time to list the samples with their callers, less its time to list them without.
        def listing(*options):
            start = time.perf_counter()
            lines = run(["perf", "script", "-i", output, "-F", "ip", "--no-inline", *options]).stdout
            return time.perf_counter() - start, len(lines.split())

        flat_seconds, samples = listing("--hide-call-graph")
        whole_seconds, _ = listing("--max-stack", depth + 20)
        return Outcome(result.stdout, 1e6 * (whole_seconds - flat_seconds) / max(samples, 1))
