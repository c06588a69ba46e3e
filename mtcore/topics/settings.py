"""The settings of training. The defaults were chosen on a split of the 20 Newsgroups' training posts."""

from dataclasses import dataclass

from mtcore.base.errors import UserError


@dataclass(frozen=True)
class Settings:
    alpha: float = 0.1
    """The prior tokens of each slot of a document."""
    beta: float = 0.01
    """The prior tokens of each word of a topic."""
    fit_alpha: bool = True
    sweeps: int = 100
    seed: int = 0
    first_beta: float | None = None
    """Where beta starts. By default it suits the size of the corpus."""

    def __post_init__(self) -> None:
        if not (self.alpha > 0 and self.beta > 0 and self.sweeps > 0):
            raise UserError("alpha, beta and the number of sweeps must be above 0")


@dataclass(frozen=True)
class DiscSettings(Settings):
    """Under a small alpha, shared topics take over whole documents, and the classes lose their words."""

    alpha: float = 5.0
    beta: float = 0.02
    fit_alpha: bool = False
    sweeps: int = 40
    first_beta: float | None = 0.5
    class_topics: int = 5
    shared_topics: int = 10
    learned: bool = False
    """Whether to learn the transformation, starting from the fixed one."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.class_topics < 1 or self.shared_topics < 0:
            raise UserError("each class needs a topic of its own, and there are 0 or more shared ones")
