"""The options with which the compiler checks a project, made from the project's own."""

import posixpath
from collections.abc import Mapping
from typing import Any

from rubric.typescript.semantic.configs import Config

_KEPT = frozenset(
    {
        *("allowArbitraryExtensions", "allowImportingTsExtensions", "allowUmdGlobalAccess"),
        *("allowUnreachableCode", "allowUnusedLabels", "checkJs", "customConditions"),
        *("erasableSyntaxOnly", "exactOptionalPropertyTypes", "experimentalDecorators"),
        *("isolatedModules", "jsx", "jsxFactory", "jsxFragmentFactory", "jsxImportSource", "lib"),
        *("module", "moduleDetection", "moduleResolution", "moduleSuffixes"),
        *("noFallthroughCasesInSwitch", "noImplicitAny", "noImplicitOverride"),
        *("noImplicitReturns", "noImplicitThis", "noPropertyAccessFromIndexSignature"),
        *("noUncheckedIndexedAccess", "noUnusedLocals", "noUnusedParameters"),
        *("resolvePackageJsonExports", "resolvePackageJsonImports"),
        *("rewriteRelativeImportExtensions", "strict", "strictBindCallApply"),
        *("strictBuiltinIteratorReturn", "strictFunctionTypes", "strictNullChecks"),
        *("strictPropertyInitialization", "target", "types", "useDefineForClassFields"),
        *("useUnknownInCatchVariables", "verbatimModuleSyntax"),
    }
)
"""Those that bear on checking. None of them can run code, write a file or silence the check."""
_DEFAULTS = {
    "strict": False,
    "target": "esnext",
    "jsx": "preserve",
    "types": ["*"],
    "allowImportingTsExtensions": True,
}
_FIXED = {
    "noEmit": True,
    "allowJs": True,
    "resolveJsonModule": True,
    "skipLibCheck": True,
    "noUncheckedSideEffectImports": False,
}
_NODE_MODULES = ("node16", "node18", "node20", "nodenext")


def compiler_options(
    config: Config | None, mount: str, members: Mapping[str, list[str]], *, loose_js: bool
) -> dict[str, Any]:
    """`members` are more aliases. `loose_js` is for JavaScript that the project does not check."""
    own = config.options if config else {}
    options = _DEFAULTS | {name: own[name] for name in sorted(_KEPT) if name in own} | _FIXED
    # TypeScript 7 has dropped ES5, the older ways to resolve a module, and baseUrl.
    if str(options["target"]).lower() in ("es3", "es5"):
        options["target"] = "es2015"
    if loose_js or str(options.get("module")).lower() not in _NODE_MODULES:
        options |= {"module": "preserve", "moduleResolution": "bundler"}
    if loose_js:
        options = {k: v for k, v in options.items() if not k.startswith(("strict", "noImplicit"))}
        options |= {"strict": False, "checkJs": True, "target": "esnext", "types": ["*"]}
        options.pop("lib", None)
    everything = {"*": [f"{own['baseUrl']}/*"]} if "baseUrl" in own else {}

    def mounted(paths: list[str]) -> list[str]:
        return [posixpath.normpath(f"{mount}/{path}") for path in paths]

    aliases = {**everything, **members, **own.get("paths", {})}
    options["paths"] = {name: mounted(paths) for name, paths in aliases.items()}
    return options | {x: mounted(own[x]) for x in ("rootDirs", "typeRoots") if x in own}
