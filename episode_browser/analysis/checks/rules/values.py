"""Numbers that cannot be what a robot did."""

import numpy as np

from ....loaders.model import MOTION_ROLES, Episode, Role, Signal
from ...meaning import RATE_KINDS, dimension_name, is_continuous, motion_signals, seconds_to_steps
from ..check import EpisodeCheck
from ..episode_data import EpisodeData
from ..finding import Finding, Severity, format_distinctly


class NonFinite(EpisodeCheck):
    name = "non-finite"
    title = "NaN or infinity"
    severity = "error"
    reason = "One such value turns the loss, and then the weights, into NaN."
    remedy = "Drop the episode, or correct those values."

    def measure(self, data: EpisodeData) -> list[Finding]:
        findings = []
        for name, signal in data.episode.signals.items():
            if found := signal.non_finite():
                message = found.sentence(dimension_name(name, signal, found.column))
                # Other columns are often annotations that only some steps have.
                severity: Severity | None = "note" if signal.role is Role.OTHER else None
                findings.append(self.finding(message, name, found.step, severity, column=found.column))
        return findings


class NoMotion(EpisodeCheck):
    """One still gripper or base means nothing, so all actions are taken together, and all states."""

    name = "no-motion"
    title = "All-zero or constant motion"
    severity = "error"
    reason = "Nothing was recorded. The policy learns to stand still, and normalisation is pulled towards these values."
    remedy = "Drop the episode."
    needs = "actions or states, over several steps"
    explains = ("dead-joint", "calibration", "unit", "grasps")
    is_mended_by_omitting_field = False  # A finding is about all actions or all states, not only its own field.
    placeholder_roles = (Role.STATE,)  # Converters fill in zeros where the robot had no such sensor.
    ONE_CHOICE_S = 3  # One discrete action throughout counts only in an episode that lasts this long.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        if not data.actions_and_states:
            return None
        actions, states = (_continuous(data.episode, role) for role in MOTION_ROLES)
        dead = (actions if _are_constant(actions) else {}) | (states if _are_constant(states) else {})
        if dead:
            is_zero = not any(signal.values.any() for signal in dead.values())
            if is_zero or not states or _are_constant(states):
                return [self._about(list(dead), "zero" if is_zero else "the same", None)]
            # The robot moves under one command throughout, as it should if that is a velocity.
            is_rate = all(data.meanings.is_kind(name, signal, *RATE_KINDS).any() for name, signal in dead.items())
            return [self._about(list(dead), "the same", "note" if is_rate else "warning")]
        choices = motion_signals(data.episode, Role.ACTION)
        if _are_constant(choices) and len(data.episode) >= seconds_to_steps(data.episode, self.ONE_CHOICE_S):
            return [self._about(list(choices), "the same", "warning")]
        return []

    def covers(self, own: Finding, other: Finding) -> bool:
        return own.severity == "error"

    def _about(self, names: list[str], state: str, severity: Severity | None) -> Finding:
        subject = " and ".join(names) if len(names) < 3 else f"{names[0]} and {len(names) - 1} more"
        verb = "is" if len(names) == 1 else "are"
        return self.finding(f"{subject} {verb} {state} at every step.", names[0], 0, severity)


class OutOfBounds(EpisodeCheck):
    name = "bounds"
    title = "Action out of bounds"
    reason = "The environment clips or refuses such an action, so the policy learns one that was never carried out."
    remedy = "Clip the actions to their bounds, or drop the episode."
    common_remedy = "Clip the actions to their bounds, or declare the true bounds."
    needs = "actions with declared bounds or choices"
    BOUNDS_TOLERANCE = 0.001  # An action may exceed a bound by this share of the allowed range.

    def measure(self, data: EpisodeData) -> list[Finding] | None:
        actions = motion_signals(data.episode, Role.ACTION)
        bounded = {name: signal for name, signal in actions.items() if signal.bounds or signal.categories}
        findings = []
        for name, signal in bounded.items():
            last_choice = len(signal.categories or ()) - 1
            low, high = signal.bounds or (np.zeros(signal.width), np.full(signal.width, last_choice))
            slack = self.BOUNDS_TOLERANCE * np.nan_to_num(high - low, posinf=0)
            excess = np.nan_to_num(np.maximum(low - slack - signal.rows, signal.rows - high - slack), posinf=0)
            if steps := int((excess > 0).any(axis=1).sum()):
                step, column = divmod(int(excess.argmax()), signal.width)
                value, least, most = format_distinctly(
                    *map(float, (signal.rows[step, column], low[column], high[column]))
                )
                message = (
                    f"{dimension_name(name, signal, column)} is {value} at step {step}, outside {least} to {most}."
                )
                if steps > 1:
                    message += f" {steps:,} steps are out of bounds."
                findings.append(self.finding(message, name, step, column=column))
        return findings if bounded else None


def _continuous(episode: Episode, role: Role) -> dict[str, Signal]:
    return {name: signal for name, signal in motion_signals(episode, role).items() if is_continuous(signal)}


def _are_constant(signals: dict[str, Signal]) -> bool:
    return bool(signals) and all((signal.values == signal.values[0]).all() for signal in signals.values())
