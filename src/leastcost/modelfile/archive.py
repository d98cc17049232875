"""The zip that holds a model's state."""

import json
import os
import zipfile
from typing import Any

import numpy as np

from leastcost.errors import InputError
from leastcost.modelfile.checks import DamagedModel
from leastcost.modelfile.state import from_state, to_state
from leastcost.tables.atomic import replacing

FORMAT_VERSION = 1


def write_model(model: Any, path: str | os.PathLike[str]) -> None:
    arrays: list[np.ndarray] = []
    state = to_state(model, arrays)
    manifest = {"format": FORMAT_VERSION, "arrays": len(arrays), "model": state}
    with replacing(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        archive.writestr("model.json", json.dumps(manifest))
        for position, array in enumerate(arrays):
            with archive.open(f"{position}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_model(path: str | os.PathLike[str], trust: bool = False) -> Any:
    """The object in a model file. The modules that define its classes must be imported."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read("model.json"))
            arrays = [np.load(archive.open(f"{i}.npy")) for i in range(manifest["arrays"])]
        return from_state(manifest["model"], arrays)
    except (zipfile.BadZipFile, KeyError, DamagedModel) as error:
        raise InputError(f"{path} is not a whole model file: {error}. Fit it again.") from error


def is_model_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file starts as a model file does, even if it is cut short."""
    try:
        with open(path, "rb") as file:
            start = file.read(40)
    except OSError:
        return False
    return start.startswith(b"PK") and start[30:] == b"model.json"
