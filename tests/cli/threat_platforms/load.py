"""Loads a STIX bundle and a MISP event with their makers' packages, and prints their values."""

import json
import sys
from pathlib import Path

import stix2
from pymisp import MISPEvent

bundle = stix2.parse(Path(sys.argv[1]).read_text(encoding="utf-8"), version="2.1")
event = MISPEvent(strict_validation=False)
event.load(Path(sys.argv[2]).read_text(encoding="utf-8"), validate=True)
patterns = [it.pattern for it in bundle.objects if isinstance(it, stix2.v21.Indicator)]
print(json.dumps({"stix": patterns, "misp": [it.value for it in event.attributes]}))
