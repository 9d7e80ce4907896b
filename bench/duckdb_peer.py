"""The quickest DuckDB formulations that we know of. Every column's type is given to it."""

from pathlib import Path

SCORES = [f"s{i}" for i in range(11)]
TSV = "HEADER false, DELIMITER '\t'"


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def scan(path: Path, columns: dict[str, str], options: str) -> str:
    return f"read_csv({literal(path)}, auto_detect=false, columns={columns}, {options})"


def averages(path: Path) -> str:
    columns = {"course": "VARCHAR", "student": "VARCHAR"} | dict.fromkeys(SCORES, "INT")
    total = " + ".join(f"coalesce({score}, 0)" for score in SCORES)
    count = " + ".join(f"({score} IS NOT NULL)::INT" for score in SCORES)
    rows = scan(path, columns, "header=false, null_padding=true, quote=''")
    mean = f"floor(100 * ({total}) / ({count}) + 0.5) / 100"
    return f"(SELECT course, student, {mean} AS mean FROM {rows})"


def by_window(rows: str, group: str, order: str, count: int) -> str:
    rank = f"row_number() OVER (PARTITION BY {group} ORDER BY {order})"
    return f"FROM {rows} QUALIFY {rank} <= {count} ORDER BY {group}, {order}"


def formulations(query: str, inputs: list[Path]) -> tuple[dict[str, str], str]:
    """Each formulation by its name, and the options of the output."""
    path = inputs[0]
    match query:
        case "top-courses":
            best = "unnest(min({'low': -mean, 'student': student}, 3)) AS best"
            heaps = f"(SELECT course, {best} FROM {averages(path)} GROUP BY course)"
            return {
                "window": by_window(averages(path), "course", "mean DESC, student", 3),
                "heap": f"SELECT course, best.student, -best.low FROM {heaps} ORDER BY 1, best",
            }, TSV
        case "rank-courses":
            return {"sort": f"FROM {averages(path)} ORDER BY course, mean DESC, student"}, TSV
        case "secondary-sort":
            pairs = scan(path, {"k": "VARCHAR", "v": "INT"}, "header=false, delim='\t'")
            lists = {
                "list": "array_to_string(list_sort(list(v)), ',')",
                "ordered": "string_agg(v, ',' ORDER BY v)",
            }
            return {
                name: f"SELECT k, {values} FROM {pairs} GROUP BY k ORDER BY k"
                for name, values in lists.items()
            }, TSV
    raise ValueError(query)


def commands(query: str, inputs: list[Path], output: Path, memory: str) -> dict[str, list[str]]:
    selects, options = formulations(query, inputs)
    limit = f"SET memory_limit={literal(memory)}; " if memory else ""
    temp = f"SET temp_directory={literal(output.with_suffix('.tmp'))}; " if memory else ""
    return {
        f"DuckDB {name}": [
            "duckdb",
            "-c",
            f"{limit}{temp}COPY ({select}) TO {literal(output)} (FORMAT csv, {options})",
        ]
        for name, select in selects.items()
    }
