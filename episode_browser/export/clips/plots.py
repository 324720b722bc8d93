"""Chooses the plots of a clip or picture, and works out their curves."""

import re
from dataclasses import replace

import numpy as np

from ...loaders.model import Role
from ...loaders.readers import Array
from ...player.groups import Dimension, Group, Series
from ..charts.layout import Curve, Forecast, Plot
from ..charts.style import PALETTE
from ..scene.episodes import Member
from ..scene.scene import Scene
from .predictions import ClipPredictions

MOST_PLOTS = 8


def plots_of(scene: Scene, fitting: int, predictions: ClipPredictions) -> tuple[list[Plot], int]:
    """Returns as many plots as fit, or up to eight if the link names its signals, and the number left out."""
    first, is_chosen = scene.members[0], bool(scene.view.text("signals"))
    signals = [name for name in scene.signals if is_chosen or first.episode.shown_signals[name].role is not Role.FLAG]
    drawn = [group for group in first.groups if not group.is_padding]
    groups = [(group, dimensions) for group in drawn if (dimensions := _chosen(group, signals))]
    dimensions = [each for _, own in groups for each in own]
    # Chunks are hard to tell apart in a plot of several dimensions, so predicted ones get a plot each if they can.
    predicted = sum(any(map(predictions.has, each.series)) for each in dimensions)
    most = MOST_PLOTS if is_chosen or predicted else min(fitting, MOST_PLOTS)
    usual = "split" if (predicted or len(dimensions)) <= most else "grouped"
    is_split = scene.is_comparison or scene.view.one_of("plots", ["grouped", "split"], usual) == "split"
    parts = [(group, part) for group, own in groups for part in ([[each] for each in own] if is_split else [own])]
    return [_plot(scene, *part, predictions) for part in parts[:most]], max(len(parts) - most, 0)


def _chosen(group: Group, signals: list[str]) -> list[Dimension]:
    dimensions = (
        replace(each, series=tuple(one for one in each.series if one.signal in signals)) for each in group.dimensions
    )
    return [dimension for dimension in dimensions if dimension.series]


def _plot(scene: Scene, group: Group, dimensions: list[Dimension], predictions: ClipPredictions) -> Plot:
    first, is_single = scene.members[0], len(dimensions) == 1
    label, signals = dimensions[0].label, [series.signal for series in dimensions[0].series]
    title = f"{signals[0]}[{label}]" if re.fullmatch(r"[\d,]+", label) else label
    title = title if is_single else group.part or " · ".join(signals)
    curves, forecasts = [], dict[Curve, list[Forecast]]()
    for place, dimension in enumerate(dimensions):
        for series in dimension.series:
            is_action = len(dimension.series) > 1 and series is dimension.series[0]
            for rank, member in enumerate(scene.members):
                if scene.is_comparison:
                    label, colour = member.name, rank
                else:
                    label, colour = (series.signal, int(is_action)) if is_single else (dimension.label, place)
                if own := member.counterpart(first, series):
                    curves.append(
                        _curve(scene, member, own, label, PALETTE[colour % len(PALETTE)], is_dashed=is_action)
                    )
                    forecasts[curves[-1]] = _forecasts(scene, own, curves[-1], predictions)
    solo = [curve for curve in curves if ("solo", f"{title}:{curve.label}") in scene.view.parameters]
    rates = dimensions[0].rate if is_single else group.rates
    predicted = [each for curve in solo or curves for each in forecasts[curve]]
    return Plot(title if rates in title else f"{title} · {rates}", solo or curves, forecasts=predicted)


def _forecasts(scene: Scene, series: Series, curve: Curve, predictions: ClipPredictions) -> list[Forecast]:
    """Predictions are normalised by the recorded action's mean and spread, so that they stay comparable with it."""
    found = list(predictions.of(series, is_discrete=curve.is_discrete))
    if curve.is_discrete or "normalised" not in scene.view.shaping:
        return found
    return [replace(each, values=_normalised(each.values, scene.members[0].values(series))) for each in found]


def _curve(scene: Scene, member: Member, series: Series, label: str, colour: str, *, is_dashed: bool) -> Curve:
    signal, values = member.signal(series), member.values(series)
    is_real = signal.values.dtype.kind == "f"
    if is_real and signal.role is not Role.REWARD:
        values = shaped(values, member.episode.times, scene.view.shaping)
    ticks = scene.alignment.places[scene.members.index(member)]
    is_shown = (ticks >= scene.ticks[0]) & (ticks <= scene.ticks[-1])
    names = ["false", "true"] if signal.values.dtype.kind == "b" else signal.categories
    return Curve(label, colour, ticks[is_shown], values[is_shown], is_dashed, not is_real, names)


def shaped(values: Array, times: Array | None, shaping: list[str]) -> Array:
    """The tests hold it to web/player/plots/shaping.js."""
    periods = np.ones(len(values) - 1) if times is None else np.diff(times)
    with np.errstate(all="ignore"):
        if "derivative" in shaping:
            changes = np.diff(values) / periods
            values = np.concatenate([changes[:1], changes]) if len(changes) else values * np.nan
        elif "integral" in shaping:
            sums = np.cumsum([0, *np.nan_to_num(values[:-1], posinf=0, neginf=0) * periods])
            values = np.where(np.isfinite(values), sums, np.nan)
        return _normalised(values, values) if "normalised" in shaping else values


def _normalised(values: Array, recorded: Array) -> Array:
    if not len(finite := recorded[np.isfinite(recorded)]):
        return values
    offsets = finite - finite[0]  # Otherwise rounding would give a constant curve a spread.
    return np.asarray((values - finite[0] - offsets.mean()) / (offsets.std() or 1))
