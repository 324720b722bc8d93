"""What the app was started with."""

from dataclasses import dataclass, field
from pathlib import Path

from .links import Address, PastedLink
from .loaders.readers import Urdf
from .loaders.sources import Policy
from .sample import SAMPLE_SOURCE as SAMPLE_SOURCE


@dataclass(frozen=True)
class Settings:
    start: Address | None = None
    """It is where the SOURCE on the command line leads."""
    start_episode: int | None = None
    start_link: PastedLink | None = None
    """It is set if the SOURCE was a link."""
    holds_several: bool = False
    """Whether the SOURCE is a folder of several datasets."""
    policy: Policy = field(default_factory=Policy)
    server_names: tuple[str, ...] = ()
    embedders: tuple[str, ...] = ()
    """The sites that may put /embed in a frame."""
    may_review: bool = True
    author_header: str | None = None
    """The header in which a trusted proxy names the visitor."""
    urdf: Urdf | None = None

    @property
    def is_shared(self) -> bool:
        return self.policy.restricted


def project_path(name: str) -> Path:
    """Finds a folder that is inside the package once installed, and beside it in a checkout."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name
