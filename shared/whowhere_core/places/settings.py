"""The defaults are the best measured. The other values are the search paper's own methods."""

from typing import Literal

from pydantic import Field

from whowhere_core.settings import EnvironmentSettings

ExampleFusion = Literal["joint", "max", "mean"]
Context = Literal["scene", "thread_max", "thread_mean", "none"]
CreditsMethod = Literal["picture", "histogram", "none"]


class PlaceSettings(EnvironmentSettings):
    place_method: Literal["auto", "regions", "textures", "words", "global", "words+global"] = "auto"
    """How places are described. `auto` is `regions` where DINOv2 can be had, else `textures`."""
    place_masking: bool = True
    """Whether people are left out of a place's description."""
    place_threads: Literal["background", "sift"] = "background"
    """How shots from one camera position are found."""
    place_example_fusion: ExampleFusion = "joint"
    """Whether a shot is compared with a place's examples together, or one by one."""
    place_context: Context = "scene"
    """Which other shots have a say in a shot's place."""
    place_rank_weight: float = Field(0.95, ge=0, le=1)
    """The weight of `words` when its ranks are fused with those of `global`."""
    credits_method: CreditsMethod = "picture"
    """How credits are recognised. Only `picture` also finds them without examples."""
