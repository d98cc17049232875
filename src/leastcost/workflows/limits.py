"""How the limits were met, as the jobs report it."""

from collections.abc import Sequence
from dataclasses import dataclass

from leastcost.costs.words import counted, joined, money, quoted
from leastcost.decisions.result import Decisions
from leastcost.tables.labels import label_text


@dataclass(frozen=True)
class LimitUse:
    """How one action's limit was met, over all the `groups` of the columns in `per`.

    `full` groups used every slot. `slot_worth` is what one more slot in a group would save in
    expected cost, on average over the groups; it is None for a method that ranks without money.
    """

    action: str
    capacity: int
    used: int
    groups: int
    full: int
    slot_worth: float | None
    per: list[str]

    def sentence(self, unit: str) -> str:
        use = f"{quoted(self.action)} used {self.used:,} of its {counted(self.capacity, 'slot')}"
        if self.per:
            groups = f"{counted(self.groups, 'value')} of {joined(map(quoted, self.per))}"
            use += f", and was full for {self.full:,} of {groups}"
        if self.slot_worth is None:
            return f"{use}."
        slot = "On average, one more slot" if self.per else "One more slot"
        worth = money(self.slot_worth, unit) if self.slot_worth else "nothing"
        return f"{use}. {slot} would save {worth}."


def names_in(per: str | Sequence[str] | None) -> list[str]:
    return [per] if isinstance(per, str) else list(per or ())


def limit_uses(decisions: Decisions, per: list[str]) -> list[LimitUse]:
    if (plan := decisions.allocation) is None:
        return []
    worth = None if plan.slot_worth is None else plan.slot_worth.mean(axis=0).tolist()
    return [
        LimitUse(
            action=label_text(decisions.costs.actions[action]),
            capacity=sum(plan.capacity[:, action].tolist()),
            used=int(plan.used[:, action].sum()),
            groups=len(plan.used),
            full=int((plan.used[:, action] == plan.capacity[:, action]).sum()),
            slot_worth=worth and worth[action],
            per=per,
        )
        for action in plan.limited
    ]
