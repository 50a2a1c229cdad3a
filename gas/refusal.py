"""An expected "no", with its reason."""

from enum import Enum
from typing import final


class Reason(Enum):
    """Why an effect or an ability was refused. Each value is the text of its refusals."""

    DESPAWNED = "{cause} no longer exists"
    NOT_GRANTED = "it has not been granted"
    COOLDOWN = "it is on cooldown for another {remaining:.4g} s"
    COST = "it needs {needed:.6g} {cause} and has {available:.6g}, {short:.4g} short"
    MISSING_ATTRIBUTE = "it costs {cause}, which the owner does not have"
    MISSING_TAG = "{whose} lacks {cause}"
    BLOCKED_TAG = "{whose} has {cause}"
    BLOCKED = "{blocker} blocks {cause}"
    RUNNING = "it is already running"
    NO_TARGET = "it needs a target"
    OUT_OF_RANGE = "its target is {needed:.6g} away and it reaches {available:.6g}"
    OUT_OF_SIGHT = "a wall is in the way"
    WRONG_TEAM = "its target must be {cause}"
    NOWHERE = "{cause} has no position"
    IMMUNE = "{cause} makes the target immune"
    CHANCE = "it missed its {available:.0%} chance"
    STACK_LIMIT = "it is at its limit of {available:g} stacks"
    CONDITION = "{cause} said no"
    NO_AUTHORITY = "only the server can {cause}"


@final
class Refusal:
    """A falsy value that says why nothing happened. `str()` gives it as a sentence.

    `subject` is the effect or ability. `cause` names the tag, attribute or effect to blame;
    `needed`, `available` and `remaining` give the amounts, where the reason has them.
    """

    def __init__(self, reason: Reason, subject: str, cause: str) -> None:
        self.reason = reason
        self.subject = subject
        self.cause = cause
        self.whose = ""  # the entity whose tags were tested, if not the one that was called
        self.blocker = ""  # the effect or the running ability behind a block
        self.needed = 0.0
        self.available = 0.0
        self.remaining = 0.0

    def __bool__(self) -> bool:
        return False

    def __str__(self) -> str:
        template: str = self.reason.value
        amounts = {"needed": self.needed, "available": self.available, "remaining": self.remaining}
        text = template.format_map(
            {
                **amounts,
                "short": self.needed - self.available,
                "cause": self.cause,
                "blocker": self.blocker,
                "whose": f"the {self.whose or 'entity'}",
            }
        )
        return f"{self.subject} was refused: {text}"

    def __repr__(self) -> str:
        return f"<Refusal {self.reason.name}: {self}>"
