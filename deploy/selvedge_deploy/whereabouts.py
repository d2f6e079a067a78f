"""Which control plane an operator's command is for, and how the command gets at it."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum, auto
from pathlib import Path

import django
from django.core.exceptions import ImproperlyConfigured
from django.db import OperationalError, connection

from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder, default_folder
from selvedge_deploy.install import layout


class Place(Enum):
    ENVIRONMENT = auto()
    INSTALLATION = auto()
    LOCAL_STACK = auto()


def place_of(data_dir: Path | None) -> Place:
    if data_dir:
        return Place.LOCAL_STACK
    if "SELVEDGE_DATABASE_URL" in os.environ:
        return Place.ENVIRONMENT
    is_installed = (layout.UNITS / layout.TARGET).exists()  # unlike its settings, any user can see that
    return Place.INSTALLATION if is_installed and not os.environ.get("SELVEDGE_DATA") else Place.LOCAL_STACK


def local_folder(data_dir: Path | None) -> DataFolder:
    return DataFolder(data_dir or default_folder())


def running_settings(data_dir: Path | None) -> Mapping[str, str]:
    """Those that the environment lacks."""
    match place_of(data_dir):
        case Place.ENVIRONMENT:
            return {}
        case Place.INSTALLATION:
            return layout.environment()
        case Place.LOCAL_STACK:
            return local_folder(data_dir).running_environment()


@contextmanager
def django_with(settings: Mapping[str, str]) -> Iterator[None]:
    """Modules that use models can be imported only in the block."""
    os.environ.update(settings, DJANGO_SETTINGS_MODULE="selvedge.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise StackError(str(error)) from None
    from selvedge.api.errors import ApiError

    try:
        yield
    except ApiError as refusal:
        raise StackError(refusal.message) from None
    except (ImproperlyConfigured, OperationalError) as error:
        raise StackError(str(error)) from None
    finally:
        connection.close()
        connection.close_pool()  # type: ignore[attr-defined]
