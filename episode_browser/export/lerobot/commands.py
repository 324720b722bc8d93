"""The commands that train on an export, and upload it."""

import json
import re
import shlex
from pathlib import Path

from ...loaders.model import Command
from .plan import Plan
from .recipe import VALIDATION
from .scores import REPO_ID
from .trainers import FOLDER, LEROBOT_CONFIG, TRAINERS, names_training_episodes, obstacles

TITLE = "Train on it"
STEPS_BETWEEN_EVALUATIONS = 5000
PLAIN_IN_YAML = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null|none)$)[a-z/][\w./-]*", re.IGNORECASE)


def commands_for(folder: Path, plan: Plan) -> list[Command]:
    """A command that would not run has no text, and its caution says why."""
    name = re.sub(r"[^A-Za-z0-9_]+", "-", folder.name).strip("-_")[:90] or "dataset"
    trainer = plan.recipe.trainer or "act"
    training = {"act": _with_act, "openpi": _with_openpi, "gr00t": _with_groot}[trainer]
    upload = ["hf", "upload", f"YOUR_NAME/{name}", str(folder), "--repo-type", "dataset", "--private"]
    tag = ["hf", "repos", "tag", "create", f"YOUR_NAME/{name}", plan.recipe.version, "--repo-type", "dataset"]
    return [
        training(folder, name, str(folder / FOLDER / TRAINERS[trainer].script), plan),
        Command(
            "Upload it",
            f"{shlex.join(upload)} && {shlex.join(tag)}",
            "Put your Hub name in place of YOUR_NAME. LeRobot needs the tag.",
        ),
    ]


def _with_act(folder: Path, name: str, script: str, plan: Plan) -> Command:
    for cause, remedy in obstacles("act", plan.layout):
        return Command("No training command", "", f"{TRAINERS['act'].title} cannot train on it: {cause}. {remedy}")
    score = next((each for each in plan.scores if each.signal), None)
    words = ["python", script] if score else ["lerobot-train"]
    words += [f"--dataset.repo_id={REPO_ID if plan.scores else f'local/{name}'}", f"--dataset.root={_as_text(folder)}"]
    words += ["--policy.type=act", "--policy.push_to_hub=false"]
    cautions = ["ACT is one of several policies."]
    if score:
        words += [f"--sample_weighting.score_name={_as_text(score.name)}"]
        words += [f"--sample_weighting.signal_name={_as_text(score.signal)}"]
        words += [f"--sample_weighting.kappa={score.kappa}"] if score.kappa else []
        cautions = [f"This is lerobot-train with an ACT that can be weighted, by scores/{score.name}."]
    if names_training_episodes(plan):
        words.append(f"--config_path={folder / FOLDER / LEROBOT_CONFIG}")
        cautions.append("It leaves the held-out episodes out, but cannot report their loss.")
    elif VALIDATION in plan.splits:
        words += [
            f"--dataset.eval_split={plan.eval_split:.9f}".rstrip("0"),
            f"--eval_steps={STEPS_BETWEEN_EVALUATIONS}",
        ]
    if plan.recipe.is_v2:
        cautions.append("v2.1 needs a LeRobot that reads it, such as 0.3.3.")
    return Command(TITLE, shlex.join(words), " ".join(cautions))


def _as_text(value: object) -> str:
    """LeRobot reads an option's value as YAML, in which `no` is false and ` #` begins a comment."""
    text = str(value)
    return text if PLAIN_IN_YAML.fullmatch(text) else json.dumps(text, ensure_ascii=False)


def _with_openpi(_folder: Path, name: str, script: str, _plan: Plan) -> Command:
    statistics = _in_checkout(script, "scripts/compute_norm_stats.py", "--config-name=export")
    training = _in_checkout(script, "scripts/train.py", "export", f"--exp-name={name}")
    return Command(TITLE, f"{statistics} && {training}", "Run it in a checkout of openpi. It fine-tunes pi0.5.")


def _with_groot(folder: Path, name: str, script: str, _plan: Plan) -> Command:
    text = _in_checkout(
        "gr00t/experiment/launch_finetune.py",
        "--base-model-path=nvidia/GR00T-N1.7-3B",
        f"--dataset-path={folder}",
        "--embodiment-tag=NEW_EMBODIMENT",
        f"--modality-config-path={script}",
        f"--output-dir=outputs/{name}",
    )
    return Command(TITLE, text, "Run it in a checkout of Isaac-GR00T. In one of N1.6, name nvidia/GR00T-N1.6-3B.")


def _in_checkout(*words: str) -> str:
    """Without -B, Python would leave compiled files in the export, and they hold its local path."""
    return shlex.join(["uv", "run", "python", "-B", *words])
