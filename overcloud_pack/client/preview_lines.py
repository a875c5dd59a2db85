"""A preview as lines that people can read, for the command line and the panel."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Any

from overcloud_pack.client.diff_rows import as_json

Entry = Mapping[str, Any]
Line = tuple[str, str]


# Past this, those that destroy nothing say more as a count.
MOST_RESOURCES_SHOWN = 60


_LONGEST_VALUE = 200


_SIGNS = {
    "added": ("+", "green"),
    "updated": ("~", "yellow"),
    "interrupted": ("~", "yellow"),
    "erased": ("!", "bold red"),
    "replaced": ("-/+", "red"),
    "deleted": ("-", "red"),
    "kept": ("-", "yellow"),
}


def count_changes(previews: list[Entry]) -> str:
    verbs = [
        _choose_verb(change.get("effect", kind), change.get("certain", True))
        for preview in previews
        for kind, listed in preview["resource_changes"].items()
        for change in listed or ()
    ]
    always = ("to add", "to change", "to replace", "to delete")
    counts = [f"{verbs.count(verb)} {verb}" for verb in dict.fromkeys([*always, *verbs])]
    losses = sum(len(preview["destroys"]) for preview in previews)
    due = sum(len(list_due_steps(preview)) for preview in previews)
    steps = f"{due} {'step' if due == 1 else 'steps'}"
    return f"{', '.join(counts)}; {losses} {'loss' if losses == 1 else 'losses'}; {steps} to run."


def _choose_verb(effect: str, certain: bool) -> str:
    verb = {
        "added": "add",
        "erased": "erase",
        "replaced": "replace",
        "deleted": "delete",
        "kept": "leave",
    }.get(effect)
    return "to change" if verb is None else f"to {verb}" if certain else f"that may be {effect}"


def list_resource_lines(preview: Entry) -> list[Line]:
    changes, kinds = preview["resource_changes"], ("added", "updated", "replaced", "deleted")
    return [line for kind in kinds for line in _list_lines_of_kind(kind, changes.get(kind) or [])]


def _list_lines_of_kind(kind: str, listed: list[Entry]) -> Iterator[Line]:
    harmless = [entry for entry in listed if entry.get("effect", kind) in ("added", "updated", "interrupted")]
    left_out = {entry["path"] for entry in harmless[MOST_RESOURCES_SHOWN:]}
    for change in (entry for entry in listed if entry["path"] not in left_out):
        # A preview that an earlier release stored has no effects.
        effect, certain = change.get("effect", kind), change.get("certain", True)
        sign, style = _SIGNS[effect]
        is_doubtful = not certain and effect not in ("updated", "interrupted")
        what = " ".join(
            filter(None, [change["type"].rpartition("/")[2], change.get("name") and as_json(change["name"])])
        )
        notes = [
            f"may be {effect}" if is_doubtful else "",
            "leaves the stack, and is kept" if effect == "kept" else "",
            ""
            if any(entry["effect"] == effect for entry in change.get("properties", ()))
            else change.get("cause", ""),
        ]
        note = "; ".join(filter(None, notes))
        yield f"{'?' if is_doubtful else sign} {change['path']} ({what}){f': {note}' if note else ''}", style
        for entry in change.get("properties", ()):
            yield from ((f"    {text}", "") for text in _list_property_lines(entry))
    if left_out:
        yield f"{_SIGNS[kind][0]} and {len(left_out)} more, none of which is a loss", _SIGNS[kind][1]


def _list_property_lines(entry: Entry) -> Iterator[str]:
    old, new, may = entry["old"], entry["new"], not entry["certain"]
    effects = {
        "replaced": f"{'may force' if may else 'forces'} replacement",
        "erased": f"{'may erase' if may else 'erases'} {entry['note']}",
    }
    causes = f"from parameter {', '.join(entry['parameters'])}" if entry["parameters"] else ""
    notes = "; ".join(filter(None, [effects.get(entry["effect"], entry["note"]), causes]))
    notes = f"   ({notes})" if notes else ""
    if isinstance(old, str) and isinstance(new, str) and "\n" in old + new and old != new:
        yield f"{entry['name']}:{notes}"
        lines = list(difflib.unified_diff(old.splitlines(), new.splitlines(), n=1, lineterm=""))[2:]
        yield from (f"  {'...' if line.startswith('@@') else line}" for line in lines[1:])
        return
    after = _shorten_value(new) if entry["known"] else "known after deployment"
    yield (
        f"{entry['name']}: {after if entry['effect'] == 'added' else f'{_shorten_value(old)} -> {after}'}"
        f"{notes}"
    )


def _shorten_value(value: Any) -> str:
    text = as_json(value)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def list_due_steps(preview: Entry) -> list[Entry]:
    return [step for step in preview.get("steps") or () if step["servers"] or step.get("maybe")]


def describe_step(step: Mapping[str, Any]) -> str:
    servers = [*step["servers"], *(f"perhaps {item}" for item in step.get("maybe") or ())]
    return f"{step['step']}{' (before they leave)' * (step['when'] == 'leaving')}: {', '.join(servers)}"
