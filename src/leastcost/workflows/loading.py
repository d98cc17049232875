"""Opening a model file, and what it remembers of the table that it was fitted on."""

import pkgutil
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

from leastcost.errors import InputError
from leastcost.modelfile import check, read_model, stored
from leastcost.workflows.inputs import PathLike, is_path

_HOMES_OF_MODELS = ("leastcost.learners", "leastcost.policies")


@stored("origin")
@dataclass(frozen=True)
class Origin:
    """How `workflows.fit` made a model, so that later jobs need not be told again.

    `roles` maps "target", "weight", "group" and "time" to those columns' names. `latest` is the
    last time in the training rows. `declared` holds the outcomes if the table declared their order,
    which is the order of a Weka cost file. `groups` is a `Fingerprint` of the training groups.
    """

    method: str
    roles: dict[str, str] = field(default_factory=dict)
    latest: float | None = None
    declared: list[str] | None = None
    groups: Any = None

    def roles_with(self, **given: str | None) -> dict[str, str]:
        """The roles, with any that are given in their place."""
        return self.roles | {role: name for role, name in given.items() if name is not None}

    def check_loaded(self) -> None:
        from leastcost.policies.explaining.fingerprint import Fingerprint

        check(isinstance(self.groups, Fingerprint | None), "bad origin")


def load(path: PathLike, *, trust: bool = False) -> Any:
    """The model in a file that `save` or `leastcost fit` wrote. Loading runs none of its code.

    A model that holds an estimator from another library opens only with `trust=True`.
    """
    _register_stored_classes()
    from leastcost.learners.base import Model

    model = read_model(path, trust=trust)
    is_model = isinstance(model, Model) and model.__sklearn_is_fitted__()
    if not is_model or not isinstance(getattr(model, "origin_", None), Origin | None):
        raise InputError(f"{path} holds no fitted model. Fit it again.")
    return model


def as_model(model: Any, trust: bool = False) -> Any:
    """A fitted model as given, or from its file."""
    if is_path(model):
        return load(model, trust=trust)
    from sklearn.utils.validation import check_is_fitted

    check_is_fitted(model)
    return model


def as_policy(model: Any, trust: bool = False) -> Any:
    """Like `as_model`, for jobs that need decisions."""
    from leastcost.policies import Policy

    model = as_model(model, trust)
    if not isinstance(model, Policy):
        name = type(model).__name__
        raise InputError(
            f"The model is a {name}, which knows no costs and takes no decisions. Fit one with "
            f"`leastcost fit`, or in Python with Decider(costs, estimator={name}())."
        )
    return model


def predicts_numbers(model: Any) -> bool:
    from leastcost.learners.base import Regressor

    return isinstance(model, Regressor)


def origin_of(model: Any) -> Origin:
    """A model that was fitted in Python tells what it can."""
    if getattr(model, "origin_", None) is not None:
        return model.origin_
    left_out = model.summary_.left_out if hasattr(model, "summary_") else {}
    roles = {why[4:]: name for name, why in left_out.items() if why.startswith("the ")}
    return Origin(type(model).__name__, roles)


@cache
def _register_stored_classes() -> None:
    """A class registers with the model file when its module is imported."""
    import_module("leastcost.workflows.numeric")
    for home in map(import_module, _HOMES_OF_MODELS):
        for module in pkgutil.walk_packages(home.__path__, f"{home.__name__}."):
            import_module(module.name)
