"""Times each job through each way in and out: interfaces.py [SIZE...], from 1K, 10M, 1G and 10G."""

import os
import shlex
import sys
from dataclasses import replace
from functools import cache

from contenders import OTHER_OUTPUT, OUR_OUTPUT, Contender, peers, quern, try_peers
from inputs import BIN, make_input
from timing import QUERN, medians
from workloads import WORKLOADS, Workload

SIZES = {"1K": 10**3, "10M": 10**7, "1G": 10**9, "10G": 10**10}
ROW_SIZES = {"scores": 43, "pairs": 18, "table": 51, "text": 82}
JOBS = {
    "scores": ["top-courses", "rank-courses"],
    "pairs": ["secondary-sort"],
    "table": ["top", "sort", "aggregate", "join-small"],
    "text": ["word-count"],
}
FORMS = ["", " | gz", " | zst"]
HOST = shlex.quote(str(BIN / "quern_host"))
PLUGIN = shlex.quote(str(BIN.parent / "lib" / "libquern_bench_jobs.so"))
MEMORY = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")


def resized(workload: Workload, size: int) -> Workload:
    shape = workload.inputs[0].split()[0]
    rows = size // ROW_SIZES[shape]
    if workload.query == "join" and rows < 100_000:  # the usual right side alone would be larger
        return replace(workload, inputs=(f"{shape} {rows} keys={rows}", f"lookup {rows}"))
    return replace(workload, inputs=(f"{shape} {rows}", *workload.inputs[1:]))


@cache
def peers_by_speed(workload: Workload) -> list[Contender]:
    quern(workload, OUR_OUTPUT).run()
    return [peer for _, peer in try_peers(workload)]


def quickest_peer(workload: Workload, size: int) -> Contender:
    """It is chosen on 1 GB at most. Polars can't spill, so it has to promise to fit."""
    trial_size = min(size, SIZES["1G"])
    name = next(
        peer.name
        for peer in peers_by_speed(resized(workload, trial_size))
        if peer.name.startswith("DuckDB") or peer.peak_kib * 1024 * size / trial_size < 0.8 * MEMORY
    )
    return next(peer for peer in peers(resized(workload, size)) if peer.name == name)


def measure(workload: Workload, size: int) -> list[str]:
    source, *other_sources = resized(workload, size).inputs
    file, gz, zst = (shlex.quote(str(make_input(source + form))) for form in FORMS)
    others = shlex.join(str(make_input(other)) for other in other_sources)
    job = workload.command
    peer = quickest_peer(workload, size)
    direct = [
        f"{QUERN} {job} {file} {others} -o out",
        f"{QUERN} {job} {file} {others} --output-dir out",
        f"{HOST} {job} {file} {others} -o out",
        f"{QUERN} --plugin {PLUGIN} {job} {file} {others} -o out",
    ]
    streamed = [
        f"cat {file} | {QUERN} {job} - {others} | cat >out",
        f"{QUERN} {job} {zst} {others} -o out",
        f"{QUERN} {job} {gz} {others} -o out",
    ]
    by_peer = shlex.join(word.replace(str(OTHER_OUTPUT), "out") for word in peer.command)
    runs = 9 if size < SIZES["1G"] else 3 if size == SIZES["1G"] else 1
    *ours, theirs = medians([*direct, *streamed, by_peer], runs)
    cells = [f"{1000 * seconds:,.0f}" for seconds in (*ours, theirs)]
    return [*cells, peer.name.split()[0], f"{theirs / max(ours[: len(direct)]):.1f}×"]


def main() -> None:
    ways = ["file", "`--output-dir`", "library", "plug-in", "pipes", "`.zst`", "`.gz`"]
    print(f"| job | size | {' | '.join(ways)} | peer | which | least ratio |")
    print(f"|---|{'--:|' * (len(ways) + 2)}---|--:|")
    known = {workload.name: workload for workload in WORKLOADS}
    for size in sys.argv[1:] or ["1K", "10M", "1G"]:
        for names in JOBS.values():
            for name in names:
                cells = [name, size, *measure(known[name], SIZES[size])]
                print(f"| {' | '.join(cells)} |", flush=True)
            if SIZES[size] > SIZES["1G"]:  # together they would take 70 GB
                source = resized(known[names[0]], SIZES[size]).inputs[0]
                for path in [make_input(source + form) for form in FORMS]:
                    path.unlink()


if __name__ == "__main__":
    main()
