"""What is measured: each workload's input, its command, and the target it should reach."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Workload:
    name: str
    inputs: tuple[str, ...]
    """Each is the arguments of quern_generate, or a file of this repository."""
    command: str
    query: str = ""
    """The peers' name for the same task. If empty, `baseline` is the comparison."""
    target: float = 0
    """The least that the other side's time, divided by quern's, should be."""
    peer_memory: str = ""
    baseline: "Workload | None" = None
    """Another run of quern. Their times are compared for each byte of input."""
    drops_output: bool = False
    """For both runs, so that the disk's speed does not decide."""


SCORES = "scores 20000000"
PAIRS = "pairs 40000000"
TABLE = "table 10000000"
SORT = "sort --by id3,v3:desc"
JOIN = "join --on id6"
TOP = "top-courses -n 3"
RANK = "top-courses --all"


def beside_plain(form: str, options: str) -> Workload:
    plain = Workload("plain", (SCORES,), TOP)
    return Workload(form, (f"{SCORES} {options}",), TOP, target=1 / 1.5, baseline=plain)


def beside_memory(name: str, source: str, command: str) -> Workload:
    in_memory = Workload("in memory", (source,), command)
    spilling = f"{command} --memory 64M"
    return Workload(name, (source,), spilling, target=1 / 1.5, baseline=in_memory)


WORKLOADS = [
    Workload("top-courses", (SCORES,), TOP, "top-courses", 15),
    Workload("top-courses-avx2", (SCORES,), f"{TOP} --simd avx2", "top-courses", 10),
    Workload("top-courses-many", (f"{SCORES} keys=1000000",), TOP, "top-courses", 4),
    Workload("top-courses-rising", (f"{SCORES} rising=1",), TOP, "top-courses", 10),
    Workload("rank-courses", (SCORES,), RANK, "rank-courses", 7),
    Workload("rank-courses-skewed", (f"{SCORES} keys=4",), RANK, "rank-courses", 7),
    Workload("secondary-sort", (PAIRS,), "secondary-sort", "secondary-sort", 4),
    Workload("top", (TABLE,), "top --group id6 --by v3 -n 2", "top", 5),
    Workload(
        "top-quoted", ("reviews 6000000",), "top --group product --by price -n 3", "top-quoted", 5
    ),
    Workload("sort", (TABLE,), SORT, "sort", 5),
    Workload("sort-spilling", (TABLE,), f"{SORT} --memory 256M", "sort", 5, peer_memory="256MiB"),
    Workload(
        "aggregate", (TABLE,), "aggregate --group id3 --compute sum:v1,mean:v3", "aggregate", 3
    ),
    Workload(
        "stations",
        ("stations 50000000",),
        "aggregate --no-header --group 1 --compute min:2,mean:2,max:2",
        "stations",
        3,
    ),
    Workload("word-count", ("text 7000000",), "word-count", "word-count", 3),
    Workload("join-small", (TABLE, "lookup 100000"), JOIN, "join", 2),
    Workload("join-large", (f"{TABLE} keys=10000000", "lookup 10000000"), JOIN, "join", 2),
    Workload("start-up", ("jobs/top_courses/scores.csv",), TOP, "top-courses", 3),
    Workload(
        "plug-in",
        (SCORES,),
        "--plugin '{lib}/top-courses.so' " + TOP,
        target=1 / 1.05,
        baseline=Workload("built in", (SCORES,), TOP),
    ),
    beside_plain("quoted", "quoted=1"),
    beside_plain("crlf", "crlf=1"),
    beside_plain("semicolons", "semicolon=1 decimals=1"),
    beside_plain("non-ascii", "cyrillic=1"),
    beside_memory("spill-rank-courses", SCORES, RANK),
    beside_memory("spill-sort", TABLE, SORT),
    beside_memory("spill-secondary-sort", PAIRS, "secondary-sort"),
    beside_memory("spill-one-group", f"{PAIRS} keys=1", "secondary-sort"),
    beside_memory("spill-many-groups", f"{PAIRS} keys=20000000", "secondary-sort"),
    beside_memory("spill-word-count", "text 7000000", "word-count"),
    beside_memory("spill-16-threads", SCORES, f"{RANK} --threads 16"),
]


def wide(name: str, source: str, query: str, options: str = "") -> Workload:
    """The job of the usual workload for `query`, on another input or with more options."""
    usual = next(each for each in WORKLOADS if each.query == query.split()[0])
    command = f"{usual.command} {options}" if "count=" not in query else options
    return Workload(name, (source,), command, query, 2)


FEWER_SCORES = "scores 8000000"
FEWER_PAIRS = "pairs 16000000"
SMALLER_TABLE = "table 4000000"
WIDE_WORKLOADS = [
    wide("top-courses-distinct", f"{FEWER_SCORES} keys=16000000", "top-courses"),
    wide("top-courses-hot", f"{FEWER_SCORES} hot=90", "top-courses"),
    wide("top-courses-prefix", f"{FEWER_SCORES} prefix=60", "top-courses"),
    wide("top-courses-non-ascii", f"{FEWER_SCORES} cyrillic=1 crlf=1", "top-courses"),
    wide("top-courses-decimals", f"{FEWER_SCORES} decimals=1", "top-courses decimals=1"),
    wide("top-courses-1000", FEWER_SCORES, "top-courses count=1000", "top-courses -n 1000"),
    wide("top-courses-files", f"{FEWER_SCORES} | 10000", "top-courses"),
    wide("rank-courses-1-partition", FEWER_SCORES, "rank-courses", "--partitions 1"),
    wide("secondary-sort-distinct", f"{FEWER_PAIRS} keys=32000000", "secondary-sort"),
    wide("secondary-sort-hot", f"{FEWER_PAIRS} hot=90", "secondary-sort"),
    wide("secondary-sort-sorted", f"{FEWER_PAIRS} sorted=1", "secondary-sort"),
    wide("secondary-sort-65536", FEWER_PAIRS, "secondary-sort", "--partitions 65536"),
    wide("word-count-non-ascii", "text 2800000 cyrillic=1", "word-count"),
    wide("word-count-65536", "text 2800000", "word-count", "--partitions 65536"),
    wide("aggregate-65536", SMALLER_TABLE, "aggregate", "--partitions 65536"),
    wide("sort-1-partition", SMALLER_TABLE, "sort", "--partitions 1"),
    Workload("join-few-left", ("table 19", "lookup 100000"), JOIN, "join", 2),
    *(
        Workload(f"join-{name}", (f"{SMALLER_TABLE} {shape}", "lookup 100000"), JOIN, "join", 2)
        for name, shape in [("hot", "hot=90"), ("sorted", "sorted=1")]
    ),
    *(
        wide(f"{job}-{name}", source, f"{job} {more}")
        for job in ("top", "sort", "aggregate")
        for name, source, more in [
            ("distinct", f"{SMALLER_TABLE} keys=8000000", ""),
            ("hot", f"{SMALLER_TABLE} hot=90", ""),
            ("sorted", f"{SMALLER_TABLE} sorted=1", ""),
            ("reversed", f"{SMALLER_TABLE} sorted=2", ""),
            ("prefix", f"{SMALLER_TABLE} prefix=60", ""),
            ("200-columns", "table 400000 extra=191", "extra=191"),
        ]
    ),
]

# These take minutes and 15 GB of disk, so they run only when they are named.
LARGE_WORKLOADS = [
    Workload(
        "ten-gigabytes",
        ("scores 230000000",),
        f"{RANK} --memory 256M",
        target=1 / 1.25,
        baseline=Workload("1 GB", ("scores 23000000",), f"{RANK} --memory 256M", drops_output=True),
        drops_output=True,
    ),
]
