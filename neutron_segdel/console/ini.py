"""Ini files as oslo.config reads them."""

from collections.abc import Mapping
import configparser
import pathlib

Sections = Mapping[str, Mapping[str, object]]


def new(*layers: str | Sections) -> configparser.ConfigParser:
    """Merge ini text or plain values, each layer over those before it."""
    # To oslo.config, [DEFAULT] is a section like any other.
    ini = configparser.ConfigParser(interpolation=None, default_section='')
    for layer in layers:
        if isinstance(layer, str):
            ini.read_string(layer)
            continue
        # To oslo.config, "$" starts a reference to another option.
        ini.read_dict({name: {key: str(value).replace('$', '$$')
                              for key, value in section.items()}
                       for name, section in layer.items()})
    return ini


def write(path: pathlib.Path, *layers: str | Sections,
          header: str = '') -> pathlib.Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open('w') as file:
        file.write(header)
        new(*layers).write(file)
    return path
