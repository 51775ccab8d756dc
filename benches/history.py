#!/usr/bin/env python3
"""Times making a history of many correspondents, and judging one message with it."""

import argparse
import random
import string
import tempfile
from pathlib import Path

from measure import cost, cost_and_peak, row, table

OWNER = "owner@example.org"
RUNS = 21


def word(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_lowercase, k=rng.randint(6, 12)))


def incoming(number: int, sender: str) -> str:
    return (
        "Received: from relay.example by mx.example.org; 2 Mar 2026 09:00:00 +0000\n"
        "Authentication-Results: mx.example.org; dmarc=pass\n"
        f"From: {sender}\nTo: {OWNER}\nMessage-ID: <{number}@mail.example>\n"
        "Subject: Invoice\n\nPlease use our new bank details.\n"
    )


def write_mailbox(path: Path, correspondents: int, at_each_domain: int) -> str:
    """Everyone writes once, and one in ten is answered. Returns a look-alike of one of those."""
    rng = random.Random(1)
    names = [word(rng).title() for _ in range(1000)]
    separator = "From - Mon Mar  2 09:00:00 2026\n"
    domain = answered = ""
    with path.open("w") as mailbox:
        for number in range(correspondents):
            if number % at_each_domain == 0:
                domain = f"{word(rng)}.example"
            sender = f"{rng.choice(names)} {rng.choice(names)} <u{number}@{domain}>"
            mailbox.write(f"{separator}{incoming(number, sender)}\n")
            if number % 10 == 0:
                answered = sender
                mailbox.write(
                    f"{separator}X-Gmail-Labels: Sent\nFrom: {OWNER}\nTo: {sender}\n"
                    f"In-Reply-To: <{number}@mail.example>\nMessage-ID: <re{number}@example.org>\n"
                    "\nThank you.\n\n"
                )
    return answered.replace(".example", "s.example")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--correspondents", type=int, default=1_000_000)
    arguments = parser.parse_args()
    table(
        f"A history of {arguments.correspondents:,} correspondents",
        "At each domain",
        "Making it, CPU s",
        "Peak MB",
        "File MB",
        "One message, ms",
        "Without it, ms",
    )
    for at_each_domain in (20, 1):
        with tempfile.TemporaryDirectory() as folder:
            mailbox, history, new = (Path(folder, name) for name in ("a.mbox", "history", "a.eml"))
            impostor = write_mailbox(mailbox, arguments.correspondents, at_each_domain)
            new.write_text(incoming(-1, impostor))
            making, peak = cost_and_peak([arguments.program, "history", mailbox, "-o", history])
            scan = [arguments.program, "scan", new]
            # Status 1 shows that the history was used: only it gives the impostor away.
            with_history = cost([*scan, "--history", history], RUNS, statuses=[1])
            row(
                at_each_domain,
                f"{making.cpu:.1f}",
                f"{peak:.0f}",
                f"{history.stat().st_size / 1e6:.0f}",
                f"{with_history.wall * 1000:.1f}",
                f"{cost(scan, RUNS, statuses=[0]).wall * 1000:.1f}",
            )


if __name__ == "__main__":
    main()
