"""The user's shortcut to the window: a desktop entry, a macOS bundle or a Start menu link."""

import os
import platform
import plistlib
import re
import shlex
import shutil
import sys
from pathlib import Path

from faceviz.errors import InputError
from faceviz.storage.atomic import replacing
from faceviz.storage.locations import resource
from faceviz.storage.outputs import writing

APP_ID = "faceviz.window"
_LAUNCHER = "faceviz-window"
_ABOUT = "See why two face photos score as they do"


def installed_launcher() -> Path:
    """Find the window's launcher in the installer's record: an environment, `--user` and pipx each put it elsewhere."""
    from importlib import metadata

    for distribution in metadata.distributions(name="faceviz"):
        for file in distribution.files or ():
            path = Path(str(file.locate())).resolve()
            if file.name in (_LAUNCHER, f"{_LAUNCHER}.exe") and path.is_file():
                return path
    raise InputError(f"{_LAUNCHER}: this Python does not have it. In faceviz's folder, run `pip install .` first.")


def shortcut_path(system: str = sys.platform) -> Path:
    if system == "win32":
        from win32com.shell import shell, shellcon

        # What the Microsoft Store's Python writes to the Start menu's folder, no other program can see.
        is_from_store = "PythonSoftwareFoundation" in sys.base_prefix
        folder = shellcon.CSIDL_DESKTOPDIRECTORY if is_from_store else shellcon.CSIDL_PROGRAMS
        return Path(shell.SHGetFolderPath(0, folder, None, 0)) / "faceviz.lnk"
    if system == "darwin":
        return Path.home() / "Applications" / "faceviz.app"
    chosen = Path(os.environ.get("XDG_DATA_HOME", ""))
    return (chosen if chosen.is_absolute() else Path.home() / ".local" / "share") / "applications" / "faceviz.desktop"


def add_shortcut(launcher: Path, system: str = sys.platform) -> Path:
    path = shortcut_path(system)
    if path.exists():
        _require_ours(path, system)
    with writing([] if system == "darwin" else [path], [launcher]):
        {"win32": _write_link, "darwin": _write_bundle}.get(system, _write_desktop_entry)(path, launcher)
    return path


def remove_shortcut(system: str = sys.platform) -> Path | None:
    """Remove the shortcut and return its path, or None if there was none."""
    path = shortcut_path(system)
    if not os.path.lexists(path):
        return None
    try:
        _require_ours(path, system)
        if system == "darwin":
            shutil.rmtree(path)
        else:
            path.unlink()
    except OSError as error:
        raise InputError(f"{path}: cannot be removed ({error.strerror or error}). Delete it by hand.") from error
    return path


def _write_desktop_entry(path: Path, launcher: Path) -> None:
    # The format forbids "=" in a program's path, and GNOME looks for the program before it reads "%%" as "%".
    command = ["/bin/sh", "-c", 'exec "$0" "$@"'] if re.search("[=%]", str(launcher)) else []
    keys = {
        "Type": "Application",
        "Name": "faceviz",
        "Comment": _ABOUT,
        "Exec": " ".join([*map(_quoted, [*command, str(launcher)]), "%F"]),
        "TryExec": str(launcher),  # Hides the entry once faceviz is uninstalled.
        "Icon": str(resource("icons", "faceviz.png")),
        "Terminal": "false",
        "Categories": "Science;ImageProcessing;",
        "Keywords": "face;pose;verification;",
        "StartupWMClass": "faceviz",
    }
    escapes = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
    text = "[Desktop Entry]\n" + "".join(f"{key}={value.translate(escapes)}\n" for key, value in keys.items())
    try:
        _write(path, text.encode())
    except UnicodeEncodeError as error:
        raise InputError(f"{launcher}: a desktop entry needs a path in UTF-8. Install faceviz elsewhere.") from error


def _quoted(argument: str) -> str:
    """Quote as the Desktop Entry Specification does for `Exec`, which is not as a shell does."""
    return '"' + re.sub(r'(["`$\\])', r"\\\1", argument).replace("%", "%%") + '"'


def _write_bundle(path: Path, launcher: Path) -> None:
    information = {
        "CFBundleName": "faceviz",
        "CFBundleIdentifier": APP_ID,
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": "faceviz",
        "CFBundleIconFile": "faceviz.icns",
        "NSHighResolutionCapable": True,
        # Without it, macOS takes a script for an Intel program.
        "LSArchitecturePriority": [platform.machine()],
    }
    contents = path / "Contents"
    _write(contents / "Info.plist", plistlib.dumps(information))
    _write(contents / "Resources" / "faceviz.icns", resource("icons", "faceviz.icns").read_bytes())
    script = f'#!/bin/sh\nexec {shlex.quote(str(launcher))} "$@"\n'
    _write(contents / "MacOS" / "faceviz", os.fsencode(script), mode=0o755)


def _require_ours(path: Path, system: str) -> None:
    file = path / "Contents" / "Info.plist" if system == "darwin" else path
    mark = APP_ID.encode() if system == "darwin" else _ABOUT.encode("utf-16-le" if system == "win32" else "utf-8")
    if not (file.is_file() and mark in file.read_bytes()):
        raise InputError(f"{path}: was not made by `faceviz shortcut`, so it is left alone. Move it away.")


def _write_link(path: Path, launcher: Path) -> None:
    import pythoncom
    from win32com.propsys import propsys, pscon
    from win32com.shell import shell

    link = pythoncom.CoCreateInstance(shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink)
    link.SetPath(str(launcher))
    link.SetDescription(_ABOUT)
    link.SetWorkingDirectory(str(Path.home()))
    link.SetIconLocation(str(resource("icons", "faceviz.ico")), 0)
    # The launcher gives its process the same name, so the taskbar joins the window to a pinned link.
    properties = link.QueryInterface(propsys.IID_IPropertyStore)
    properties.SetValue(pscon.PKEY_AppUserModel_ID, propsys.PROPVARIANTType(APP_ID))
    properties.Commit()
    with replacing(path) as temporary:
        try:
            link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(temporary), 0)
        except pythoncom.com_error as error:
            raise OSError(error.strerror) from error


def _write(path: Path, contents: bytes, mode: int = 0o644) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(contents)
        temporary.chmod(mode)
