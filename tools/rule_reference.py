"""Prints docs/rules.md from the rules built into the program. Usage: rule_reference.py AIRLOCK"""
import json
import subprocess
import sys
import textwrap
from itertools import groupby
from operator import itemgetter
from typing import Any, Iterator

Rule = dict[str, Any]

INTRODUCTION = """\
# Rules

<!-- Written by `make rule-reference`. Edit rules/gate/, not this page. -->

Every rule, with its action under the `default` policy. `airlock rules` lists the same, as the
policy in force sets them, and `airlock rules ID` explains one rule or family. With `--json` it
prints `rules`, a list of objects with `id`, `family`, `stage`, `action`, `summary` and `hint`.

```sh
airlock rules process.spawn
airlock rules --policy strict
```

A policy's `rules` sets a rule or a whole family to `allow`, `flag` or `reject` (`block` for the
scanner). In the examples, `<U+202E>` stands for that character and `<50 times x>` for repeated
text, in which `{n}` counts. A covered name that starts with a dot is an attribute of any object, or
a file, and `*` matches any ending.
"""


def prose(text: str) -> str:
    for mark in "*_<|":
        text = text.replace(mark, "\\" + mark)
    return text


def paragraph(text: str) -> str:
    return textwrap.fill(text, 100, break_long_words=False, break_on_hyphens=False) + "\n"


def gate_rule(rule: Rule) -> Iterator[str]:
    action = "Always rejects" if rule["fixed"] else f"{rule['action'].capitalize()}s"
    yield f"### {rule['id']}\n"
    yield paragraph(f"**{action}.** {prose(rule['summary'])}")
    yield paragraph(f"Hint: {prose(rule['hint'])}")
    if rule["example_policy"]:
        yield f"With `{rule['example_policy']}` in the policy:\n"
    yield f"```text\n# Trips it\n{rule['trips']}\n\n# Passes\n{rule['passes']}\n```\n"
    if rule["names"]:
        yield paragraph("Covers " + ", ".join(f"`{name}`" for name in sorted(rule["names"])) + ".")


def table(title: str, rules: list[Rule]) -> Iterator[str]:
    yield f"## {title}\n\n| Rule | Action | Finds | Hint |\n|---|---|---|---|"
    for rule in rules:
        cells = f"`{rule['id']}`", rule["action"], prose(rule["summary"]), prose(rule["hint"])
        yield f"| {' | '.join(cells)} |"
    yield ""


def page(rules: list[Rule]) -> Iterator[str]:
    def of_stage(stage: str) -> list[Rule]:
        return [rule for rule in rules if rule["stage"] == stage]

    yield INTRODUCTION
    for family, members in groupby(of_stage("gate"), itemgetter("family")):
        yield f"## The gate: {family}\n"
        for rule in members:
            yield from gate_rule(rule)
    yield from table("Formulas", of_stage("calc"))
    yield from table("The scanner", of_stage("scan"))


if __name__ == "__main__":
    listing = json.loads(subprocess.check_output([sys.argv[1], "rules", "--json"]))
    sys.stdout.buffer.write("\n".join(page(listing["rules"])).rstrip().encode() + b"\n")
