"""The role that each request needs. Whatever is not listed needs one."""

import re

from whowhere_core.access.keys import Role

SAFE_METHODS = ("GET", "HEAD")

_RULES = [
    (r"(GET|HEAD) /(static/.*|favicon\.ico|docs(/.*)?|openapi\.json|health|ready)?", None),
    (r"\w+ /session", None),
    (r"\w+ /(keys|audit|webhooks)(/.*)?", Role.ADMIN),
    (r"DELETE /people/[^/]*/?", Role.ADMIN),
    (r"(GET|HEAD) .*", Role.READ),
    # These take a body, and change nothing.
    (r"POST /(search|shots/export)", Role.READ),
]


def role_needed(method: str, path: str) -> Role | None:
    """None for what anyone who can reach the server may ask."""
    request = f"{method} {path}"
    roles = (role for pattern, role in _RULES if re.fullmatch(pattern, request, re.DOTALL))
    return next(roles, Role.EDIT)
