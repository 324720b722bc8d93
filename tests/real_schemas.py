"""Checks what is made of the TFDS catalog's own schemas: python -m tests.real_schemas FOLDER_OF_SCHEMAS"""

import json
import sys
from pathlib import Path

from loaders.formats.rlds.meaning import as_field, picture_kind
from loaders.formats.rlds.schema import parse_schema

# Model-labelled from the datasets' names and descriptions: a picture's kind, a signal's role, or else the field's kind.
EXPECTED = {
    "io_ai_tech": {"observation/depth": "depth", "observation/left_camera_intrinsic": "calibration"},
    "bridge": {"action/open_gripper": "action", "observation/natural_language_embedding": "embedding"},
    "bc_z": {"action/future/target_close": "action", "observation/present/xyz": "state"},
    "berkeley_autolab_ur5": {"observation/image_with_depth": "depth"},
    "maniskill": {"observation/target_object_or_part_final_pose_valid": "state", "observation/wrist_depth": "depth"},
    "fmb": {"observation/image_side_1_depth": "depth", "observation/image_side_1": "colour"},
    "nyu_franka_play": {"observation/depth": "depth"},
    "stanford_kuka_multimodal": {"observation/optical_flow": "extra", "observation/ee_forces_continuous": "state"},
    "eth_agent_affordances": {"observation/input_point_cloud": "extra"},
    "tidybot": {"action": "text", "observation/receptacles": "extra"},
    "spoc_robot": {"observation/last_action_success": "flag"},
    "d4rl_walker2d": {"observation": "state", "infos/action_log_probs": "other", "algorithm": "metadata"},
    "robosuite_can": {"image": "colour", "tag:placed": "flag"},
    "rlu_atari_checkpoints": {"observation": "colour", "reward": "reward"},
    "rlu_dmlab_legacy": {"observation/last_reward": "other", "observation/last_action": "other"},
}


def main(folder):
    meanings = {}
    for path in sorted(Path(folder).glob("*/features.json")):
        leaves = parse_schema(json.loads(path.read_text(encoding="utf-8")), str(path))
        assert [leaf.key for leaf in leaves if leaf.kind == "unknown"] == []
        fields = {leaf.name: (as_field(leaf), picture_kind(leaf)) for leaf in leaves}
        meanings[path.parent.name] = {
            name: picture if field.kind == "camera" else field.role or field.kind
            for name, (field, picture) in fields.items()
        }
    for name, expected in EXPECTED.items():
        found = {field: meanings[name][field] for field in expected}
        assert found == expected, (name, found)
    print(f"{len(meanings)} schemas parse")


if __name__ == "__main__":
    main(sys.argv[1])
