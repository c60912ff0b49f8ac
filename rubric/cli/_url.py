"""The check for an option that names a server."""

import re

import click


def checked_url(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    # The value is not quoted, since it may hold a password.
    if given is not None and not re.fullmatch(r"https?://[^\s/]\S*", given.strip()):
        raise click.BadParameter("give a whole address, which starts with https:// or http://")
    return given and given.strip()
