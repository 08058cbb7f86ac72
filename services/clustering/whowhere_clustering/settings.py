"""The clustering stage's settings. They exist to compare it with the published method."""

from typing import Literal

from pydantic import PositiveFloat

from whowhere_core.settings import EnvironmentSettings


class ClusteringSettings(EnvironmentSettings):
    constraints: Literal["full", "cross_modal", "opn_only", "lips_only", "baseline"] = "full"
    """Which constraints the clustering of faces obeys: the face paper's five systems."""
    fixed_lambda: PositiveFloat | None = None
    """One penalty for every broken constraint (the paper's is 100), in place of its evidence."""

    @property
    def uses_lips(self) -> bool:
        return self.constraints in ("full", "cross_modal", "lips_only")

    @property
    def uses_captions(self) -> bool:
        return self.constraints in ("full", "cross_modal", "opn_only")

    @property
    def uses_seen_together(self) -> bool:
        return self.constraints in ("full", "opn_only", "lips_only")
