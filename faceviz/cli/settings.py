"""The flags for the methods' settings, which are made from what each method declares."""

import inspect
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from faceviz.cli.terminal import tell_warnings

if TYPE_CHECKING:
    from faceviz.engine.methods.setting import Setting
    from faceviz.workflows.study.settings import Settings

_GIVEN = "faceviz settings"


class CommandWithSettings(TyperCommand):
    """A command that also has those flags. They are made when they are first needed, since that loads the methods."""

    _params: list[Any]
    _has_flags: bool

    @property
    def params(self) -> list[Any]:
        if not self._has_flags:
            self._params, self._has_flags = [*self._params, *_flags()], True
        return self._params

    @params.setter
    def params(self, own: list[Any]) -> None:
        self._params, self._has_flags = own, False

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except Exception:  # An unknown flag may be that of a method which is left out.
            from faceviz.engine.methods.registry import BROKEN

            tell_warnings([*BROKEN.values()])
            raise


def chosen_settings(context: typer.Context, **fixed: Any) -> "Settings":
    """The settings from those flags, and from the command's own that bear a setting's name."""
    from faceviz.workflows.study.settings import Settings, declared_settings

    given, names = context.params | context.meta.get(_GIVEN, {}) | fixed, declared_settings()
    return Settings(**{name: value for name, value in given.items() if name in names and value is not None})


@cache
def _flags() -> list[Any]:
    from faceviz.engine.methods.registry import METHODS, settings_of

    def command() -> None: ...

    parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=_annotation(setting))
        for name, setting in settings_of(METHODS.values()).items()
    ]
    command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    app = typer.Typer(add_completion=False)
    app.command()(command)
    return typer.main.get_command(app).params


def _annotation(setting: "Setting") -> Any:
    kind, default = type(setting.default), setting.default
    if kind is tuple:
        kind, metavar, default = str, "A,B", ",".join(default)
    elif kind is bool:
        metavar, default = "", "on" if default else "off"
    else:
        metavar = {int: "N", float: "F"}.get(kind, "TEXT")
    choices = f" Of {', '.join(setting.choices)}." if setting.choices else ""
    words = f"{setting.help.rstrip('.')}.{choices} Default: {str(default).removesuffix('.0')}."
    option = typer.Option(help=words, metavar=metavar, rich_help_panel="Recipe", expose_value=False, callback=_keep)
    return Annotated[kind | None, option]


def _keep(context: typer.Context, flag: typer.CallbackParam, value: Any) -> None:
    context.meta.setdefault(_GIVEN, {})[flag.name] = value
