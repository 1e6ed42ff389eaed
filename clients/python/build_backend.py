"""Builds the wheel and the sdist with the standard library, so that pip needs no network."""
from __future__ import annotations

import base64
import hashlib
import re
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

HERE = Path(__file__).parent
PROJECT = dict(re.findall(r'^([\w-]+) = "(.*)"$', (HERE / "pyproject.toml").read_text(), re.M))
RELEASE = f"{PROJECT['name']}-{PROJECT['version']}"
METADATA = f"""Metadata-Version: 2.1
Name: {PROJECT['name']}
Version: {PROJECT['version']}
Summary: {PROJECT['description']}
License: {PROJECT['license']}
Requires-Python: {PROJECT['requires-python']}
Classifier: Typing :: Typed
""".encode()
WHEEL = b"Wheel-Version: 1.0\nGenerator: airlock\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def read_files(*patterns: str) -> dict[str, bytes]:
    paths = sorted(path for pattern in patterns for path in HERE.glob(pattern))
    return {path.relative_to(HERE).as_posix(): path.read_bytes() for path in paths}


def record_line(name: str, contents: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(contents)}\n"


def write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info = f"{RELEASE}.dist-info"
    files = {**files, f"{info}/METADATA": METADATA, f"{info}/WHEEL": WHEEL,
             f"{info}/LICENSE": (HERE / "LICENSE").read_bytes()}
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    name = f"{RELEASE}-py3-none-any.whl"
    with zipfile.ZipFile(Path(folder, name), "w") as wheel:
        for path, contents in {**files, f"{info}/RECORD": record.encode()}.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o100644 << 16
            wheel.writestr(entry, contents, zipfile.ZIP_DEFLATED)
    return name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: object = None) -> str:
    return write_wheel(wheel_directory, read_files("airlock/*.py", "airlock/py.typed"))


def build_editable(wheel_directory: str, config_settings: object = None,
                   metadata_directory: object = None) -> str:
    return write_wheel(wheel_directory, {"airlock.pth": bytes(HERE.resolve()) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    files = read_files("airlock/*.py", "airlock/py.typed", "*.py", "pyproject.toml", "LICENSE")
    name = f"{RELEASE}.tar.gz"
    with tarfile.open(Path(sdist_directory, name), "w:gz") as archive:
        for path, contents in {**files, "PKG-INFO": METADATA}.items():
            entry = tarfile.TarInfo(f"{RELEASE}/{path}")
            entry.size = len(contents)
            archive.addfile(entry, BytesIO(contents))
    return name
