#!/usr/bin/env python3
"""Measure Cribble's mail verdicts on sources that its model was not trained on.

Features, themes, rules and parameters were chosen on the development part: every third message
of each file, counted from the first, and nothing of the newest fifth of Phishing Pot. The figures
are for the other messages, unless --development is given. Tables go to stdout as Markdown.
"""

import argparse
import gzip
import json
import lzma
import random
import re
import subprocess
import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
SEPARATOR = b"From - Thu Jan  1 00:00:00 1970\n"
POT = "phishing-pot"
HEADER = re.compile(rb"(?m)^\S[^\n]*(?:\n[ \t][^\n]*)*")
SENDER_HEADERS = (b"from:", b"sender:", b"reply-to:", b"return-path:")
BODY_HEADERS = (b"subject:", b"content-type:", b"content-transfer-encoding:", b"mime-version:")
ADAPTATION_PAIRS = (
    ("markup-political", POT),
    ("transactional-templates", "nazario"),
    ("newsletters", "glitchy-spam"),
    ("lists", "csdmc2010"),
    ("spamassassin/hard_ham", "spamassassin"),
    ("enron-spam-raw", "enron-spam-raw"),
)
# The peers take minutes to train, so they leave out half of the sources at a time.
PEER_HALVES = (
    ("csdmc2010", "glitchy-spam", "markup-political", "newsletters", POT, "bounces"),
    ("enron-spam-raw", "lists", "nazario", "spamassassin", "transactional-templates"),
)
PEERS = ("bogofilter", "rspamd", "spamassassin")


@dataclass(frozen=True, eq=False)
class Message:
    source: str
    collection: str
    unwanted: bool
    scored: bool
    newest: bool
    raw: bytes


class Outcome(NamedTuple):
    message: Message
    verdict: str
    score: float

    @property
    def condemned(self) -> bool:
        return self.verdict in ("spam", "phishing", "malware")


def read_corpus(data: Path, plain: Path, development: bool) -> list[Message]:
    """Reads the messages, and leaves a decompressed copy in `plain` to train on."""
    messages = []
    for path in sorted((data / "mail").rglob("*.mbox.*")):
        source = path.relative_to(data / "mail").parts[0]
        if source == "lingspam":
            continue
        content = (lzma if path.suffix == ".xz" else gzip).decompress(path.read_bytes())
        raws = [raw.partition(b"\n")[2] + b"\n" for raw in content.split(b"\nFrom ")]
        if source == POT and development:
            raws = raws[: len(raws) * 4 // 5]
        write_mbox(plain / path.relative_to(data), raws)
        collection = f"{source}/hard_ham" if path.parent.name == "hard_ham" else source
        for index, raw in enumerate(raws):
            newest = source == POT and index >= len(raws) * 4 // 5
            scored = index % 3 == 0 if development else index % 3 != 0 or newest
            unwanted = not path.name.startswith("ham")
            messages.append(Message(source, collection, unwanted, scored, newest, raw))
    random.Random(1).shuffle(messages)
    return messages


def write_mbox(path: Path, raws: Iterable[bytes]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as mbox:
        mbox.writelines(SEPARATOR + raw for raw in raws)
    return path


def with_headers(raw: bytes, change: Callable[[bytes], bytes | None]) -> bytes:
    head, _, body = raw.partition(b"\n\n")
    return b"\n".join(filter(None, map(change, HEADER.findall(head)))) + b"\n\n" + body


def hide_sender(header: bytes) -> bytes:
    is_sender = header.lower().startswith(SENDER_HEADERS)
    return re.sub(rb"[^\s<>:\"]+@[^\s<>\"]+", b"[removed]", header) if is_sender else header


def keep_subject(header: bytes) -> bytes | None:
    return header if header.lower().startswith(BODY_HEADERS) else None


def share(outcomes: Sequence[Outcome], test: Callable[[Outcome], bool]) -> float:
    return 100 * sum(map(test, outcomes)) / len(outcomes)


def condemned(outcomes: Sequence[Outcome]) -> float:
    return share(outcomes, lambda outcome: outcome.condemned)


def suspicious(outcomes: Sequence[Outcome]) -> float:
    return share(outcomes, lambda outcome: outcome.verdict == "suspicious")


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
        cells = (f"{cell:.1f}%" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


class Bench:
    def __init__(self, options: argparse.Namespace, work: Path) -> None:
        self.options, self.work = options, work
        self.pool = ThreadPoolExecutor(options.jobs)
        self.data = work / "data"
        self.corpus = read_corpus(options.data, self.data, options.development)
        self.scored = [message for message in self.corpus if message.scored]
        self.sources = sorted({message.source for message in self.corpus})

    def cribble(self, *arguments: str | Path) -> bytes:
        done = subprocess.run(
            [self.options.cribble, *arguments], stdout=subprocess.PIPE, check=False
        )
        # A scan exits with 2 if any message is damaged, and `scan` checks that none went missing.
        if arguments[0] != "scan":
            done.check_returncode()
        return done.stdout

    def older_data(self) -> Path:
        """A data folder without the newest fifth of Phishing Pot."""
        mail = self.work / "older" / "mail"
        write_mbox(
            mail / POT / "mbox", (m.raw for m in self.corpus if m.source == POT and not m.newest)
        )
        for source in set(self.sources) - {POT}:
            (mail / source).symlink_to(self.data / "mail" / source)
        return mail.parent

    def train(self, name: str, data: Path, *more: str) -> Path:
        model = self.work / f"{name}.model"
        if not model.exists():
            self.cribble(
                "train", "--recipe", self.options.recipe, "--data", data, "-o", model, *more
            )
        return model

    def without(self, *sources: str) -> Path:
        return self.train("without-" + "-".join(sources), self.data, "--without", ",".join(sources))

    def scan(
        self,
        model: Path,
        messages: Sequence[Message],
        change: Callable[[bytes], bytes | None] | None = None,
    ) -> list[Outcome]:
        raws = (with_headers(m.raw, change) if change else m.raw for m in messages)
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            mbox = write_mbox(Path(folder, "mail.mbox"), raws)
            output = self.cribble("scan", mbox, "--model", model, "--format", "jsonl")
        records = [r for r in map(json.loads, output.splitlines()) if r.get("parent") == str(mbox)]
        return [
            Outcome(m, r["verdict"], r["score"]) for m, r in zip(messages, records, strict=True)
        ]

    def scan_left_out(self, change: Callable[[bytes], bytes | None] | None) -> list[Outcome]:
        """Each source is shuffled among mail of all others, so that context gives no label away."""
        crowd = set(self.scored[:1000])

        def scan_one(source: str) -> list[Outcome]:
            mailbox = [m for m in self.scored if m.source == source or m in crowd]
            random.Random(2).shuffle(mailbox)
            scanned = self.scan(self.without(source), mailbox, change)
            return [outcome for outcome in scanned if outcome.message.source == source]

        with_ham = {message.source for message in self.scored if not message.unwanted}
        sources = sorted(with_ham) if change else self.sources
        return [outcome for part in self.pool.map(scan_one, sources) for outcome in part]

    def sources_left_out(self) -> None:
        views = [self.scan_left_out(change) for change in (None, hide_sender, keep_subject)]
        hams = [of_class(view, False) for view in views]
        whole, *hidden = [by_collection(ham) | {"all": ham} for ham in hams]
        table(
            "Wanted mail",
            ["Source", "Messages", "Condemned", "Suspicious", "Sender hidden", "Subject only"],
            (
                [
                    name,
                    len(of),
                    condemned(of),
                    suspicious(of),
                    *(condemned(h[name]) for h in hidden),
                ]
                for name, of in whole.items()
            ),
        )
        spams = by_collection(of_class(views[0], True))
        rates = {
            name: [condemned(of), suspicious(of), share(of, lambda it: it.verdict == "phishing")]
            for name, of in spams.items()
        }
        table(
            "Unwanted mail",
            ["Source", "Messages", "Condemned", "Suspicious", "Called `phishing`"],
            [
                *([name, len(spams[name]), *row] for name, row in rates.items()),
                ["mean", "", *map(mean, zip(*rates.values(), strict=True))],
            ],
        )
        print(f"\nAUC over all of them: {auc(views[0]):.3f}")

    def newest_fifth(self) -> None:
        model = self.train("older", self.older_data())
        crowd = set(self.scored[:4000])
        outcomes = self.scan(model, [m for m in self.scored if m.newest or m in crowd])
        newest = [outcome for outcome in outcomes if outcome.message.newest]
        row = [len(newest), condemned(newest), condemned(newest) + suspicious(newest)]
        table("The newest fifth of Phishing Pot", ["Messages", "Condemned", "Flagged"], [row])

    def adaptation(self) -> None:
        header = ["Wanted", "Unwanted", "Messages", "False alarms", "Misses", "Errors"]
        table("Adapting on 200 messages", header, self.pool.map(self.adapt, ADAPTATION_PAIRS))

    def adapt(self, names: tuple[str, str]) -> list[object]:
        wanted, unwanted = names
        base = self.without(*sorted({wanted.partition("/")[0], unwanted}))
        pair = [m for m in self.corpus if m.collection == (unwanted if m.unwanted else wanted)]
        # The lessons come from the messages that are not scored, as far as those go.
        pair.sort(key=lambda message: message.scored)
        ham, spam = ([m for m in pair if m.unwanted == label][:100] for label in (False, True))
        folder = self.work / f"adapted-{unwanted}"
        model = folder / "own.model"
        self.cribble(
            *("train", "mail", "--base", base, "-o", model),
            *("--benign", write_mbox(folder / "ham.mbox", (m.raw for m in ham))),
            *("--malicious", write_mbox(folder / "spam.mbox", (m.raw for m in spam))),
        )
        lessons = {*ham, *spam}
        rest = [m for m in pair if m.scored and m not in lessons]
        scans = [self.scan(base, rest), self.scan(model, rest)]
        alarms = [sum(it.condemned for it in of_class(scan, False)) for scan in scans]
        misses = [sum(not it.condemned for it in of_class(scan, True)) for scan in scans]
        errors = [alarm + miss for alarm, miss in zip(alarms, misses, strict=True)]
        changes = (f"{before} → {after}" for before, after in (alarms, misses, errors))
        return [wanted, unwanted, len(rest), *changes]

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
            worst = max(map(condemned, by_collection(ham).values()))
            bar = sorted(it.score for it in ham)[-len(ham) // 100 - 1]
            at_one = 100 * sum(it.score > bar for it in spam) / len(spam)
            rows.append(
                [name, condemned(ham), worst, condemned(spam), at_one, f"{auc(outcomes):.3f}"]
            )
        header = ["Tool", "False alarms", "In the worst source", "Recall", "Recall at 1%", "AUC"]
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
    "newest": Bench.newest_fifth,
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
