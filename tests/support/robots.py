"""URDFs with every kind of joint, and their meshes."""

import struct

import numpy as np

from .recordings import NAMES


def joint(name, kind, parent, child, more=""):
    return f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>{more}</joint>'


def limit(lower, upper):
    return f'<limit lower="{lower}" upper="{upper}" effort="1" velocity="1"/>'


def chain(names=NAMES[6], visual="", seed=0):
    """Askew joints, listed from the tip to the base. The third slides, and a last finger mimics the gripper."""
    random, joints = np.random.default_rng(seed), []
    for at, name in enumerate([*names, "finger", "tool"]):
        xyz, rpy, axis = (" ".join(map(str, random.uniform(-size, size, 3))) for size in (0.2, 3, 1))
        axis = " ".join(map(str, np.array(axis.split(), float) / np.linalg.norm(np.array(axis.split(), float))))
        kind = "fixed" if name == "tool" else {1: "continuous", 2: "prismatic"}.get(at, "revolute")
        more = f'<origin xyz="{xyz}" rpy="{rpy}"/><axis xyz="{axis}"/>{limit(-3, 3)}'
        more += f'<mimic joint="{names[-1]}" multiplier="-0.5" offset="0.1"/>' * (name == "finger")
        parent = min(at, len(names) - 1)
        joints.append(joint(name, kind, f"link{parent}", "tool" if name == "tool" else f"link{at + 1}", more))
    links = [f'<link name="link{at}">{visual * (at == 1)}</link>' for at in range(len(names) + 2)]
    return f'<robot name="askew">{"".join(links)}<link name="tool"/>{"".join(reversed(joints))}</robot>'


def mesh(filename, more=""):
    return f'<visual><origin xyz="0 0 1"/><geometry><mesh filename="{filename}" {more}/></geometry></visual>'


def stl(corners=((0, 0, 0), (1, 0, 0), (0, 2, 0))):
    return bytes(80) + struct.pack("<I12fH", 1, 0, 0, 1, *np.ravel(corners), 0)
