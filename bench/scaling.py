"""For each workload, or those named: what threads give and cost, and how good the default is."""

import json
import shlex
import statistics
import sys
from collections import Counter

from inputs import make_input
from timing import PLACE, QUERN, medians, seconds_of
from workloads import WORKLOADS, Workload

SWEEP = "--partitions auto,2,16,256,4096 --partitioner range,hash --runs 3"


def shares_in_trace(job: str) -> tuple[float, float]:
    """Of one thread's time: that which more threads can't shorten, and that of writing."""
    seconds_of(f"{QUERN} {job} --threads 1 --trace trace -o out")
    events = json.loads((PLACE / "trace").read_text())["traceEvents"]
    times: Counter[str] = Counter()
    for event in events:
        if event["ph"] == "X":
            times[event["cat"]] += event["dur"]
            if event["cat"] == "phase" and event["name"] in ("plan", "commit"):
                times["serial"] += event["dur"]
    return times["serial"] / times["phase"], times["write"] / times["phase"]


def usage(job: str, threads: int) -> tuple[float, int]:
    """Seconds of user time and the peak in MiB, however few cores the threads have."""
    seconds_of(f"/usr/bin/time -f '%U %M' -o usage {QUERN} {job} --threads {threads} -o out")
    seconds, kib = (PLACE / "usage").read_text().split()
    return float(seconds), int(kib) // 1024


def projection(job: str, serial: float, writing: float, cores: int) -> float:
    """Amdahl's law, with the work that more threads add. One writes while the others work."""
    growth = usage(job, cores)[0] / usage(job, 1)[0]
    return 1 / (serial + max(growth * (1 - serial) / cores, writing))


def default_over_best(job: str) -> float:
    seconds_of(f"{QUERN} sweep {SWEEP} --json sweep -- {job} >/dev/null")
    sweep = json.loads((PLACE / "sweep").read_text())
    return float(sweep["results"][0]["seconds"] / sweep["best"]["seconds"])  # auto ranges


def measure(workload: Workload) -> str:
    job = f"{workload.command} {shlex.join(str(make_input(each)) for each in workload.inputs)}"
    one, two = medians([f"{QUERN} {job} --threads {count} -o out" for count in (1, 2)], runs=9)
    serial, writing = map(
        statistics.median, zip(*(shares_in_trace(job) for _ in range(3)), strict=True)
    )
    cells = [workload.name, f"{one / two:.2f}×", f"{serial:.2%}", f"{writing:.1%}"]
    cells += [f"{projection(job, serial, writing, cores):.0f}×" for cores in (16, 64)]
    cells += [f"{usage(job + more, 64)[1]} MiB" for more in ("", " --partitions 65536")]
    return "| " + " | ".join([*cells, f"{default_over_best(job):.2f}"]) + " |"


def main() -> None:
    known = {workload.name: workload for workload in WORKLOADS if workload.query}
    usual = [name for name in known if name not in ("start-up", "top-courses-avx2")]
    chosen = [known[name] for name in sys.argv[1:] or usual]
    columns = ["2 threads", "serial", "writing", "16 cores", "64 cores"]
    columns += ["peak, 64 threads", "with 65,536 partitions", "default / best"]
    print(f"| workload | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for workload in chosen:
        print(measure(workload), flush=True)


if __name__ == "__main__":
    main()
