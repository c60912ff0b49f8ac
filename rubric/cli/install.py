"""`rubric install`."""

import click

from rubric.cli import _shared as shared


@click.command("install")
@click.argument("language", type=click.Choice(["typescript"]))
def command(language: str) -> None:
    """Fetch what TypeScript and JavaScript are checked with, once, through your npm.

    The compiler and Node's types go to your data folder, and no project is touched.
    """
    from rubric.integrations.setup.typescript import install
    from rubric.render.wording import printable

    shared.echo(printable(f"TypeScript {install()}"))
