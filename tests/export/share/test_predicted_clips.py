"""A clip's plots show the chunks that were written, at their steps and values."""

import numpy as np
import pytest
from PIL import Image

from ...support.clips import clip, frames_of, link_to, run_clip
from ...support.predictions import save_predictions

STEPS, HORIZON, EVERY = 41, 8, 10
BELOW_LEGEND = 96
GREEN, PINK, BLUE = (0, 158, 115), (204, 121, 167), (0, 114, 178)
ACTION = np.linspace(-10, 30, STEPS)


def level(asked):
    """Each chunk is flat, at a value that tells when it was asked."""
    return 22 - asked * 0.7


@pytest.fixture
def link(tmp_path):
    """The recorded action is a ramp across the whole plot, so its ends give the scale of both axes."""
    np.savez(tmp_path / "ramp.npz", action=ACTION[:, None])
    chunks = np.full((STEPS, HORIZON, 1), np.nan)
    for asked in range(2, STEPS, EVERY):
        chunks[asked] = level(asked)
    arrays = {"a": chunks, "b": chunks - 5, "one": 20 - ACTION[:, None], "short": chunks[1:]}
    folders = {name: save_predictions(tmp_path / name, {0: each}) for name, each in arrays.items()}

    def link(*names, **view):
        return link_to(tmp_path / "ramp.npz", predictions="|".join(f"{name}={folders[name]}" for name in names), **view)

    return link


def pixels_in(frame, colour, opacities):
    """Goes by the hue, since a thin line, and a video's halved colours, blend with the page."""
    ink, wanted = 255.0 - frame[BELOW_LEGEND:], 255.0 - np.array(colour)
    hues, hue = (each - each.mean(axis=-1, keepdims=True) for each in (ink, wanted))
    strength = hues @ hue / (hue @ hue)
    is_alike = np.linalg.norm(hues - strength[..., None] * hue, axis=2) < 0.3 * strength * np.linalg.norm(hue)
    rows, columns = np.nonzero(is_alike & (strength > opacities[0]) & (strength < opacities[1]))
    return columns, rows


def drawn(frame, colour, opacities=(0.45, 2)):
    """Returns the steps and the values of the pixels in that colour."""
    across, down = pixels_in(frame, BLUE, (0.3, 2))
    slope, offset = np.polyfit(across, down, 1)
    columns, rows = pixels_in(frame, colour, opacities)
    left, right = across.min(), across.max()
    shares = (np.array([columns, (rows - offset) / slope]) - left) / (right - left)
    return shares[0] * (STEPS - 1), ACTION[0] + shares[1] * np.ptp(ACTION)


def expect_chunk(frame, colour, asked, value):
    steps, values = drawn(frame, colour)
    assert [steps.min(), steps.max()] == pytest.approx([asked, asked + HORIZON - 1], abs=0.4)
    assert np.median(values) == pytest.approx(value, abs=0.6)


def picture(link, tmp_path, *options):
    return np.asarray(Image.open(clip(link, tmp_path / "a.png", *options)))


@pytest.mark.parametrize("kind", ["mp4", "gif"])
def test_each_frame_has_the_chunk_that_was_last_asked_for(link, tmp_path, kind):
    frames = frames_of(clip(link("a", "b"), tmp_path / f"a.{kind}"))
    assert not len(drawn(frames[1], GREEN)[0])
    for step, asked in (2, 2), (11, 2), (12, 12), (25, 22), (40, 32):
        expect_chunk(frames[step], GREEN, asked, level(asked))
        expect_chunk(frames[step], PINK, asked, level(asked) - 5)


def test_earlier_chunks_are_faint_and_a_policy_keeps_its_colour_when_another_is_hidden(link, tmp_path):
    frame = picture(link("a", "b", policies="b", step=25), tmp_path)
    assert not len(drawn(frame, GREEN)[0])
    expect_chunk(frame, PINK, 22, level(22) - 5)
    steps, values = drawn(frame, PINK, (0.27, 0.33))
    assert np.median(values[(steps > 12) & (steps < 19)]) == pytest.approx(level(12) - 5, abs=0.6)
    assert not (steps > 30).any()


def test_a_storyboard_has_the_chunk_of_each_of_its_steps(link, tmp_path):
    steps, values = drawn(picture(link("a"), tmp_path, "--storyboard"), GREEN)
    for asked in 2, 12, 22, 32:
        assert np.median(values[np.abs(steps - asked - 3) < 3]) == pytest.approx(level(asked), abs=0.6)


def test_a_horizon_of_one_is_a_curve(link, tmp_path):
    steps, values = drawn(picture(link("one"), tmp_path), GREEN)
    assert [steps.min(), steps.max()] == pytest.approx([0, STEPS - 1], abs=0.4)
    assert np.polyval(np.polyfit(steps, values, 1), [0, STEPS - 1]) == pytest.approx([30, -10], abs=1)


def test_normalising_keeps_a_chunk_where_it_is_beside_the_action(link, tmp_path):
    expect_chunk(picture(link("a", normalise=1, step=12), tmp_path), GREEN, 12, level(12))


def test_what_is_left_out_gets_a_note_and_no_path_enters_the_file(link, tmp_path):
    out = tmp_path / "a.png"
    assert "left out, since the plots show the integral" in run_clip(link("a", curves="integral"), out).output
    assert "no plot shows their action" in run_clip(link("a", signals=""), out).output
    assert "Choose from: a" in run_clip(link("a", policies="z"), out).output
    assert "The predictions short are left out" in run_clip(link("short", "b", step=2), out).output
    expect_chunk(np.asarray(Image.open(out)), PINK, 2, level(2) - 5)
    assert out.read_bytes() == clip(link("short", "b", step=2, policies="b"), tmp_path / "b.png").read_bytes()
