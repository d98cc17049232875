"""Model files: a zip of JSON and .npy arrays with a format version. Loading runs no code."""

from leastcost.modelfile.archive import is_model_file, read_model, write_model
from leastcost.modelfile.checks import DamagedModel, check, check_array
from leastcost.modelfile.registry import stored

__all__ = [
    "DamagedModel",
    "check",
    "check_array",
    "is_model_file",
    "read_model",
    "stored",
    "write_model",
]
