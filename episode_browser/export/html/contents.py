"""What an HTML file holds of an episode, besides its frames. web/hosts/file/responses.js answers the player from it."""

import base64
import json
import re
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from ...analysis.checks import checks_by_name
from ...analysis.meaning import Meaning, Meanings
from ...analysis.scan import Depth
from ...loaders.model import Episode, Role
from ...loaders.readers import Array
from ...player.blocks import step_details, step_fields
from ...player.manifest import manifest
from ...player.predictions import Predicted, packed, predicted_in
from ...player.values import in_eight_bytes, number
from ...summary import dataset_name, format_name
from ..privacy import without_paths
from ..scene.episodes import Member
from ..scene.scene import Scene

Json = dict[str, Any]
# The true reason would name the policy's folder, and perhaps signals that were not chosen.
REFUSED = "They could not be used when this file was made. The app says why."


class Excerpt:
    def __init__(self, scene: Scene, member: Member) -> None:
        self.member, self.steps = member, scene.steps(member)
        self.shots = [shot for shot in scene.shots if shot.member is member]
        first, whole = scene.members[0], member.episode
        wanted = (member.counterpart(first, each) for each in first.labels if each.signal in scene.signals)
        names = {each.signal for each in wanted if each}
        cameras = {shot.name: shot.camera for shot in self.shots}
        # A panel may repeat a hidden camera's pictures, and extras can be anything.
        hides_camera = len(cameras) < len(whole.cameras)
        panels = [each for each in whole.panels if not (scene.is_comparison or (hides_camera and each.repeats_cameras))]
        self.episode: Episode = replace(
            whole,
            signals={name: signal for name, signal in whole.shown_signals.items() if name in names},
            streams={name: stream for name, stream in whole.streams.items() if name in names},
            cameras=cameras,
            channels={},
            extras={},
            panels=panels,
            metadata={name: value for name, value in whole.metadata.items() if not name.startswith("final/")},
            scan=None,
        )
        self.episode.clock = whole.clock
        self._hidden = (
            (whole.shown_signals.keys() | whole.cameras.keys() | whole.extras.keys()) - names - cameras.keys()
        )
        self._predicted = self._chosen_predictions(scene.policies)

    def _chosen_predictions(self, names: list[str]) -> list[Predicted]:
        """Predictions tell of the action, so they are left out with it."""
        if self.member.error or not any(signal.role is Role.ACTION for signal in self.episode.signals.values()):
            return []
        evaluators = [each for each in self.member.reviewed.policies.evaluators.current() if each.name in names]
        found = predicted_in(self.member.episode, evaluators)
        return [each for each in found if not each.errors or each.errors.chunks.signal in self.episode.signals]

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._cleaned(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self._cleaned, value))
        is_text = isinstance(value, str) and not value.startswith("data:image/")
        return without_paths(value, self.member.dataset) if is_text else value

    def details(self, steps: range) -> Json:
        fields = step_fields(self.episode)
        return dict(json.loads(step_details(fields, steps if fields else [])))

    def contents(self, details: Json) -> Json:
        episode, cut = self.episode, slice(self.steps.start, self.steps.stop)
        streams = [self._stream(name) for name in episode.signals]
        described = self._manifest()
        for spec, stream in zip(described["signals"], streams, strict=True):
            signal = episode.signals[spec["name"]]
            spec |= {"shown": True, "samples": None if stream is None else len(stream)}
            if signal.role is Role.REWARD:
                spec["sumBefore"] = number(signal.values[: cut.start].sum(dtype=np.float64))
        texts: Json = self._cleaned({"manifest": described, "status": self._status(), "details": details})
        return texts | {
            "signals": [_encoded(signal.rows[cut]) for signal in episode.signals.values()],
            "streams": [None if stream is None else _encoded(stream) for stream in streams],
            "times": None if episode.times is None else _encoded(episode.times[cut]),
            "predictions": base64.b64encode(packed(self._predicted, self.steps, lambda _: REFUSED)).decode(),
        }

    def _stream(self, name: str) -> Array | None:
        """A row for each message in the range: its time, then its values."""
        if (stream := self.episode.streams.get(name)) is None or (times := self.episode.times) is None:
            return None
        is_within = (stream.times >= times[self.steps[0]]) & (stream.times <= times[self.steps[-1]])
        rows = np.column_stack([stream.times, stream.held.reshape(len(stream.times), -1)])
        return np.asarray(rows[is_within], np.float64)

    def _within(self, first: int | None, last: int | None = None) -> bool:
        return first is None or (first <= self.steps[-1] and (first if last is None else last) >= self.steps[0])

    def _meanings(self) -> Meanings:
        """Keeps those of the signals that the file holds, without the reasons that name any other."""

        def discreet(meaning: Meaning) -> Meaning:
            reason, closed_reason = (
                "" if any(name in text for name in self._hidden) else text
                for text in (meaning.reason, meaning.closed_reason)
            )
            return replace(meaning, reason=reason, closed_reason=closed_reason)

        fields = {
            name: replace(known, meanings=tuple(map(discreet, known.meanings)))
            for name, known in self.member.meanings.fields.items()
            if name in self.episode.signals
        }
        return replace(self.member.meanings, fields=fields, warnings=())

    def _manifest(self) -> Json:
        dataset, first = self.member.dataset, self.steps[0]
        whole: Json = dict(manifest(dataset, self.episode, self._meanings(), self.member.error))
        for camera in whole["cameras"]:
            camera["variants"] = []
            camera.pop("video", None)
            if arrows := camera.get("arrows"):
                arrows["ends"] = [ends if at in self.steps else [None] * 4 for at, ends in enumerate(arrows["ends"])]
        before = [run for run in whole["tasks"] if run["step"] <= first][-1:]
        # Pictures among the metadata may be another camera's, and the dataset's own may tell of other episodes.
        rows = [row for row in whole["metadata"]["episode"] if not re.search(r'"picture": \d', json.dumps(row[1]))]
        about = {"name": dataset_name(dataset), "format": format_name(dataset), "commit": dataset.revision}
        about["location"] = dataset.location if dataset.location.startswith("hf://") else None
        is_whole = len(self.steps) == len(self.episode)
        return whole | {
            "address": {"subset": dataset.subset or ""},
            "urls": {},
            "name": dataset_name(dataset),
            "fileStem": "",
            "isReadOnly": True,
            "held": [first, self.steps[-1]],
            "policies": [each.name for each in self._predicted],
            "policyRanks": [whole["policies"].index(each.name) for each in self._predicted],
            "neighbours": [self.episode.id],
            "notes": [note for note in dataset.notes if not any(name in note for name in dataset.neighbours)],
            # The names of files would tell of cameras and signals that were not chosen.
            "parts": [],
            "unused": {"episode": [], "dataset": []},
            "tasks": before + [run for run in whole["tasks"] if first < run["step"] <= self.steps[-1]],
            "marks": [mark for mark in whole["marks"] if self._within(mark["step"])],
            "segments": [each for each in whole["segments"] if self._within(each["first"], each["last"])],
            "descriptions": {name: text for name, text in whole["descriptions"].items() if name not in self._hidden},
            "declared": whole["declared"] | ({} if is_whole else {"episode": {}}),
            "metadata": {
                "episode": rows,
                "dataset": [[name, [text]] for name, text in about.items() if text],
                "pictures": [],
            },
            "schema": [row for row in whole["schema"] if row["name"] not in self._hidden],
            "warnings": whole["warnings"] | {"dataset": []},
        }

    def _status(self) -> Json:
        member, review, checks = self.member, self.member.review, checks_by_name()
        position = member.dataset.position_of(self.episode.id)
        snapshot = member.snapshot()
        findings = [
            {name: getattr(each, name) for name in ("check", "severity", "step", "field", "message")}
            | {"title": checks[each.check].title, "why": checks[each.check].reason, "lastStep": each.last_step}
            | {"remedy": checks[each.check].remedy_for(each), "fixes": [], "isCommon": False}
            | {"handled": snapshot.assessment.handled.get(each)}
            for each in snapshot.assessment.findings
            if each.episode == self.episode.id
            and self._within(each.step, each.last_step)
            and each.field not in self._hidden
        ]
        notes = [asdict(note) for note in review.notes if self._within(note.step)]
        segments = [asdict(each) for each in review.segments if self._within(each.first, each.last)]
        return {
            "findings": findings,
            "broken": 0,
            "review": {
                "verdict": review.verdict,
                "trim": review.trim,
                "cuts": [cut for cut in review.cuts if self._within(*cut)],
                "outcome": review.outcome,
                "tags": review.tags,
                "task": review.task,
                "notes": notes,
                "segments": segments,
            },
            "progress": {"scanned": snapshot.statistics.scanned, "count": len(member.dataset), "isRunning": False},
            "isChecked": bool(snapshot.depths[position]),
            "hasFrames": bool(snapshot.depths[position] == Depth.FRAMES),
            "suggestions": {"trim": None, "segments": []},
            **{key: [] for key in ("grasps", "dismissed", "unsettled", "labels")},
        }


def _encoded(rows: Array) -> str:
    return base64.b64encode(in_eight_bytes(rows)).decode()
