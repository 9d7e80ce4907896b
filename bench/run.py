"""Times quern beside DuckDB and Polars, or beside itself, and prints a table."""

import argparse
import os
import subprocess
import sys

import compare
import polars
from contenders import OTHER_OUTPUT, OUR_OUTPUT, Contender, quern, quickest_peers
from inputs import DATA, make_input
from workloads import LARGE_WORKLOADS, WIDE_WORKLOADS, WORKLOADS, Workload


def input_size(workload: Workload) -> int:
    return sum(make_input(source).stat().st_size for source in workload.inputs)


def measure(workload: Workload, runs: int) -> str:
    ours = quern(workload, OUR_OUTPUT)
    ours.warm_up()
    scale = 1.0
    if workload.baseline:
        others = [quern(workload.baseline, OTHER_OUTPUT)]
        others[0].warm_up()
        scale = input_size(workload) / input_size(workload.baseline)
        same_input = workload.inputs == workload.baseline.inputs
        if same_input and not compare.agree("", OUR_OUTPUT, OTHER_OUTPUT):
            sys.exit(f"{workload.name}: {OUR_OUTPUT} and {OTHER_OUTPUT} differ")
    else:
        others = quickest_peers(workload)
    for _ in range(runs):
        for contender in (ours, *others):
            contender.seconds.append(contender.run())
    best = min(others, key=Contender.median)
    ratio = best.median() * scale / ours.median()
    target = f"{workload.target:.2g}×{'' if ratio >= workload.target else ', missed'}"
    sides = f"{ours.cells()} | {best.name} | {best.cells()}"
    return f"| {workload.name} | {sides} | {ratio:.3g}× | {target} |"


def main() -> None:
    known = {workload.name: workload for workload in WORKLOADS + WIDE_WORKLOADS + LARGE_WORKLOADS}
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(known))
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each (default: 5)")
    parser.add_argument("--wide", action="store_true", help="the shapes beyond the usual ones")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.workloads if name not in known]:
        parser.error(f"there is no workload {unknown[0]}; they are {', '.join(known)}")

    usual = WIDE_WORKLOADS if arguments.wide else WORKLOADS
    DATA.mkdir(parents=True, exist_ok=True)
    duckdb = subprocess.check_output(["duckdb", "--version"], text=True).split()[0]
    print(f"DuckDB {duckdb}, Polars {polars.__version__}, {len(os.sched_getaffinity(0))} cores\n")
    print("| workload | quern | peak | beside | time | peak | ratio | target |")
    print("|---|--:|--:|---|--:|--:|--:|--:|")
    for workload in [known[name] for name in arguments.workloads] or usual:
        print(measure(workload, arguments.runs), flush=True)
    OUR_OUTPUT.unlink(missing_ok=True)
    OTHER_OUTPUT.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
