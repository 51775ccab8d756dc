#!/usr/bin/env python3
"""Measure Cribble's mail verdicts on sources that its model was not trained on.

Features, themes, rules and parameters were chosen on the development part (see mail_corpus.py).
The figures are for the other messages, unless --development is given. Tables go to stdout as
Markdown.
"""

import argparse
import json
import random
import subprocess
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import mail_corpus
from mail_changes import ADDITIONS, EVASIONS, Change, unchanged
from mail_corpus import POT, Message, write_data, write_mbox

ROOT = Path(__file__).resolve().parent.parent
# How many messages of each collection are changed, and how many stand around those being judged.
CHANGED, CROWD = 150, 50
# Wanted and unwanted collections that play one user's Inbox and Spam folder.
MAILBOXES = (("lists", "list-spam"), ("markup-political", POT), ("delivered", "nazario"))
# The sources that one model leaves out together.
FOLDS = (
    *MAILBOXES,
    ("newsletters", "glitchy-spam", "bounces"),
    ("transactional-templates", "csdmc2010"),
    ("enron-spam-raw",),
    ("spamassassin",),
)
# The peers take minutes to train, so they leave out half of the sources at a time.
PEER_HALVES = (
    ("csdmc2010", "glitchy-spam", "markup-political", "newsletters", POT, "bounces", "delivered"),
    ("enron-spam-raw", "lists", "list-spam", "nazario", "spamassassin", "transactional-templates"),
)
PEERS = ("bogofilter", "rspamd", "spamassassin")


class Outcome(NamedTuple):
    message: Message
    verdict: str
    score: float

    @property
    def malicious(self) -> bool:
        return self.verdict in ("spam", "phishing", "malware")

    @property
    def flagged(self) -> bool:
        return self.malicious or self.verdict == "suspicious"


def share(outcomes: Sequence[Outcome], test: Callable[[Outcome], bool]) -> float:
    return 100 * sum(map(test, outcomes)) / len(outcomes)


def malicious(outcomes: Sequence[Outcome]) -> float:
    return share(outcomes, lambda outcome: outcome.malicious)


def flagged(outcomes: Sequence[Outcome]) -> float:
    return share(outcomes, lambda outcome: outcome.flagged)


def rates(outcomes: Sequence[Outcome]) -> list[float]:
    phishing = share(outcomes, lambda outcome: outcome.verdict == "phishing")
    return [flagged(outcomes), malicious(outcomes), phishing]


def of_class(outcomes: Iterable[Outcome], unwanted: bool) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.message.unwanted == unwanted]


def by_collection(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.message.collection, []).append(outcome)
    return dict(sorted(groups.items()))


def auc(outcomes: Sequence[Outcome]) -> float:
    ham = sorted(outcome.score for outcome in of_class(outcomes, False))
    spam = [outcome.score for outcome in of_class(outcomes, True)]
    return mean(bisect_left(ham, score) + bisect_right(ham, score) for score in spam) / 2 / len(ham)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        cells = (f"{cell:.2f}%" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work
        self.pool = ThreadPoolExecutor(options.jobs)
        self.corpus = mail_corpus.read(options.data)
        self.data = write_data(work / "data", self.corpus)
        random.Random(1).shuffle(self.corpus)
        self.scored = [m for m in self.corpus if m.development == options.development]
        self.sources = sorted({message.source for message in self.corpus})

    def cribble(self, *arguments: str | Path) -> bytes:
        done = subprocess.run(
            [self.options.cribble, *arguments], stdout=subprocess.PIPE, check=False
        )
        # A scan exits with 2 if any message is damaged, and `scan` checks that none went missing.
        if arguments[0] != "scan":
            done.check_returncode()
        return done.stdout

    def without(self, *sources: str) -> Path:
        """The recipe's model, trained without these sources."""
        # The shipped recipe does not train on every source that it is measured on.
        recipe = self.options.recipe.read_text()
        names = ",".join(sorted({it for it in sources if f'name = "{it}"' in recipe}))
        model = self.work / f"without-{names}.model"
        if not model.exists():
            arguments = ["--recipe", self.options.recipe, "--data", self.data, "-o", model]
            self.cribble("train", *arguments, *(["--without", names] if names else []))
        return model

    def scan(
        self, model: Path, messages: Sequence[Message], change: Change = unchanged
    ) -> list[Outcome]:
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            mbox = write_mbox(Path(folder, "mail.mbox"), (change(m.raw) for m in messages))
            output = self.cribble("scan", mbox, "--model", model, "--format", "jsonl")
        records = [r for r in map(json.loads, output.splitlines()) if r.get("parent") == str(mbox)]
        return [
            Outcome(m, r["verdict"], r["score"]) for m, r in zip(messages, records, strict=True)
        ]

    def left_out(self, messages: Sequence[Message], change: Change = unchanged) -> list[Outcome]:
        """Each source lies among mail of all others, so that context gives no label away."""

        def scan_fold(fold: tuple[str, ...]) -> list[Outcome]:
            own = [m for m in messages if m.source in fold]
            crowd = [m for m in self.scored[:CROWD] if m.source not in fold]
            return self.scan(self.without(*fold), own + crowd, change)[: len(own)]

        return [outcome for part in self.pool.map(scan_fold, FOLDS) for outcome in part]

    def sources_left_out(self) -> None:
        outcomes = self.left_out(self.scored)
        ham, spam = of_class(outcomes, False), of_class(outcomes, True)
        table(
            "Wanted mail",
            ["Source", "Messages", "Flagged", "Malicious"],
            (
                [name, len(of), *rates(of)[:2]]
                for name, of in [*by_collection(ham).items(), ("all", ham)]
            ),
        )
        spams = by_collection(spam)
        rows: list[list[object]] = [[name, len(of), *rates(of)] for name, of in spams.items()]
        rows.append(["mean", "", *map(mean, zip(*map(rates, spams.values()), strict=True))])
        if newest := [outcome for outcome in spam if outcome.message.newest]:
            rows.append([f"{POT}, newest fifth", len(newest), *rates(newest)])
        table("Unwanted mail", ["Source", "Messages", "Flagged", "Malicious", "`phishing`"], rows)
        print(f"\nAUC over all of them: {auc(outcomes):.3f}")

    def changes(self) -> None:
        sample = self.sample(self.scored, self.sources, CHANGED)
        for unwanted, changes, title in (
            (True, EVASIONS, "Flagged unwanted mail that is cleared"),
            (False, ADDITIONS, "Benign wanted mail that is newly flagged"),
        ):
            before = self.left_out([m for m in sample if m.unwanted == unwanted])
            right = [it.message for it in before if it.flagged == unwanted]
            after = {
                name: flagged(self.left_out(right, change)) for name, change in changes.items()
            }
            rows = ([name, len(right), 100 - it if unwanted else it] for name, it in after.items())
            table(title, ["Added", "Messages", "Share"], rows)

    def adaptation(self) -> None:
        header = ["Inbox", "Spam", "Spam in the Inbox, flagged", "Other spam, flagged"]
        table(
            "Adapting, with 5% of the spam left in the Inbox",
            [*header, "Other wanted mail, flagged"],
            self.pool.map(self.adapt, MAILBOXES),
        )

    def adapt(self, names: tuple[str, str]) -> list[object]:
        base = self.without(*names)
        pair = [m for m in self.corpus if m.collection == names[m.unwanted]]
        ham, spam = (
            [m for m in pair if m.development and m.unwanted == label][:1000]
            for label in (False, True)
        )
        missed, filed = spam[::20], [m for at, m in enumerate(spam) if at % 20]
        mailbox, model = self.work / f"mailbox-{names[0]}", self.work / f"{names[0]}.model"
        write_mbox(mailbox / "Inbox.mbox", (m.raw for m in ham + missed))
        write_mbox(mailbox / "Spam.mbox", (m.raw for m in filed))
        self.cribble("train", "mail", mailbox, "--base", base, "-o", model)
        others = [
            [m for m in pair if not m.development and m.unwanted == it][:1500] for it in (1, 0)
        ]
        cells = []
        for messages in (missed, *others):
            before, after = (
                sum(it.flagged for it in self.scan(by, messages)) for by in (base, model)
            )
            cells.append(f"{before} → {after} of {len(messages)}")
        return [*names, *cells]

    def peers(self) -> None:
        results: dict[str, list[Outcome]] = {name: [] for name in ("Cribble", *PEERS)}
        for left_out, learnt in (PEER_HALVES, PEER_HALVES[::-1]):
            test = self.sample(self.scored, left_out, 60)
            lessons = self.sample(self.corpus, learnt, 150)
            results["Cribble"] += self.scan(self.train_on(lessons, left_out), test)
            boxes = [
                write_mbox(self.work / "ham.mbox", (m.raw for m in lessons if not m.unwanted)),
                write_mbox(self.work / "spam.mbox", (m.raw for m in lessons if m.unwanted)),
                write_mbox(self.work / "test.mbox", (m.raw for m in test)),
            ]
            for peer in PEERS:
                results[peer] += self.run_peer(peer, boxes, test)
        rows = []
        for name, outcomes in results.items():
            ham, spam = of_class(outcomes, False), of_class(outcomes, True)
            worst = max(map(malicious, by_collection(ham).values()))
            bar = sorted(it.score for it in ham)[-len(ham) // 100 - 1]
            at_one = 100 * sum(it.score > bar for it in spam) / len(spam)
            rows.append(
                [name, malicious(ham), worst, malicious(spam), at_one, f"{auc(outcomes):.3f}"]
            )
        header = ["Tool", "False positives", "In the worst source", "Recall", "Recall at 1%", "AUC"]
        table(f"Beside other filters, on {len(results['Cribble'])} messages", header, rows)

    def train_on(self, lessons: Sequence[Message], left_out: Sequence[str]) -> Path:
        """Runs the recipe on these messages alone, so that Cribble learns from what the peers do."""
        name = f"half-{left_out[0]}"
        settings = self.options.recipe.read_text().partition("[[source]]")[0]
        recipe = settings.replace(
            'themes = "', f'themes = "{self.options.recipe.resolve().parent}/'
        )
        for source in sorted({message.source for message in lessons}):
            recipe += f'[[source]]\nname = "{source}"\n'
            for key, unwanted in (("benign", False), ("malicious", True)):
                raws = [m.raw for m in lessons if (m.source, m.unwanted) == (source, unwanted)]
                if raws:
                    path = write_mbox(self.work / name / f"{source}-{key}.mbox", raws)
                    recipe += f'{key} = [{{ path = "{path.name}", text = 1, structure = 1 }}]\n'
        (self.work / f"{name}.toml").write_text(recipe)
        self.cribble("train", "--recipe", self.work / f"{name}.toml", "--data", self.work / name)
        return self.work / f"{name}.model"

    def run_peer(self, peer: str, boxes: list[Path], test: list[Message]) -> list[Outcome]:
        command = [self.options.wrapper, peer, *boxes]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            raise SystemExit(f"{peer} failed:\n{done.stderr}")
        threshold = json.loads(done.stderr.splitlines()[-1])["threshold"]
        scores = zip(test, map(float, done.stdout.split()), strict=True)
        return [
            Outcome(m, "spam" if score >= threshold else "benign", score) for m, score in scores
        ]

    @staticmethod
    def sample(messages: list[Message], sources: Sequence[str], each: int) -> list[Message]:
        """So many messages of each class of each collection, shuffled together."""
        groups: dict[tuple[str, bool], list[Message]] = {}
        for message in messages:
            if message.source in sources:
                groups.setdefault((message.collection, message.unwanted), []).append(message)
        chosen = [message for group in groups.values() for message in group[:each]]
        random.Random(3).shuffle(chosen)
        return chosen


MEASURES: dict[str, Callable[[Bench], None]] = {
    "sources": Bench.sources_left_out,
    "changes": Bench.changes,
    "adaptation": Bench.adaptation,
    "peers": Bench.peers,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds mail/")
    parser.add_argument("--only", nargs="+", choices=MEASURES, default=list(MEASURES))
    parser.add_argument("--development", action="store_true", help="score the development part")
    parser.add_argument("--cribble", type=Path, default=ROOT / "target/release/cribble")
    parser.add_argument("--recipe", type=Path, default=ROOT / "models/mail.toml")
    parser.add_argument("--wrapper", type=Path, default=ROOT / "benches/mail_peers.py")
    parser.add_argument("--jobs", type=int, default=2, help="models to train and test at once")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        bench = Bench(options, Path(work))
        for name in options.only:
            MEASURES[name](bench)


if __name__ == "__main__":
    main()
