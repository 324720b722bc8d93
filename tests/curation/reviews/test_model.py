"""Several writers change, undo and import while the dataset is edited. A plain list of changes says what must hold."""

import json
import random
from dataclasses import dataclass, field

import numpy as np
import pytest

from episode_browser.curation.reviews import ChangeRequest, Edit, Note, as_csv, as_json, keep_list
from episode_browser.curation.reviews.importing import plan_import
from episode_browser.curation.reviews.on_demand import read_all
from episode_browser.curation.reviews.review import note_edit
from episode_browser.curation.stored import open_review_store

from ...support.recordings import Recordings, arm

pytestmark = pytest.mark.usefixtures("data")
TURNS, STEPS = 70, 24


def recording(take):
    """Every third is dead, and differs from the other dead ones only in its pictures."""
    given = arm(take, STEPS)
    if take % 3 == 0:
        given |= {"action": np.zeros((STEPS, 5)), "state": np.zeros((STEPS, 5))}
    blocks = np.random.default_rng(take).integers(0, 255, (1, 4, 4, 3), np.uint8)
    return given | {"frames": blocks.repeat(STEPS, 0).repeat(8, 1).repeat(8, 2)}


@dataclass
class Model:
    takes: list
    changes: list = field(default_factory=list)
    """Each is a dict of (take, field) to a value."""

    def fields(self):
        merged = {key: value for change in self.changes for key, value in change.items()}
        return {key: value for key, value in merged.items() if value is not None}

    def add(self, change):
        now = self.fields()
        self.changes.append({key: value for key, value in change.items() if now.get(key) != value})
        return self.changes[-1]


class World:
    def __init__(self, seed):
        self.random, self.model = random.Random(seed), Model(list(range(7)))
        self.made, self.undoable, self.files = 7, [], []
        self.reopen()

    def reopen(self):
        self.made += 1
        dataset = Recordings(list(map(recording, self.model.takes)))
        dataset.revision, dataset.episode_ids = f"edit-{self.made}", list(range(len(dataset)))
        dataset.episode_version = lambda position: dataset.revision
        self.writers = [open_review_store(dataset) for _ in range(3)]

    def visible(self):
        return {key: value for key, value in self.model.fields().items() if key[0] in self.model.takes}

    def commit(self, request, outcome, change):
        assert outcome.changed == len({take for take, _ in self.model.add(change)})
        self.undoable += [(request.id, self.model.changes[-1])] * bool(outcome.changed)

    def change(self, store):
        episodes = self.random.sample(range(len(self.model.takes)), self.random.randint(1, 3))
        part = self.random.choice(["verdict", "trim", "task", "note"])
        text = f"note {self.random.random()}"
        options = {"verdict": ["keep", "drop", None], "trim": [(1, 9), (4, 20), None], "task": ["a", "b", None]}
        value = self.random.choice(options.get(part, [True]))
        edit = note_edit(Note(text, text, 3)) if part == "note" else Edit(part, value)
        read_all(store.catalogue, episodes, 3)  # as the server does; the other episodes stay unread
        outcome = store.change(request := ChangeRequest("someone"), episodes, lambda _: [edit])
        self.commit(
            request, outcome, {(self.model.takes[at], text if part == "note" else part): value for at in episodes}
        )

    def undo(self, store):
        if self.undoable:
            request, change = self.undoable.pop(self.random.randrange(len(self.undoable)))
            before = self.model.fields()
            change.clear()
            after = self.model.fields()
            differing = {key[0] for key in before | after if before.get(key) != after.get(key)}
            assert store.undo(ChangeRequest("someone"), request).changed == len(differing)

    def export(self, store):
        write = self.random.choice([as_json, as_csv])
        self.files.append((write(store, keep_list(store)).encode(), self.visible()))

    def take_in(self, store):
        content, fields = self.random.choice(self.files or [(None, {})])
        if fields := {key: value for key, value in fields.items() if key[0] in self.model.takes}:
            plan = plan_import("file", content, store.catalogue, 100)
            self.commit(request := ChangeRequest("someone"), store.change(request, plan.given, plan.edits_for), fields)

    def edit_dataset(self, _):
        takes = self.model.takes
        if len(takes) > 4 and self.random.random() < 0.6:
            takes.pop(self.random.randrange(len(takes)))
        if self.random.random() < 0.6:
            takes.insert(self.random.choice([0, len(takes)]), self.made)
        self.reopen()

    def seen_by(self, store):
        fields = {}
        for episode, review in store.current().by_episode.items():
            own = {"verdict": review.verdict, "trim": review.trim, "task": review.task}
            own |= {note.text: True for note in review.notes}
            assert len(review.notes) == len(own) - 3
            fields |= {(self.model.takes[episode], name): value for name, value in own.items() if value is not None}
        return fields


@pytest.mark.parametrize("seed", range(6))
def test_interleaved_writers_agree_with_the_model(seed):
    world = World(seed)
    acts = [world.change, world.undo, world.export, world.take_in, world.edit_dataset]
    for _ in range(TURNS):
        world.random.choices(acts, [6, 2, 1, 1.5, 1])[0](world.random.choice(world.writers))
        assert world.seen_by(world.random.choice(world.writers)) == world.visible()
    store = world.writers[0]
    dropped = [at for at, take in enumerate(world.model.takes) if world.visible().get((take, "verdict")) == "drop"]
    assert json.loads(as_json(store, keep_list(store)))["drop"] == dropped
    assert world.visible()
