"""The shapes that a URDF names, reduced to as many triangles as a browser draws beside playing cameras."""

import io
import posixpath
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import limits
from ...errors import DatasetError, error_summary, short_list
from ...sources import Source
from ..steps import Array
from .urdf import Robot, Visual

FORMATS = ("stl", "obj", "dae", "glb", "ply")
TRIANGLES, FEWEST_TRIANGLES = 24_000, 100  # of the robot, and of one shape
PACKAGE = "package://"


@dataclass(frozen=True, eq=False)
class Shape:
    link: str
    vertices: Array
    """The vertices are in the link's frame."""
    triangles: Array
    colour: list[float] | None


def read_shapes(robot: Robot) -> tuple[list[Shape], list[str]]:
    """Returns the shapes that can be read, and a sentence for each reason why others cannot."""
    meshes, failures = _read_meshes(robot)
    visuals = [visual for visual in robot.visuals if visual.kind != "mesh" or visual.file in meshes]
    placed = [_placed(visual, meshes) for visual in visuals]
    sizes = np.sqrt([mesh.area for mesh in placed])
    shares = TRIANGLES * sizes / (sizes.sum() or 1)
    shapes = [
        Shape(visual.link, *_simplified(mesh, max(int(share), FEWEST_TRIANGLES)), visual.colour)
        for visual, mesh, share in zip(visuals, placed, shares, strict=True)
    ]
    return shapes, [f"{short_list(names)}: {cause}." for cause, names in failures.items()]


def _read_meshes(robot: Robot) -> tuple[dict[str, Any], dict[str, list[str]]]:
    meshes, failures, size = {}, defaultdict(list), 0
    for name in dict.fromkeys(visual.file for visual in robot.visuals if visual.kind == "mesh"):
        try:
            path = _find(robot, name)
            size += robot.urdf.files.require(path).size
            limits.MESHES.check(size, name, "the size of the meshes")
            meshes[name] = _read_mesh(robot.urdf.files, path)
        except DatasetError as error:
            failures[error.cause].append(name)
    return meshes, failures


def _find(robot: Robot, name: str) -> str:
    """A package is whichever folder around the URDF has the file. No path may leave the tree that holds the URDF."""
    folder = posixpath.dirname(robot.urdf.path)
    paths = [posixpath.join(folder, name)]
    if name.startswith(PACKAGE):
        inner, parts = name.removeprefix(PACKAGE), folder.split("/")
        folders = ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]
        package, _, within = inner.partition("/")  # onshape-to-robot leaves the package's name empty
        paths = [posixpath.join(each, rest) for each in folders for rest in ([within, inner] if package else [within])]
    paths = list(map(posixpath.normpath, paths))
    if ":" in name.removeprefix(PACKAGE) or any(path.startswith(("/", "../")) for path in paths):
        raise DatasetError(name, "the path leads outside the folder, so it is not followed")
    if (found := next(filter(robot.urdf.files.exists, paths), None)) is None:
        raise DatasetError(name, "the file is missing")
    return found


def _read_mesh(files: Source, path: str) -> Any:
    import trimesh  # slow to import

    kind = path.rpartition(".")[2].lower()
    if kind not in FORMATS:
        raise DatasetError(path, f"only {', '.join(FORMATS)} files are read")
    content = io.BytesIO(files.read(path))  # with no name, so that the library opens nothing beside it
    try:
        scene = trimesh.load_scene(content, kind, skip_materials=True)
        mesh = (scene.convert_units("meters") if scene.units else scene).to_mesh()
        bare = trimesh.Trimesh(mesh.vertices, mesh.faces)
    except Exception as error:  # each format's parser fails in its own way
        raise DatasetError(path, f"it is not a readable mesh ({error_summary(error)})") from error
    if not len(bare.faces):
        raise DatasetError(path, "it holds no triangles")
    return bare


def _placed(visual: Visual, meshes: dict[str, Any]) -> Any:
    from trimesh import creation

    match visual.kind:
        case "box":
            mesh = creation.box(visual.sizes)
        case "cylinder":
            mesh = creation.cylinder(*visual.sizes, sections=24)
        case "sphere":
            mesh = creation.icosphere(2, *visual.sizes)
        case _:
            mesh = meshes[visual.file].copy().apply_transform(np.diag([*visual.sizes, 1]))
    return mesh.apply_transform(np.vstack([visual.origin, [0, 0, 0, 1]]))


def _simplified(mesh: Any, triangles: int) -> tuple[Array, Array]:
    if len(mesh.faces) > triangles:
        mesh = mesh.simplify_quadric_decimation(face_count=triangles)
    return np.asarray(mesh.vertices), np.asarray(mesh.faces)
