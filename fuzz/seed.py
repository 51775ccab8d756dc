#!/usr/bin/env python3
"""Fills fuzz/corpus/ with starting inputs made from the fixtures."""

import gzip
import hashlib
import io
import json
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
FIXTURES = FUZZ.parent / "fixtures"
SEPARATOR = b"From - Mon Jan  5 09:00:00 2026\n"


def files(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(FIXTURES.rglob(pattern))]


def entries(app: bytes) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(io.BytesIO(app)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}
    except (zipfile.BadZipFile, RuntimeError):  # The cut-off and the tampered fixture.
        return {}


def archives(content: bytes) -> Iterator[bytes]:
    zipped, tarred = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.writestr("Inbox.mbox", content)
    with tarfile.open(fileobj=tarred, mode="w") as tar:
        member = tarfile.TarInfo("Inbox.mbox")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    yield from (zipped.getvalue(), tarred.getvalue(), gzip.compress(content))


def rules_and_lists() -> Iterator[bytes]:
    yield from files("house.toml")
    yield from (path.read_bytes() for path in sorted((FUZZ.parent / "rules").rglob("*.toml")))
    digest = hashlib.sha256().hexdigest()
    lists = [
        f"# Hashes\n{digest}  app.apk\n{hashlib.md5().hexdigest()}\n{':'.join(['AB'] * 20)}\n",
        f'Bad apps\r\nseen;name;sha256\r\n2026-01-05;com.example.a;"{digest}"\r\n',
        "0.0.0.0 a.example\n*.bücher.example, 192.0.2.1\nbad@a.example\n",
        "hxxps[://]docs[.]example:8080/d/1?x\nhttps://docs.example/d/12\n",
    ]
    yield from (text.encode(encoding) for text in lists for encoding in ("utf-8", "utf-16"))
    patterns = [
        f"[file:hashes.'SHA-256' = '{digest}' OR app:cert.sha256 = '{digest}']",
        "[app:id='com.example.a'] OR [email-addr:value='bad@a.example']",
        "[domain-name:value='a.example' OR url:value='https://a.example/x']",
        "[process:name='spyd' AND ipv4-addr:value='192.0.2.1']",
    ]
    objects = [
        {"type": "malware", "id": "m", "name": "Samplespy"},
        {"type": "relationship", "source_ref": "0", "target_ref": "m"},
        *({"type": "indicator", "id": str(at), "pattern": p} for at, p in enumerate(patterns)),
    ]
    yield json.dumps({"objects": objects}).encode()


def tables() -> Iterator[bytes]:
    names = ["package", "market", "seen", "size", "INTERNET", "SEND_SMS", "label"]
    rows: list[Sequence[str | float]] = [
        [f"a.b{n // 2}", "ns"[n % 2], f"202{n % 5}-03-01", n * 1.5 or "?", n % 2, n % 3 // 2, label]
        for n, label in enumerate(["benign", "benign", "malware"] * 4)
    ]
    lines = [",".join(map(str, row)) + "\n" for row in rows]
    text = ",".join(names) + "\n" + "".join(lines)
    objects = [dict(zip(names, row, strict=True)) for row in rows]
    listed = [
        {"label": row[-1], "features": names[4 : 5 + n % 3 // 2]} for n, row in enumerate(rows)
    ]
    forms = [
        text.encode(),
        gzip.compress(text.encode(), mtime=0),
        text.replace(",", "\t").encode("utf-16"),
        ("Export\n\n" + text.replace(",", ";").replace(".5", ",5%")).encode(),
        "".join(lines).replace(",", "|").encode(),
        *("\n".join(map(json.dumps, form)).encode() for form in (objects, listed)),
    ]
    # The first bytes choose the columns, the pipeline and the split.
    yield from (bytes([columns, 0, 0]) + form for form in forms for columns in (0, 1, 16))
    yield from (bytes([14, 11 * n, n]) + forms[0] for n in range(20))


def models_and_results() -> Iterator[bytes]:
    for model in files("*.model"):
        content = model[16:]
        end = 4 + int.from_bytes(content[:4], "little")
        yield b"b" + zlib.decompress(content[end:], wbits=-zlib.MAX_WBITS)
        yield b"c" + content[4:end]
        yield b"f" + content
    for results in files("results-*.jsonl"):
        yield from (b"j" + part for part in [results, *results.splitlines(keepends=True)])


def pdfs_and_pictures() -> Iterator[bytes]:
    yield from files("*.pdf", "*.png", "*.jpg", "*.gif", "*.webp", "*.bmp")
    content = b"q 2 0 0 2 9 9 cm 0 0 5 5 re f 1 1 m 2 3 4 5 6 7 c S Q BT/F 9 Tf[(a)9(b)]TJ ET/X Do"
    yield b"s/Encoding<</Differences[97/f_i]>>/Widths[500]\n" + content
    yield b"s/Subtype/Type0/ToUnicode 3 0 R\n1 beginbfchar<0001><0061>endbfchar " + content
    yield b"s/Filter[/AHx/RL/A85/LZW]\n03 7a7a7a7a>"
    picture = b"s/Subtype/Image/Width 148/Height 148"
    predicted = b"/Filter/Fl/DecodeParms<</Predictor 15/Columns 19>>\n"
    yield picture + predicted + zlib.compress(bytes(range(5)) * 600)
    yield picture + b"/Filter/CCF/DecodeParms<</K -1/Columns 148>>\n" + files("code.fax")[0]
    yield picture + b"/Filter/JPXDecode\n" + files("code.jp2")[0]
    yield b"b\xa0" + files("code.bmp")[0][62:]


def seeds() -> dict[str, list[bytes]]:
    apps, messages = files("*.apk"), files("*.eml")
    opened = [app for app in map(entries, apps) if app]
    manifests = [(app["AndroidManifest.xml"], app.get("resources.arsc", b"")) for app in opened]
    mailboxes = files("*.mbox") + [SEPARATOR + message for message in messages]
    stored = files("*.msg", "*.tnef", "*.pst") + [b"%d\n%s" % (len(m), m) for m in messages]
    return {
        "apk": apps,
        "resources": [len(xml).to_bytes(2, "little") + xml + table for xml, table in manifests],
        "dex": [app["classes.dex"] for app in opened if "classes.dex" in app],
        "mail": mailboxes,
        "outlook": stored,
        "scan": [*apps, *messages, *stored, *mailboxes, *archives(mailboxes[0])],
        "pdf_and_qr": list(pdfs_and_pictures()),
        "rules": list(rules_and_lists()),
        "tables": list(tables()),
        "stored": list(models_and_results()),
    }


def main() -> None:
    for target, inputs in seeds().items():
        corpus = FUZZ / "corpus" / target
        corpus.mkdir(parents=True, exist_ok=True)
        for content in inputs:
            (corpus / hashlib.sha1(content).hexdigest()).write_bytes(content)


if __name__ == "__main__":
    main()
