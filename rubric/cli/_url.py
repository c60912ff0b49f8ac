"""The type of an option that names a server."""

import re
from typing import Any

import click


class _Url(click.ParamType):
    name = "url"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        # The value is not quoted, since it may hold a password.
        if not re.fullmatch(r"https?://[^\s/]+\S*", value.strip()):
            self.fail("give a whole address, which starts with https:// or http://", param, ctx)
        return str(value.strip())


URL = _Url()
