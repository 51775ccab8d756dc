"""What the learning benchmarks share: running `cribble evaluate` and printing tables."""

import argparse
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from measure import row, table

Report = dict[str, Any]

DREBIN = "android/drebin215/table.csv.gz"


@dataclass(frozen=True)
class Cribble:
    """The program, and the folder of data in which it runs."""

    program: Path
    data: Path

    def evaluate(self, options: str, *paths: str | Path, threads: int = 0) -> Report:
        """Run `cribble evaluate OPTIONS PATHS`, on all cores unless told otherwise."""
        command = [self.program.resolve(), "evaluate", *options.split(), *paths, "--format", "json"]
        environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
        output = subprocess.check_output(command, cwd=self.data, env=environment)
        report: Report = json.loads(output)
        return report


def parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder with android/, mail/ and uci/")
    parser.add_argument("--cribble", type=Path, default=Path("target/release/cribble"))
    return parser


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table(title, *header)
    for cells in rows:
        row(*cells)
