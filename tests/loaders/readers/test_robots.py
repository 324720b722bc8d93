"""URDFs and their meshes."""

import numpy as np
import pytest

from loaders.errors import DatasetError
from loaders.readers import Urdf, read_shapes, read_urdf
from loaders.sources import Folder

from ...support.robots import chain, joint, mesh, stl

TRIANGLE = {
    "a.stl": stl(),
    "A.STL": b"solid a\nfacet normal 0 0 1\nouter loop\n"
    b"vertex 0 0 0\nvertex 1 0 0\nvertex 0 2 0\nendloop\nendfacet\nendsolid a",
    "a.obj": b"mtllib absent.mtl\nv 0 0 0\nv 1 0 0\nv 0 2 0\nf 1 2 3\n",
    "a.dae": b"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
      <asset><unit meter="0.001" name="millimeter"/><up_axis>Z_UP</up_axis></asset>
      <library_geometries><geometry id="g"><mesh><source id="p">
        <float_array id="f" count="9">0 0 0 1000 0 0 0 2000 0</float_array>
        <technique_common><accessor source="#f" count="3" stride="3"><param name="X" type="float"/>
          <param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
      </mesh></geometry></library_geometries>
      <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
      </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>""",
}


def read(root, text, path="arm/urdf/arm.urdf"):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_urdf(Urdf(Folder(root), path))


@pytest.mark.parametrize(
    "place", ["../meshes", "package://arm/meshes", "package://renamed/meshes", "package:///meshes"]
)
@pytest.mark.parametrize("name", TRIANGLE)
def test_a_mesh_is_found_scaled_and_placed(tmp_path, name, place):
    robot = read(tmp_path, chain(visual=mesh(f"{place}/{name}", 'scale="2 3 1"')))
    (tmp_path / "arm/meshes").mkdir()
    (tmp_path / "arm/meshes" / name).write_bytes(TRIANGLE[name])
    (shape,), notes = read_shapes(robot)
    assert (shape.link, notes) == ("link1", [])
    assert np.allclose(sorted(shape.vertices.tolist()), [[0, 0, 1], [0, 6, 1], [2, 0, 1]])


@pytest.mark.parametrize("name", ["../../../out.stl", "{out}", "file://{out}", "package://arm/../../../out.stl"])
def test_no_mesh_is_read_from_outside(tmp_path, name):
    (tmp_path / "out.stl").write_bytes(stl())
    shapes, (note,) = read_shapes(read(tmp_path / "data", chain(visual=mesh(name.format(out=tmp_path / "out.stl")))))
    assert shapes == []
    assert "leads outside" in note


def test_one_bad_mesh_hides_no_other_shape(tmp_path):
    box = '<visual><geometry><box size="1 2 4"/></geometry></visual>'
    robot = read(tmp_path, chain(visual=mesh("gone.stl") + mesh("bad.glb") + mesh("a.blend") + box), "arm.urdf")
    for name in "bad.glb", "a.blend":
        (tmp_path / name).write_bytes(b"nothing of the kind")
    (shape,), notes = read_shapes(robot)
    assert np.ptp(shape.vertices, axis=0).tolist() == [1, 2, 4]
    assert [note[:30] for note in notes] == [
        "gone.stl: the file is missing.",
        "bad.glb: it is not a readable ",
        "a.blend: only stl, obj, dae, g",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_joints_come_from_the_base_outwards(tmp_path, encoding):
    robot = read(tmp_path, chain(["a", "b", "c"]).replace("><", ">\r\n<").encode(encoding))
    assert (robot.base, [each.name for each in robot.joints[:2]]) == ("link0", ["a", "b"])
    assert {each.name for each in robot.joints if each.is_driven} == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("inside", "cause"),
    [
        ("<link", "it is not XML"),
        ("", "it has no joints"),
        ('<xacro:arm xmlns:xacro="http://ros.org/wiki/xacro"/>', "xacro"),
        (joint("a", "fixed", "x", "y") + joint("b", "fixed", "y", "x"), "loop"),
        (joint("a", "fixed", "x", "y") + joint("b", "fixed", "y", "y"), "loop"),
        (joint("a", "fixed", "x", "y") + joint("b", "fixed", "v", "w"), "several base links: v, x"),
        (joint("a", "revolute", "x", "y", '<origin xyz="0,5 1 2"/>'), "'0,5 1 2', and not 3 numbers"),
        (joint("a", "revolute", "x", "y", '<axis xyz="0 0 0"/>'), "no direction"),
        (joint("a", "fixed", "x", "y") * 1001, "1,000 parts"),
    ],
    ids=lambda text: text[:20],
)
def test_a_faulty_urdf_is_named_with_its_cause(tmp_path, inside, cause):
    with pytest.raises(DatasetError, match=rf"arm\.urdf: .*{cause}"):
        read(tmp_path, f"<robot>{inside}</robot>")
