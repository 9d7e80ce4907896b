"""The generated inputs, which are made once and kept."""

import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BIN = ROOT / "build" / "bin"
DATA = Path(os.environ.get("QUERN_BENCH_DIR", ROOT / "build" / "bench-data"))
COMPRESSORS = {"gz": ["igzip", "-1"], "zst": ["zstd", "-q", "-T0"]}


def save_output(command: list[str | Path], path: Path) -> Path:
    if not path.exists():
        DATA.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        with partial.open("wb") as file:
            subprocess.run(command, stdout=file, check=True)
            os.fsync(file.fileno())
        partial.rename(path)
    return path


def cut_into_files(whole: Path, count: int) -> Path:
    directory = whole.with_suffix(f".{count}")
    if not directory.exists():
        partial = whole.with_suffix(".partial")
        partial.mkdir(exist_ok=True)
        subprocess.run(["split", "-a", "4", "-n", f"l/{count}", whole, partial / "x"], check=True)
        partial.rename(directory)
    return directory


def make_input(source: str) -> Path:
    """A file of this repository, or the arguments of quern_generate.

    After a bar may follow gz, zst, or a count of files to cut it into.
    """
    if (ROOT / source).is_file():
        return ROOT / source
    shape, _, form = source.partition(" | ")
    name = shape.replace(" ", "_") + ".txt"
    path = save_output([BIN / "quern_generate", *shape.split()], DATA / name)
    if form in COMPRESSORS:
        return save_output([*COMPRESSORS[form], "-c", path], DATA / f"{name}.{form}")
    return cut_into_files(path, int(form)) if form else path
