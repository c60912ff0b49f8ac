"""The options with which the compiler checks a project, made from the project's own."""

import posixpath
from typing import Any

from rubric.model.context import Context, Side, memoized
from rubric.task import task_of
from rubric.typescript.semantic.configs import Config, config_for, strings
from rubric.typescript.semantic.files import mount_of
from rubric.typescript.semantic.installed import compiler_version, unread_packages
from rubric.typescript.semantic.modules import source_aliases

_STRICT = (
    *("noImplicitAny", "noImplicitThis", "strictBindCallApply", "strictBuiltinIteratorReturn"),
    *("strictFunctionTypes", "strictNullChecks", "strictPropertyInitialization"),
    "useUnknownInCatchVariables",
)
_CHECKS = (
    *("strict", *_STRICT, "checkJs", "exactOptionalPropertyTypes", "noFallthroughCasesInSwitch"),
    *("noImplicitOverride", "noImplicitReturns", "noPropertyAccessFromIndexSignature"),
    *("noUncheckedIndexedAccess", "noUnusedLocals", "noUnusedParameters"),
)
_KEPT = (
    *("allowArbitraryExtensions", "allowImportingTsExtensions", "allowUmdGlobalAccess"),
    *("allowUnreachableCode", "allowUnusedLabels", "customConditions", "erasableSyntaxOnly"),
    *("experimentalDecorators", "isolatedModules", "jsx", "jsxFactory", "jsxFragmentFactory"),
    *("jsxImportSource", "lib", "module", "moduleDetection", "moduleResolution", "moduleSuffixes"),
    *("resolvePackageJsonExports", "resolvePackageJsonImports", "rewriteRelativeImportExtensions"),
    *("target", "types", "useDefineForClassFields", "verbatimModuleSyntax"),
)
"""The others that bear on checking. None can run code, write a file or silence the check."""
_DEFAULTS = {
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


def checks_of(side: Side, config: Config | None) -> frozenset[str]:
    """Return the checks that a config turns on, with those that `strict` stands for."""
    if config is None:
        return frozenset()
    own = config.options
    # It is the default from TypeScript 6 on, and nearly every published base sets it.
    is_strict = own.get("strict")
    if is_strict is None:
        is_strict = config.missing_bases or (compiler_version(side, config.path) or (5,)) >= (6,)
    return frozenset(x for x in _CHECKS if own.get(x, is_strict and x in ("strict", *_STRICT)))


@memoized
def checks_for(side: Side, path: str) -> frozenset[str]:
    """Return those that hold for a file. A patch can add to them, and so can the task."""
    context, config = side.context, config_for(side, path)
    file = context.change.by_path.get(path)
    old_path = file.old_path if file and file.old_path else path
    old = checks_of(context.before, config_for(context.before, old_path))
    return checks_of(side, config) | old | _ordered(context)


def is_covered(side: Side, path: str) -> bool:
    """Tell whether a config takes in a file, or would have before the patch."""
    configs = (config_for(x, path) for x in (side, side.context.before))
    return any(config and config.covers(path) for config in configs)


@memoized
def _ordered(context: Context) -> frozenset[str]:
    return frozenset(("strict", *_STRICT) if task_of(context).requires("strict types") else ())


def compiler_options(side: Side, path: str, *, loose_js: bool) -> dict[str, Any]:
    """`loose_js` is for JavaScript that the project does not check itself."""
    config, mount = config_for(side, path), mount_of(side.context)
    own, checks = config.options if config else {}, checks_for(side, path)
    options = _DEFAULTS | {name: own[name] for name in _KEPT if name in own} | _FIXED
    options |= {name: name in checks and not loose_js for name in _CHECKS}
    if (types := strings(options["types"])) != ["*"] and unread_packages(side, path):
        # Node's types often come in through a package.
        options["types"] = [*types, "node"]
    # TypeScript 7 has dropped ES5, the older ways to resolve a module, and baseUrl.
    if str(options["target"]).lower() in ("es3", "es5"):
        options["target"] = "es2015"
    if loose_js or str(options.get("module")).lower() not in _NODE_MODULES:
        options |= {"module": "preserve", "moduleResolution": "bundler"}
    if loose_js:
        options |= {"checkJs": True, "target": "esnext", "types": ["*"]}
    if loose_js or not is_covered(side, path):
        options.pop("lib", None)
    everything = {"*": [f"{own['baseUrl']}/*"]} if "baseUrl" in own else {}

    def mounted(paths: list[str]) -> list[str]:
        return [posixpath.normpath(f"{mount}/{path}") for path in paths]

    aliases = {**everything, **source_aliases(side, path), **own.get("paths", {})}
    options["paths"] = {name: mounted(paths) for name, paths in aliases.items()}
    return options | {x: mounted(own[x]) for x in ("rootDirs", "typeRoots") if x in own}
