"""Run by openpi's own interpreter, with a file for the samples and the two printed commands.

The tokenizer and the weights are downloads. A tokenizer of letters stands in, and the run ends where the weights load.
"""

import json
import string
import subprocess
import sys
from pathlib import Path

import sentencepiece
from openpi.shared import download
from openpi.training import data_loader, weight_loaders

from .samples import run_script, save, spread, spy_on


def write_tokenizer() -> None:
    file = download.get_cache_dir() / "big_vision/paligemma_tokenizer.model"
    if not file.exists():
        file.parent.mkdir()
        with file.open("wb") as model:
            letters = iter([string.printable])
            sentencepiece.SentencePieceTrainer.train(sentence_iterator=letters, model_writer=model, model_type="char")


def take_samples(_transformed, dataset, data_config, **_) -> None:
    cameras = json.loads((Path(training[0]).parent / "settings.json").read_bytes())["cameras"]
    samples = []
    for item in map(dataset.__getitem__, spread(len(dataset))):
        inputs = data_config.data_transforms.inputs[0](item)
        assert {slot for slot, is_used in inputs["image_mask"].items() if is_used} == set(cameras)
        sample = {"episode": item["episode_index"], "row": item["frame_index"], "task": inputs["prompt"]}
        sample |= {name: inputs["image"][slot] for slot, name in cameras.items()}
        samples.append(sample | {"state": inputs["state"], "actions": inputs["actions"]})
    save(file, samples, range(samples[-1]["episode"] + 1))


if __name__ == "__main__":
    file, *words = sys.argv[1:]
    statistics, training = words[: words.index("&&")], words[words.index("&&") + 1 :]
    write_tokenizer()
    subprocess.run([sys.executable, "-B", *statistics], check=True)
    spy_on(data_loader, "transform_dataset", take_samples)
    weight_loaders.CheckpointWeightLoader.load = lambda *_: sys.exit(0)
    sys.path.insert(0, str(Path(training[0]).parent))
    run_script(training)
