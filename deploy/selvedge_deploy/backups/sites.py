"""The three places where a control plane may be, and what each needs around a backup and a restore."""

import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from pathlib import Path

from selvedge.tls.files import write_private
from selvedge_deploy.errors import StackError
from selvedge_deploy.folder import DataFolder, State
from selvedge_deploy.install import layout, services
from selvedge_deploy.install.plan import Plan
from selvedge_deploy.ports import PLATFORM_ZONE
from selvedge_deploy.postgres import Postgres
from selvedge_deploy.redis import Redis
from selvedge_deploy.sockets import make_socket_folder
from selvedge_deploy.whereabouts import Place, local_folder, place_of


class Site:
    """A control plane that the environment describes. Stopping and starting it is the operator's business."""

    next_step = "Start the API and the workers. The edges then take the restored state."

    def to_save(self) -> AbstractContextManager[Mapping[str, str]]:
        """Its settings, which work while the block lasts."""
        return nullcontext({})

    def to_restore(self, files: Mapping[str, str]) -> AbstractContextManager[Mapping[str, str]]:
        """The same, but as they will be once it has taken the backup's files."""
        return self.to_save()

    def files(self) -> dict[str, str]:
        return {}

    def take(self, files: Mapping[str, str]) -> None:
        """Keeps those of the backup's files that are for such a site."""

    def stop(self) -> None:
        """Stops the API and the workers."""

    def prepare(self) -> None:
        """Fits the restored database to this site."""

    def start(self) -> None:
        """Starts what `stop` stopped."""


class Installation(Site):
    next_step = "The control plane is running, and the edges are taking the restored state."

    def to_save(self) -> AbstractContextManager[Mapping[str, str]]:
        return nullcontext(layout.environment())

    def to_restore(self, files: Mapping[str, str]) -> AbstractContextManager[Mapping[str, str]]:
        taken = layout.parse_settings(self._settings_to_take(files), f"the backup's {layout.OWN_SETTINGS.name}")
        return nullcontext(layout.environment() | taken)

    def files(self) -> dict[str, str]:
        return {layout.OWN_SETTINGS.name: layout.OWN_SETTINGS.read_text()} if layout.OWN_SETTINGS.exists() else {}

    def take(self, files: Mapping[str, str]) -> None:
        if text := self._settings_to_take(files):
            layout.write_for_service(layout.OWN_SETTINGS, text)

    def stop(self) -> None:
        services.stop_control_plane()

    def prepare(self) -> None:
        from selvedge_deploy.install import provision  # needs Django

        provision.prepare(Plan.load())

    def start(self) -> None:
        services.start_control_plane()

    def _settings_to_take(self, files: Mapping[str, str]) -> str:
        if layout.read_settings(layout.OWN_SETTINGS):
            return ""
        return layout.for_another_machine(files.get(layout.OWN_SETTINGS.name, ""))


class LocalFolder(Site):
    next_step = "Start it with `selvedge up`."

    def __init__(self, folder: DataFolder) -> None:
        self._folder = folder

    def to_save(self) -> AbstractContextManager[Mapping[str, str]]:
        if not self._folder.state_file.exists():
            raise StackError(f"{self._folder.path} holds no stack.")
        try:
            return nullcontext(self._folder.running_environment())
        except StackError:
            return self.to_restore({})

    @contextmanager
    def to_restore(self, files: Mapping[str, str]) -> Iterator[Mapping[str, str]]:
        folder = self._folder
        with folder.claimed(), ExitStack() as teardown:
            saved = files.get(folder.state_file.name)
            state = State.parse(saved, "The backup's state.json") if saved else folder.load_state()
            sockets = make_socket_folder()
            teardown.callback(shutil.rmtree, sockets, ignore_errors=True)
            postgres = Postgres(folder.path / "postgres", sockets, folder.log("postgres"))
            redis = Redis(sockets, folder.log("redis"))
            for service in (postgres, redis):
                teardown.callback(service.stop)
                service.start()
            for name in [name for name in os.environ if name.startswith("PG")]:
                del os.environ[name]
            yield {
                "SELVEDGE_LOCAL": "1",
                "SELVEDGE_DATABASE_URL": postgres.url,
                "SELVEDGE_REDIS_URL": redis.url,
                "SELVEDGE_SECRET_KEY": state.secret_key,
                "SELVEDGE_WRAPPING_KEY_FILE": str(folder.key_file),
                "SELVEDGE_URL": "http://localhost",
                "SELVEDGE_PLATFORM_ZONE": PLATFORM_ZONE,
            }

    def files(self) -> dict[str, str]:
        return {self._folder.state_file.name: self._folder.state_file.read_text()}

    def take(self, files: Mapping[str, str]) -> None:
        if saved := files.get(self._folder.state_file.name):
            write_private(self._folder.state_file, saved.encode())


def find_site(data_dir: Path | None) -> Site:
    match place_of(data_dir):
        case Place.ENVIRONMENT:
            return Site()
        case Place.INSTALLATION:
            return Installation()
        case Place.LOCAL_STACK:
            return LocalFolder(local_folder(data_dir))
