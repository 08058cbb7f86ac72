"""The `whowhere` command."""

import pkgutil
from importlib import import_module

import click

from whowhere import commands
from whowhere_core.errors import WhowhereError


class _Commands(click.Group):
    """Each module in `whowhere.commands` is the command of its name."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except WhowhereError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands)
@click.version_option(package_name="whowhere")
def main() -> None:
    """Who is on screen, when, and where."""
