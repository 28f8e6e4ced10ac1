"""Gives each tuned Triton kernel its config. `tunedb dispatch` made this module. Do not edit it.

Import it before the first launch. A size that was not tuned gets the best config of the nearest one that was, among
those that the kernel's own pruning allows. Triton asks once for each key, so a launch costs nothing more.
"""

from __future__ import annotations

import ast
import copy
import hashlib
import inspect
import math
import sys
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

# For each key that was tuned: the values of its axes, and its best configs in their order.
Table = list[tuple[dict[str, str], list[dict[str, str]]]]
_OPTIONS = {"num_warps": None, "num_stages": None, "num_ctas": 1, "maxnreg": None}


def text_of(value: object) -> str:
    value = getattr(value, "value", value) if type(value).__name__ == "constexpr" else value
    return str(getattr(value, "__name__", value))


def values_of(config: Any) -> dict[str, Any]:
    options = {name: getattr(config, name, None) for name in _OPTIONS}
    return {**config.kwargs, **{name: value for name, value in options.items() if value not in (None, _OPTIONS[name])}}


def texts_of(config: Any) -> dict[str, str]:
    return {name: text_of(value) for name, value in values_of(config).items()}


def key_of(config: Any) -> str:
    return str(sorted(texts_of(config).items()))


def config_with(configs: list[Any], texts: dict[str, str]) -> Any:
    """Returns the config with these values. One that is not listed is made from the values of those that are."""
    if listed := [config for config in configs if texts_of(config) == texts]:
        return listed[0]
    objects = {(name, text_of(value)): value for config in configs for name, value in values_of(config).items()}
    if not all(entry in objects for entry in texts.items()):
        return None
    config = copy.copy(configs[0])
    config.kwargs = {name: objects[name, text] for name, text in texts.items() if name not in _OPTIONS}
    for name, default in _OPTIONS.items():
        setattr(config, name, objects[name, texts[name]] if name in texts else default)
    return config


def axes_of(tuner: Any, keywords: dict[str, Any]) -> dict[str, str]:
    """Returns what Triton's key is made of: the `key` arguments, and the dtype of each argument that has one."""
    given = {**tuner.nargs, **keywords}
    axes = {name: text_of(given.get(name, "default")) for name in tuner.keys}
    dtypes = [str(given[name].dtype) for name in tuner.arg_names if hasattr(given.get(name), "dtype")]
    return {**axes, "dtypes": "-".join(name.removeprefix("torch.") for name in dtypes) or "none"}


def _function_in(kernel: Any) -> Any:
    while hasattr(kernel, "fn") and type(kernel).__module__ != "builtins" and not inspect.ismodule(kernel):
        kernel = kernel.fn
    return kernel if inspect.isfunction(kernel) else None


def source_of(kernel: Any, seen: set[object] | None = None) -> str:
    """Returns the code of a kernel, and of the functions and constants that it names, without comments or configs."""
    function, seen = _function_in(kernel), set() if seen is None else seen
    if function is None or function in seen or function.__module__.partition(".")[0] == "triton":
        return ""
    seen.add(function)
    tree: Any = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    tree.decorator_list = [node for node in tree.decorator_list if "autotune" not in ast.unparse(node)]
    parts = [ast.unparse(tree)]
    scope = {**function.__globals__, **inspect.getclosurevars(function).nonlocals}
    for node in (node for statement in tree.body for node in ast.walk(statement)):
        is_attribute = isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        name = getattr(getattr(node, "value", None) if is_attribute else node, "id", None)
        value = None if name in function.__code__.co_varnames else scope.get(name)
        value = getattr(value, getattr(node, "attr", ""), None) if is_attribute else value
        if type(value).__name__ in ("constexpr", "int", "float", "bool", "str"):
            parts.append(text_of(value))
        elif hasattr(value, "fn"):
            parts.append(source_of(value, seen))
    return "\n".join(parts)


def identity_of(tuner: Any) -> tuple[str, str, str]:
    """Returns the kernel's name, a digest of its source, and the model of the current GPU."""
    torch = sys.modules.get("torch")
    model = torch.cuda.get_device_name() if torch and torch.cuda.is_available() else ""
    return _function_in(tuner).__name__, hashlib.sha256(source_of(tuner).encode()).hexdigest()[:16], model


def allowed_among(tuner: Any, configs: list[Any], keywords: dict[str, Any], prune: Callable[..., Any]) -> list[Any]:
    listed, tuner.configs = tuner.configs, configs
    try:
        return list(prune(tuner, keywords))
    finally:
        tuner.configs = listed


def replace_tuning(choose: Callable[[Any, dict[str, Any], Callable[..., Any]], Any]) -> None:
    """Has Triton ask `choose` at each key that it does not know. If that gives None, Triton tunes as usual."""
    triton = __import__("triton.runtime.autotuner")
    kind = triton.runtime.autotuner.Autotuner
    prune: Any = getattr(kind, "prune_configs", None)
    bench: Any = getattr(kind, "_bench", None)
    if not (prune and bench) or tuple(map(int, triton.__version__.split(".")[:2])) < (3, 2):
        raise RuntimeError(f"tunedb does not know the tuner of Triton {triton.__version__}; use Triton 3.2 to 3.9")

    def prune_to_choice(tuner: Any, keywords: dict[str, Any]) -> Any:
        # A launch says warmup=False. Anything else only compiles.
        chosen = choose(tuner, keywords, prune) if keywords.get("warmup") is False else None
        tuner.has_chosen = chosen is not None
        if chosen is None:
            return prune(tuner, keywords)
        # Triton zeroes the `reset_to_zero` arguments when it has tuned, and programs rely on that.
        tuner.pre_hook({**tuner.nargs, **keywords, **chosen.all_kwargs()}, reset_only=True)
        return [chosen]

    def bench_unless_chosen(tuner: Any, *arguments: Any, **keywords: Any) -> Any:
        return [0.0] * 3 if getattr(tuner, "has_chosen", False) else bench(tuner, *arguments, **keywords)

    kind.prune_configs, kind._bench = prune_to_choice, bench_unless_chosen


def _distance(axes: dict[str, str], tuned: dict[str, str]) -> float:
    """Sizes are as far apart as their logarithms. Any other axis must be equal."""
    gaps = [(value, tuned.get(name, "")) for name, value in axes.items() if value != tuned.get(name)]
    if not all(a.isdigit() and b.isdigit() for a, b in gaps):
        return math.inf
    return sum(abs(math.log((int(a) + 1) / (int(b) + 1))) for a, b in gaps)


def use_tables(tables: dict[tuple[str, str, str], Table]) -> None:
    def choose(tuner: Any, keywords: dict[str, Any], prune: Callable[..., Any]) -> Any:
        name, source, _ = identity = identity_of(tuner)
        axes = axes_of(tuner, keywords)
        rows = [row for row in tables.get(identity, ()) if _distance(axes, row[0]) < math.inf]
        rows.sort(key=lambda row: _distance(axes, row[0]))
        ranked = [config for _, best in rows for texts in best if (config := config_with(tuner.configs, texts))]
        if ranked:
            listed = set(map(key_of, tuner.configs))
            unlisted = [config for config in ranked if key_of(config) not in listed]
            allowed = allowed_among(tuner, [*tuner.configs, *unlisted], keywords, prune)
            by_texts = {key_of(config): config for config in allowed}
            found = (by_texts.get(key_of(config)) for config in ranked)
            return next(filter(None, found), allowed[0])
        if known := [key for key in tables if key[0] == name]:
            has_changed = all(key[1] != source for key in known)
            cause = "has changed since it was tuned" if has_changed else f"was not tuned on this GPU for {axes}"
            warnings.warn(f"{name} {cause}, so Triton tunes it; run `tunedb triton` again", stacklevel=2)
        return None

    replace_tuning(choose)
