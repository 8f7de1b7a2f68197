"""The answers as the JSON of `whatmatters report --json`."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ...explore.change import Change
from ...explore.enough import ShortList
from ...explore.interactions import Interactions
from ...explore.opposites import Opposite
from ...explore.pivot import Pivot
from ...explore.questions import Answer, Topic, Unanswered
from ...explore.segments import Segment, Segments
from ...verdicts.tiers import Verdict
from .section import Voice
from .sections import section_of
from .segments import way_sentence

Json = dict[str, Any]
KEYS: dict[Topic, str] = {
    "segments": "segments",
    "interactions": "interactions",
    "short_list": "enough",
    "change": "change",
}


def answer_entries(answers: Mapping[Topic, Answer], voice: Voice, entry: Callable[[Verdict], Json]) -> Json:
    """A key for each question that was asked, and its sentence under "answers". `entry` writes a ranking's entry."""
    found: Json = {}
    for topic, answer in answers.items():
        match answer:
            case Segments():
                found["segments"] = [_segment(segment, voice, entry) for segment in answer.segments]
                found["segment_differences"] = _differences(answer)
            case Interactions():
                found["interactions"] = _interactions(answer)
            case ShortList():
                found["enough"] = _enough(answer)
            case Change():
                found["change"] = _change(answer)
            case Unanswered():
                found[KEYS[topic]] = None
    sentences = {KEYS[topic]: section_of(topic, answer, voice).sentence for topic, answer in answers.items()}
    return {**found, "answers": sentences} if answers else {}


def opposite_entry(found: Opposite) -> Json:
    lines = [{**line, "way": way} for line, way in zip(_lines(found.pivot), found.ways, strict=True)]
    return {"column": found.pivot.column, "by": found.pivot.by, "segments": lines}


def _bands(seen: Pivot, line: int, **more: np.ndarray) -> list[Json]:
    figures = {"observed": seen.mean[line], "low": seen.low[line], "high": seen.high[line], **more}
    return [
        {"label": label, "rows": int(seen.rows[line, at]), **{key: float(each[at]) for key, each in figures.items()}}
        for at, label in enumerate(seen.labels)
        if seen.rows[line, at]
    ]


def _lines(seen: Pivot) -> list[Json]:
    return [{"name": name, "bands": _bands(seen, line)} for line, name in enumerate(seen.by_labels)]


def _segment(segment: Segment, voice: Voice, entry: Callable[[Verdict], Json]) -> Json:
    def effect(verdict: Verdict) -> Json | None:
        if verdict.tier == "none" or (push := segment.pushes.get(verdict.name)) is None:
            return None
        bands = _bands(push.pivot, push.line, adjusted=push.adjusted)
        return {"column": push.pivot.column, "sentence": way_sentence(push, voice), "way": push.way, "bands": bands}

    judged = segment.verdicts
    return {
        "name": segment.name,
        "rows": segment.rows,
        "skill": judged and {"value": judged.skill, "low": judged.skill_low, "high": judged.skill_high},
        "ranking": [{**entry(verdict), "effect": effect(verdict)} for verdict in judged.ranking] if judged else [],
        "note": segment.why_not and f"Not ranked: {segment.why_not}.",
    }


def _differences(found: Segments) -> list[Json]:
    return [
        {
            "name": each.driver,
            "kind": "opposite" if each.opposite else "effect" if each.in_effect else "share",
            "segments": list(each.opposite.pivot.by_labels) if each.opposite else [each.most, each.least],
        }
        for each in found.differences
    ]


def _interactions(found: Interactions) -> list[Json]:
    return [
        {"names": list(pair.names), "strength": value, "low": low, "high": high, "observed": _lines(pair.pivot)}
        for pair in found.pairs
        for value, low, high in [pair.strength]
    ]


def _enough(found: ShortList) -> Json:
    skill, low, high = found.enough.skill if found.enough else (0.0, 0.0, 0.0)
    return {
        "names": found.names,
        "columns": [name for driver in found.order[: len(found.names)] for name in driver.columns],
        "skill": skill,
        "low": low,
        "high": high,
        "held": found.held,
        "lengths": [{"kept": length.kept, **length.skill._asdict()} for length in found.lengths],
    }


def _change(found: Change) -> Json:
    return {
        "before": found.before,
        "after": found.after,
        "low": found.total.low,
        "high": found.total.high,
        "clear": found.clear,
        "periods": [{"name": name, "rows": rows} for name, rows in zip(found.labels, found.rows, strict=True)],
        "drivers": [
            {
                "name": d.name,
                "mix": d.mix.value,
                "low": d.mix.low,
                "high": d.mix.high,
                "clear": d.clear,
                "effect": d.effect,
            }
            for d in found.drivers
        ],
        "rest": found.rest._asdict(),
        "new_columns": list(found.columns.new),
        "gone_columns": list(found.columns.gone),
        "not_compared": list(found.columns.apart),
    }
