"""The processes that are timed beside each other, and the choice among the peers' formulations."""

import os
import shlex
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import compare
import duckdb_peer
import polars_peer
from inputs import BIN, DATA, make_input
from workloads import Workload

OUR_OUTPUT = DATA / "quern.out"
OTHER_OUTPUT = DATA / "other.out"


@dataclass
class Contender:
    name: str
    command: list[str]
    output: Path
    seconds: list[float] = field(default_factory=list)
    peak_kib: int = 0

    def warm_up(self) -> float:
        """One run that is not counted, under GNU time for its peak memory."""
        report = DATA / "peak.txt"
        seconds = self.run(["/usr/bin/time", "-f", "%M", "-o", str(report)])
        self.peak_kib = int(report.read_text())
        return seconds

    def run(self, wrapper: list[str] | None = None) -> float:
        self.output.unlink(missing_ok=True)
        start = time.perf_counter()
        subprocess.run([*(wrapper or []), *self.command], check=True)
        return time.perf_counter() - start

    def median(self) -> float:
        return statistics.median(self.seconds)

    def cells(self) -> str:
        return f"{self.median():.3g} s | {self.peak_kib / 1024:.0f} MiB"


def peers(workload: Workload) -> list[Contender]:
    inputs = [path / "*" if path.is_dir() else path for path in map(make_input, workload.inputs)]
    commands = duckdb_peer.commands(workload.query, inputs, OTHER_OUTPUT, workload.peer_memory)
    if not workload.peer_memory:  # Polars has no limit to set
        commands |= polars_peer.commands(workload.query, inputs, OTHER_OUTPUT)
    return [Contender(name, command, OTHER_OUTPUT) for name, command in commands.items()]


def try_peers(workload: Workload) -> list[tuple[float, Contender]]:
    """Runs every formulation once and checks its output against quern's. The quickest is first."""
    trials = []
    for peer in peers(workload):
        trials.append((peer.warm_up(), peer))
        if not compare.agree(workload.query, OUR_OUTPUT, OTHER_OUTPUT):
            sys.exit(f"{workload.name}: {OUR_OUTPUT} and {peer.name}'s {OTHER_OUTPUT} differ")
    return sorted(trials, key=lambda trial: trial[0])


def quickest_peers(workload: Workload) -> list[Contender]:
    """The formulations that could win."""
    trials = try_peers(workload)
    return [peer for seconds, peer in trials if seconds < 1.3 * trials[0][0]]


def quern(workload: Workload, output: Path) -> Contender:
    inputs = [str(make_input(source)) for source in workload.inputs]
    target = os.devnull if workload.drops_output else str(output)
    command = [
        str(BIN / "quern"),
        *shlex.split(workload.command.format(lib=BIN.parent / "lib")),
        "-o",
        target,
        *inputs,
    ]
    return Contender(workload.name, command, output)
