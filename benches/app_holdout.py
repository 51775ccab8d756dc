#!/usr/bin/env python3
"""How `cribble scan` judges the manifests of malware families and benign apps that it never saw.

Families and benign packages are dealt by a hash of their name into a development part and a held-out
part. The model is built again without the held-out ones, and an inert look-alike of each is scanned
with that model and the built-in rules.
"""

import gzip
import hashlib
import json
import re
import statistics
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import evaluation
import lookalike
from lookalike import Row
from measure import SCAN_STATUSES, row, table

RECIPE = Path(__file__).parent.parent / "models/apk-manifest.toml"
HELD_OUT_SHARE = 0.4
NEW_SINCE = 2022
LAST_TRAINING_YEAR = 2022
HARMLESS_PERMISSIONS = ["FOREGROUND_SERVICE", "POST_NOTIFICATIONS", "USE_BIOMETRIC", "VIBRATE"]

Tables = dict[str, list[Row]]


class Outcome(NamedTuple):
    app: Row
    verdict: str
    by_model: bool
    resembles: str | None

    @property
    def flagged(self) -> bool:
        return self.verdict in ("suspicious", "malware")


def is_malware(app: Row) -> bool:
    return bool(app["label"] == "malware")


def year(app: Row) -> int:
    return int(app["date"][:4])


def is_held_out(app: Row) -> bool:
    digest = hashlib.sha256((app.get("family") or app["package"]).encode()).digest()
    return int.from_bytes(digest[:8], "big") / 2**64 < HELD_OUT_SHARE


def read_tables(data: Path) -> Tables:
    """The recipe's tables by path, with the fields that a look-alike needs."""
    tables = {}
    for path in re.findall(r'^path = "(.*)"', RECIPE.read_text(), re.MULTILINE):
        tables[path] = lookalike.read(data / path)
        for app in tables[path]:
            app.pop("some_apis", None)
            app.setdefault("permissions", app.pop("features", []))
            app.setdefault("components", [])
            app.setdefault("source", Path(path).parent.name)
    return tables


def train(cribble: Path, tables: Tables, keeps: Callable[[Row], bool], folder: Path) -> Path:
    for path, apps in tables.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        with gzip.open(folder / path, "wt", compresslevel=1) as lines:
            lines.writelines(json.dumps(app) + "\n" for app in apps if keeps(app))
    recipe = folder / RECIPE.name
    recipe.write_text(re.sub(r"^folds = .*", "", RECIPE.read_text(), flags=re.MULTILINE))
    command = [str(cribble), "train", "--recipe", str(recipe), "--data", str(folder)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return recipe.with_suffix(".model")


def scan(cribble: Path, model: Path, apps: list[Row]) -> list[Outcome]:
    with tempfile.TemporaryDirectory() as folder:
        lookalike.write_all(apps, Path(folder))
        command = [str(cribble), "scan", "--format", "jsonl", "--model", str(model), folder]
        run = subprocess.run(command, stdout=subprocess.PIPE)
    if run.returncode not in SCAN_STATUSES:
        raise subprocess.CalledProcessError(run.returncode, command)
    outcomes = []
    for record in map(json.loads, run.stdout.splitlines()[:-1]):
        scores = record["models"]
        named = re.search(r"resembles the (.*?) family", json.dumps(scores))
        outcomes.append(
            Outcome(
                apps[int(Path(record["path"]).stem)],
                record["verdict"],
                any(it["score"] >= it["thresholds"]["suspicious"] for it in scores),
                named[1] if named else None,
            )
        )
    assert len(outcomes) == len(apps)
    return outcomes


def padded(app: Row) -> Row:
    """The app with what an attacker adds for free."""
    screens = [{"tag": "activity", "name": f"org.shop.ui.Page{at}Activity"} for at in range(100)]
    permissions = [f"android.permission.{name}" for name in HARMLESS_PERMISSIONS]
    return app | {
        "components": app["components"] + screens,
        "permissions": app["permissions"] + permissions,
    }


def grouped(outcomes: Sequence[Outcome], field: str) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.app[field]].append(outcome)
    return groups


def detection(name: str, outcomes: Sequence[Outcome]) -> None:
    families = grouped(outcomes, "family").values()

    def mean(counts: Callable[[Outcome], bool]) -> str:
        return f"{statistics.mean(statistics.mean(map(counts, of)) for of in families):.0%}"

    row(
        name,
        len(families),
        len(outcomes),
        mean(lambda it: it.flagged),
        mean(lambda it: it.by_model),
    )


def false_positives(outcomes: Sequence[Outcome]) -> None:
    table("Held-out benign apps", "Source", "Apps", "Flagged", "By the model", "`malware`", "Which")
    for source, of in grouped(outcomes, "source").items():
        flagged = [it.app["package"] for it in of if it.flagged]
        by_model, malware = sum(it.by_model for it in of), sum(it.verdict == "malware" for it in of)
        share = f"{len(flagged)} ({len(flagged) / len(of):.1%})"
        row(source, len(of), share, by_model, malware, " ".join(flagged))


def resemblance(name: str, outcomes: Sequence[Outcome]) -> None:
    named = [it for it in outcomes if it.resembles]
    right = sum(it.resembles == it.app["family"] for it in named)
    row(name, len(outcomes), right, len(named) - right)


def main() -> None:
    options = evaluation.parser(__doc__).parse_args()
    cribble, tables = options.cribble, read_tables(options.data)
    apps = [app for of in tables.values() for app in of]
    malware = sorted(filter(is_malware, apps), key=year, reverse=True)
    first_seen = {app["family"]: year(app) for app in malware}
    benign = [app for app in apps if is_held_out(app) and not is_malware(app)]
    benign.sort(key=lambda app: str(app.get("date")))
    latest_versions = list({(app["source"], app["package"]): app for app in benign}.values())

    def is_early(app: Row) -> bool:
        return year(app) <= LAST_TRAINING_YEAR if is_malware(app) else not is_held_out(app)

    with tempfile.TemporaryDirectory() as folder:
        model = train(cribble, tables, lambda app: not is_held_out(app), Path(folder))
        recent = [app for app in malware if is_held_out(app) and first_seen[app["family"]] >= 2020]
        unseen = scan(cribble, model, recent)
        new = [it for it in unseen if first_seen[it.app["family"]] >= NEW_SINCE]
        new_padded = scan(cribble, model, [padded(it.app) for it in new])
        false_positives(scan(cribble, model, latest_versions))

        model = train(cribble, tables, is_early, Path(folder))
        later = scan(cribble, model, [app for app in malware if not is_early(app)])
        print(f"\nWith malware up to {LAST_TRAINING_YEAR} only:")
        false_positives(scan(cribble, model, latest_versions))

    table(
        "Malware, as a mean over families", "Test", "Families", "Samples", "Flagged", "By the model"
    )
    detection(f"Held-out families, new since {NEW_SINCE}", new)
    detection("The same, padded", new_padded)
    detection("Held-out families, new since 2020", unseen)
    detection(f"Trained up to {LAST_TRAINING_YEAR}, all later samples", later)
    detection("The same, held-out families only", [it for it in later if is_held_out(it.app)])

    table(f"Each held-out family new since {NEW_SINCE}", "Family", "Samples", "Flagged")
    for family, of in sorted(grouped(new, "family").items()):
        row(family, len(of), sum(it.flagged for it in of))

    table(
        "Family resemblance in later samples", "Family", "Samples", "Its own named", "Another named"
    )
    known = {family for family, first in first_seen.items() if first <= LAST_TRAINING_YEAR}
    resemblance("Known in training", [it for it in later if it.app["family"] in known])
    resemblance("New", [it for it in later if it.app["family"] not in known])


if __name__ == "__main__":
    main()
