"""TypeScript's providers, for JavaScript too. Each loads its analysis when it is first asked."""

from rubric.facts.language import Language

LANGUAGE = Language(
    name="TypeScript",
)
