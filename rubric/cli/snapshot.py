"""`rubric snapshot`."""

import re
from pathlib import Path

import click

from rubric.model.errors import CannotCheckError, RubricError


@click.command("snapshot")
@click.argument("folder", default=".", type=click.Path(path_type=Path))
@click.option("--package", "packages", multiple=True, metavar="NAME", help="Only this package.")
@click.option("--output", "-o", type=click.Path(path_type=Path), help="Write to this file.")
def command(folder: Path, packages: tuple[str, ...], output: Path | None) -> None:
    """Write a project's public API, for `rubric score --api-snapshot`."""
    from contextlib import ExitStack

    from rubric.change.globs import path_matcher
    from rubric.change.languages import languages_in
    from rubric.engine.catalog import rule_files
    from rubric.facts.snapshot_file import SCRIPTS, dumps
    from rubric.host.interpreter import deep_recursion
    from rubric.model.change import Change
    from rubric.model.context import Context
    from rubric.sources.inputs import load
    from rubric.sources.settings import settings_for

    if folder.is_file():
        raise RubricError(
            f"{folder} is a file; give the project's folder, and --package for a part"
        )
    if (folder / "__init__.py").is_file():
        name = folder.resolve().name
        raise RubricError(f"{folder} is a package; give the folder above it and --package {name}")
    with deep_recursion(), ExitStack() as cleanup:
        tree = load(folder, cleanup, name=folder.name).tree
        unchanged = Change(tree, tree, ())
        settings = settings_for(unchanged, rule_files())
        is_excluded = path_matcher(settings.exclude)
        context = Context(
            change=unchanged, settings=settings, is_excluded=is_excluded, cleanup=cleanup
        )
        providers = (language.exports for language in languages_in(context.after))
        try:
            names = {k: x for read in providers for k, x in read(context.after, packages).items()}
        except CannotCheckError as error:
            raise RubricError(str(error)) from error
    for package in packages:
        if not any(re.match(rf"(?:{SCRIPTS})?{re.escape(package)}(?:[.:/]|$)", x) for x in names):
            raise RubricError(f"there is no package or module {package} with public names")
    if not names:
        raise RubricError("there is no module with public names to take a snapshot of")
    text = dumps(dict(sorted(names.items())))
    if output is None:
        click.echo(text, nl=False)
        return
    try:
        output.write_text(text, "utf-8", newline="\n")
    except OSError as error:
        raise RubricError(f"cannot write {output}: {error.strerror}") from error
