"""Writes docs/settings.md from the settings classes: `python -m tools.write_settings`."""

from enum import Enum
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

PAGE = Path(__file__).parents[1] / "docs" / "settings.md"
SECTIONS = {
    "Models and devices": ["whowhere_core.settings"],
    "Archive and jobs": ["whowhere_core.archive.settings"],
    "Files by reference, and webhooks": [
        "whowhere_core.ingest.roots",
        "whowhere_core.webhooks.delivery",
    ],
    "People across videos": ["whowhere_core.people.settings"],
    "Faces": ["whowhere_face.settings"],
    "Speech": ["whowhere_speech.settings"],
    "Text": ["whowhere_ocr.settings"],
    "Clustering": ["whowhere_clustering.settings"],
    "Places": ["whowhere_core.places.settings"],
}
INTRODUCTION = """# Settings

Every setting is an environment variable. A command's own option, such as `--profile`, comes first.
After changing one that alters an analysis, run `whowhere reindex`.
"""


def page() -> str:
    lines = [INTRODUCTION]
    for title, modules in SECTIONS.items():
        lines += [f"## {title}\n", "| Variable | Default | Meaning |", "| --- | --- | --- |"]
        lines += [_row(name, field) for module in modules for name, field in _fields(module)]
        lines.append("")
    return "\n".join(lines)


def _fields(module: str) -> list[tuple[str, FieldInfo]]:
    return [
        (name, field)
        for settings in vars(import_module(module)).values()
        if getattr(settings, "__module__", None) == module
        and hasattr(settings, "settings_customise_sources")
        for name, field in settings.model_fields.items()
        if name in vars(settings).get("__annotations__", {})
    ]


def _row(name: str, field: FieldInfo) -> str:
    default = field.default.value if isinstance(field.default, Enum) else field.default
    if field.default_factory:
        shown = "by machine"
    elif default is None or default in ((), [], ""):
        shown = "unset"
    else:
        shown = f"`{str(default).lower() if isinstance(default, bool) else default}`"
    meaning = " ".join((field.description or "").split())
    if choices := _choices(field.annotation):
        meaning += f" One of {', '.join(f'`{choice}`' for choice in choices)}."
    return f"| `WHOWHERE_{name.upper()}` | {shown} | {meaning} |"


def _choices(annotation: object) -> list[object]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    if isinstance(annotation, type) and issubclass(annotation, Enum):
        return [member.value for member in annotation]
    return [choice for part in get_args(annotation) for choice in _choices(part)]


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
