"""Scans a collection on a Spark cluster and saves JSON lines that `cribble report` merges."""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from pyspark import SparkConf, SparkContext

# Opening and judging even an empty file costs about as much as reading this many bytes.
BYTES_PER_FILE = 16 * 1024
# More shares than cores evens out slow ones, and makes a lost share cheap to repeat.
SHARES_PER_CORE = 4


@dataclass(frozen=True)
class Unit:
    """Files that must be scanned together, such as a mailbox or an app with its splits."""

    paths: list[str]
    weight: int


def list_units(cribble: str, paths: Sequence[str]) -> list[Unit]:
    command = [cribble, "scan", "--list-units", "--", *paths]
    listing = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    units = map(json.loads, listing.splitlines())
    return [Unit(u["paths"], u["bytes"] + BYTES_PER_FILE * len(u["paths"])) for u in units]


def split(units: Sequence[Unit], count: int) -> list[list[str]]:
    """Cuts the units into at most `count` runs of about equal weight, keeping their order."""
    total = sum(unit.weight for unit in units)
    ends = itertools.accumulate(unit.weight for unit in units)
    shares: dict[int, list[str]] = {}
    for unit, end in zip(units, ends, strict=True):
        middle = end - (unit.weight + 1) // 2
        shares.setdefault(middle * count // total, []).extend(unit.paths)
    return list(shares.values())


def scan_share(command: Sequence[str], paths: Sequence[str]) -> Iterator[str]:
    """Yields one share's lines. Raises unless the scan ends, so that Spark repeats the share."""
    last = "{}"
    with tempfile.TemporaryFile() as listing:
        listing.writelines(os.fsencode(path) + b"\0" for path in paths)
        listing.seek(0)
        with subprocess.Popen(command, stdin=listing, stdout=subprocess.PIPE) as scan:
            for line in scan.stdout or ():
                last = line.decode().rstrip("\n")
                yield last
    # The exit status cannot tell: 2 also means that some item could not be read.
    summary = json.loads(last)
    if summary.get("type") != "summary" or summary["interrupted"]:
        raise RuntimeError(f"cribble stopped early, with exit status {scan.returncode}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", help="files or folders that every machine can read")
    parser.add_argument("--output", required=True, help="a new folder for the part-* files")
    parser.add_argument("--cribble", default="cribble", help="the program, on every machine")
    parser.add_argument("--shares", type=int, help=f"default: {SHARES_PER_CORE} for each core")
    parser.add_argument(
        "--scan-option",
        action="append",
        default=[],
        help="passed on to the scan, as in --scan-option=--rules=/shared/rules",
    )
    args = parser.parse_args()
    if args.shares is not None and args.shares < 1:
        parser.error("--shares must be at least 1")

    # Executors work in folders of their own, where a relative path means nothing.
    units = list_units(args.cribble, [os.path.abspath(path) for path in args.paths])
    if not units:
        parser.error("there is nothing to scan in these paths")
    with SparkContext(conf=SparkConf().setAppName("cribble")) as spark:
        threads = spark.getConf().get("spark.task.cpus", "1")
        command = [args.cribble, "scan", "--files-from=-", "--format=jsonl", f"--threads={threads}"]
        shares = split(units, args.shares or SHARES_PER_CORE * spark.defaultParallelism)
        scan = partial(scan_share, command + args.scan_option)
        # Spark publishes a part only when its task succeeds, so a retry leaves no duplicate.
        spark.parallelize(shares, len(shares)).flatMap(scan).saveAsTextFile(args.output)


if __name__ == "__main__":
    main()
