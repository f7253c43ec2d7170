#!/usr/bin/env python3
"""Writes a run's findings as a sheet for a blind audit: each case and the store's answer, and nothing that rd2 thinks of it.

Notes are shuffled in among the bugs, so that the auditor cannot take an answer to be wrong.
"""

import argparse
import json
import random
from pathlib import Path

CASE_FILES = ["data.*", "steps/*", "query.*", "update.*", "body.*"]
MOST_CHARACTERS = 2500


def shortened(text: str) -> str:
    half, left_out = MOST_CHARACTERS // 2, len(text) - MOST_CHARACTERS
    return text if left_out <= 0 else f"{text[:half]}\n[{left_out} characters left out]\n{text[-half:]}"


def item(folder: Path) -> str:
    finding = json.loads((folder / "finding.json").read_text(encoding="utf-8"))
    witness = finding["witnesses"][0]
    files = [file for pattern in CASE_FILES for file in sorted(folder.glob(pattern))]
    parts = {str(file.relative_to(folder)): file.read_text(encoding="utf-8") for file in files}
    parts["steps"] = json.dumps(finding["steps"])
    if witness["sent"]:
        parts["as sent"] = witness["sent"]
    parts[f"answer of {witness['store']['name']}"] = json.dumps(witness["outcome"], ensure_ascii=False)
    return "".join(f"--- {name}\n{shortened(text).strip()}\n" for name, text in parts.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path, help="an output folder")
    parser.add_argument("sheet", type=Path, help="for the auditor")
    parser.add_argument("key", type=Path, help="each item's number, verdict and id")
    arguments = parser.parse_args()
    findings = json.loads((arguments.run / "summary.json").read_text(encoding="utf-8"))["findings"]
    random.Random(1).shuffle(findings)
    numbered = list(enumerate(findings, 1))
    items = [f"=== {number}\n{item(arguments.run / 'findings' / it['id'])}" for number, it in numbered]
    arguments.sheet.write_text("\n".join(items), encoding="utf-8")
    key = "".join(f"{number}\t{it['verdict']}\t{it['id']}\n" for number, it in numbered)
    arguments.key.write_text(key, encoding="utf-8")


if __name__ == "__main__":
    main()
