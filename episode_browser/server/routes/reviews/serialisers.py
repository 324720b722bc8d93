"""Turns reviews into the payloads that the pages are sent."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict

from ....curation.reviews import Catalogue, Review, Reviews, Unsettled, keep_list, login_name
from ....curation.reviews.values import LONGEST
from ....loaders.errors import DatasetError
from ....settings import Settings
from ...state import DatasetScan, OpenEpisode
from ..endpoint import Call
from .payloads import ReviewCounts, ReviewSpec, Shown, Signing, UnsettledSpec

TEXTS_OFFERED = 100


def shown(catalogue: Catalogue, opened: OpenEpisode | None = None, listed: Iterable[int] = ()) -> Shown:
    """Identifies the recording of a player's episode, or those of the episodes that a page lists."""
    content, digests = None, {episode: catalogue.content(episode) for episode in listed if catalogue.content(episode)}
    if opened and opened.has_arrived:
        content, digests = f"{opened.episode.digest:x}", {opened.episode.id: opened.episode.digest}
    distinct = {
        str(at): f"{digest:x}" for at, digest in digests.items() if catalogue.with_content(digest) in ([], [at])
    }
    return {"revision": catalogue.revision, "listing": catalogue.listing, "content": content, "distinct": distinct}


def review_spec(review: Review) -> ReviewSpec:
    return {
        "verdict": review.verdict,
        "trim": review.trim,
        "task": review.task,
        "segments": list(map(asdict, review.segments)),
        "notes": list(map(asdict, review.notes)),
        "dismissed": list(review.dismissed),
        "cuts": list(review.cuts),
        "outcome": review.outcome,
        "tags": list(review.tags),
        "author": review.author,
        "time": review.time,
        "change": review.change,
    }


def unsettled_spec(each: Unsettled) -> UnsettledSpec:
    return {
        "recording": each.recording,
        "episode": each.review.episode,
        "summary": each.review.summary(),
        "reason": each.reason,
        "isGone": each.status == "gone",
        "candidates": list(each.candidates),
    }


def used_labels(scan: DatasetScan, reviews: Reviews) -> list[str]:
    """Returns the segments' labels, the commonest first."""
    labels = (segment.label for review in reviews.by_episode.values() for segment in review.segments)
    return scan.cached("labels", reviews, lambda: _commonest(labels))


def used_tags(scan: DatasetScan, reviews: Reviews) -> list[str]:
    """Returns the commonest first."""
    tags = (tag for review in reviews.by_episode.values() for tag in review.tags)
    return scan.cached("used tags", reviews, lambda: _commonest(tags))


def _commonest(texts: Iterable[str]) -> list[str]:
    return [text for text, _ in Counter(texts).most_common(TEXTS_OFFERED)]


def signing(settings: Settings, headers: Mapping[str, str]) -> Signing:
    if settings.author_header:
        # A header's bytes arrive as Latin-1, and proxies send UTF-8.
        name = headers.get(settings.author_header, "").encode("latin-1").decode(errors="replace")
        return {"name": name.strip()[: LONGEST["author"]], "isFixed": True}
    return {"name": "visitor" if settings.is_shared else login_name(), "isFixed": False}


def why_not_review(call: Call) -> str | None:
    settings = call.workspace.settings
    if not call.scan.may_review:
        return "This server is shared, and was started without --allow-reviews."
    if not signing(settings, call.headers)["name"]:
        return f"The proxy sent no {settings.author_header} header to say who you are. Open the app through it."
    return None


def review_counts(call: Call) -> ReviewCounts:
    scan = call.scan

    def count() -> ReviewCounts:
        chosen = keep_list(scan.review_store)
        kept = sum(review.verdict == "keep" for review in chosen.reviews.by_episode.values())
        return {"none": len(chosen.keep) - kept, "keep": kept, "drop": len(chosen.drop), "warning": chosen.warning}

    try:
        counts = scan.cached("review counts", scan.review_store.current(), count)
    except DatasetError as error:
        return {"failure": str(error), "mayChange": False}
    return {**counts, "mayChange": not why_not_review(call), "signing": signing(call.workspace.settings, call.headers)}
