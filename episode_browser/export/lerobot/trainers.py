"""What each trainer needs of an export. The limits are those of lerobot 0.7.1, openpi's pi0.5 and GR00T N1.7."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...formatting import shape_text
from ...loaders.errors import DatasetError, counted, short_list
from .layout import CAMERA_PREFIX, Layout
from .metadata import write_json
from .modality import COLUMNS, TASK, covering_parts, modality_of
from .notes import name_episodes
from .plan import Plan
from .recipe import FORMATS, TRAIN, VALIDATION, Recipe
from .scores import require_weighable


class Trainer(NamedTuple):
    title: str
    format: str
    script: str
    """This file is put into the export. It is the same for every dataset, and reads what differs from JSON."""
    widest: int | None = None
    """This is the most dimensions that the action or the state can have."""


TRAINERS = {
    "act": Trainer("LeRobot's ACT policy", FORMATS[0], "weighted_act.py"),
    "openpi": Trainer("openpi", FORMATS[1], "with_openpi.py", widest=32),
    "gr00t": Trainer("GR00T", FORMATS[1], "gr00t_modalities.py", widest=132),
}
ACTION, STATE, ENVIRONMENT_STATE = "action", "observation.state", "observation.environment_state"
FOLDER, LEROBOT_CONFIG = "training", "lerobot.json"
OPENPI_CAMERAS = ("base_0_rgb", "left_wrist_0_rgb", "right_wrist_0_rgb")
ON_THE_HAND = re.compile("wrist|hand|gripper", re.IGNORECASE)
GROOT_HORIZON = 16


def with_preset(recipe: Recipe, plan: Plan) -> Recipe:
    """Sets what the recipe's trainer needs, where the recipe leaves it open. `plan` is the recipe's own."""
    layout, trainer = plan.layout, recipe.trainer or "act"
    recipe = replace(recipe, format=recipe.format or TRAINERS[trainer].format)
    colour = [each for each in layout.cameras if not each.depth]
    sizes = Counter((each.shape[0], each.shape[1]) for each in colour if each.shape[0])
    if trainer == "gr00t" and len(sizes) > 1:
        recipe = replace(recipe, size=recipe.size or sizes.most_common(1)[0][0])
    if trainer != "act" or any(recipe.of_source(each.entry).fields is not None for each in plan.choices):
        return recipe
    depth = (camera.field for own in plan.layouts for camera in own.cameras if camera.depth)
    recipe = replace(recipe, leave_out=(*recipe.leave_out, *dict.fromkeys(depth)))
    proposed = plan.recipe.fields or {}
    if not colour and STATE in proposed and ENVIRONMENT_STATE not in proposed:
        recipe = replace(recipe, fields={**proposed, ENVIRONMENT_STATE: proposed[STATE]})
    return recipe


def require_suitable(plan: Plan) -> None:
    """Raises DatasetError if the recipe's trainer could not train on the layout, and notes what the preset did."""
    recipe, layout = plan.recipe, plan.layout
    require_weighable(recipe)
    if not recipe.trainer:
        return
    trainer = TRAINERS[recipe.trainer]
    if recipe.format != trainer.format:
        raise DatasetError("The recipe", f"{trainer.title} takes only {trainer.format}", "Leave the format out.")
    for cause, remedy in obstacles(recipe.trainer, layout):
        raise DatasetError("The recipe", f"{trainer.title} cannot train on it, since {cause}", remedy)
    state, environment = layout.feature(STATE), layout.feature(ENVIRONMENT_STATE)
    if recipe.trainer == "act" and state and environment and state.parts == environment.parts:
        plan.notes.append(f"{ENVIRONMENT_STATE} repeats the state, since ACT needs it where there is no camera.")
    if recipe.trainer == "openpi":
        given = "; ".join(f"{camera} as {slot}" for slot, camera in openpi_cameras(layout).items())
        plan.notes.append(f"openpi gets {given}. That goes by their names and their order.")
    for name, camera in plan.sources.schema.cameras.items():
        is_depth = any(form.depth_scale is not None for form in camera.usual)
        for own in plan.layouts:
            if is_depth and name in own.left_out:
                own.left_out[name] = f"It is depth, which {trainer.title} does not take."


def obstacles(trainer: str, layout: Layout) -> Iterator[tuple[str, str]]:
    """Yields each reason why the trainer cannot train on the layout, with the next step."""
    widest = TRAINERS[trainer].widest
    for name in ACTION, STATE:
        if (feature := layout.feature(name)) is None:
            yield f"there is no {name}", f"Choose the fields of {name} in the recipe."
        elif widest and feature.shape[0] > widest:
            yield f"{name} has {feature.shape[0]} dimensions", f"Choose at most {widest} in the recipe."
    if trainer == "act":
        yield from _obstacles_to_act(layout)
    elif not layout.cameras:
        yield "it needs a camera, and there is none", "Add one, or export for ACT."
    elif trainer == "openpi" and len(layout.cameras) > len(OPENPI_CAMERAS):
        names = short_list([camera.field for camera in layout.cameras])
        yield f"there are {len(layout.cameras)} cameras", f"Leave out all but {len(OPENPI_CAMERAS)} of {names}."


def _obstacles_to_act(layout: Layout) -> Iterator[tuple[str, str]]:
    """It does train on integers, on grey pictures and on cameras of different sizes."""
    for name in ACTION, STATE, ENVIRONMENT_STATE:
        if (feature := layout.feature(name)) and (len(feature.shape) > 1 or feature.shape == (1,)):
            found = "a single value" if feature.shape == (1,) else shape_text(feature.shape)
            cause = f"it takes a vector of several values as {name}, and this one is {found}"
            yield cause, f"Choose two or more dimensions for {name} in the recipe."
    if not layout.cameras and not layout.feature(ENVIRONMENT_STATE):
        cause = f"it needs a camera or {ENVIRONMENT_STATE}, and there is neither"
        yield cause, f"Give the recipe the field {ENVIRONMENT_STATE}, which may repeat the state."
    for camera in layout.cameras:
        if camera.depth:
            yield f"it takes no depth camera, such as {camera.name}", f"Leave out {camera.field}."
        elif not camera.name.startswith("observation."):
            yield f"it would not take {camera.name} for an observation", f"Call it {CAMERA_PREFIX}{camera.name}."


def openpi_cameras(layout: Layout) -> dict[str, str]:
    """Gives each camera one of openpi's three places: a view of the scene, and the left and the right wrist."""
    names = [camera.name for camera in layout.cameras]
    scene = next((name for name in names if not ON_THE_HAND.search(name)), None)
    if scene is None and len(names) == len(OPENPI_CAMERAS):
        scene = names[0]
    wrists = sorted((name for name in names if name != scene), key=lambda name: "right" in name.casefold())
    return {slot: name for slot, name in zip(OPENPI_CAMERAS, [scene, *wrists], strict=False) if name}


def require_suitable_episodes(plan: Plan) -> None:
    """Raises DatasetError if the checked episodes lack what the recipe's trainer needs."""
    if plan.problems or plan.recipe.trainer in (None, "act"):
        return
    title = TRAINERS[plan.recipe.trainer or "act"].title
    if untitled := [each.key for each in plan.episodes if not each.has_task]:
        cause = f"{title} takes the task as its prompt, and there is none for {name_episodes(plan.choices, untitled)}"
        raise DatasetError("The export", cause, "Say what the robot does, with --task or the recipe's task.")
    training = [each for each in plan.episodes if each.split == TRAIN]
    short = [each.key for each in training if each.length < GROOT_HORIZON]
    if plan.recipe.trainer == "gr00t" and short:
        rule = f"GR00T trains only on episodes of at least {counted(GROOT_HORIZON, 'step')}"
        if len(short) == len(training):
            raise DatasetError("The export", f"{rule}, and there is none", "Raise the rate, or trim less.")
        plan.notes.append(f"{rule}, and so passes over {name_episodes(plan.choices, short)}.")


def names_training_episodes(plan: Plan) -> bool:
    """Returns whether lerobot-train must be given a list. Only that of v3.0 can hold out a share."""
    return VALIDATION in plan.splits and (plan.eval_split is None or plan.recipe.is_v2)


def write_training_files(root: Path, plan: Plan) -> None:
    """Writes what the printed command needs besides the dataset."""
    trainer, folder, training = plan.recipe.trainer or "act", root / FOLDER, plan.splits.get(TRAIN, range(0))
    files: dict[str, object] = {}
    if trainer == "openpi":
        files["settings.json"] = {
            "cameras": openpi_cameras(plan.layout),
            "action_width": next(each.shape[0] for each in plan.layout.features if each.name == ACTION),
            "training_rows": sum(plan.episodes[number].length for number in training),
        }
    elif trainer == "gr00t":
        counts = {"training_episodes": len(training), "held_out_episodes": len(plan.episodes) - len(training)}
        files["settings.json"] = _groot_keys(plan) | {"horizon": GROOT_HORIZON} | counts
    elif names_training_episodes(plan):
        files[LEROBOT_CONFIG] = {"dataset": {"episodes": list(training)}}
    needs_script = trainer != "act" or any(score.signal for score in plan.scores)
    if files or needs_script:
        folder.mkdir()
    for name, value in files.items():
        write_json(folder / name, value)
    if needs_script:
        script = TRAINERS[trainer].script
        shutil.copyfile(Path(__file__).with_name(FOLDER) / f"{script}.txt", folder / script)


def _groot_keys(plan: Plan) -> dict[str, object]:
    modality = modality_of(plan) or {}
    key_of = {entry["original_key"]: key for key, entry in reversed(modality["video"].items())}
    keys: dict[str, object] = {"video": [key_of[camera.name] for camera in plan.layout.cameras]}
    for section, name in COLUMNS.items():
        if feature := plan.layout.feature(name):
            keys[section] = covering_parts(modality[section], feature)
    return keys | {"language": f"annotation.{TASK}"}
