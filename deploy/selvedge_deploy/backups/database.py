"""PostgreSQL's own programs, aimed at the database that Django's settings name."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import psycopg
from django.db import connection
from psycopg.conninfo import make_conninfo

from selvedge_deploy.errors import StackError
from selvedge_deploy.postgres import find_postgres_program

# Sessions outlast their clients for a moment.
LEAVING_SECONDS = 5
# Not the schema itself, which may be another role's.
_EMPTY_IT = b"""
    SET client_min_messages = error;
    DO $$ DECLARE statement text; BEGIN
        FOR statement IN
            SELECT format('DROP TABLE IF EXISTS %I CASCADE', tablename) FROM pg_tables
            WHERE schemaname = current_schema() AND tableowner = current_user
            UNION ALL
            SELECT format('DROP ROUTINE IF EXISTS %s CASCADE', oid::regprocedure) FROM pg_proc
            WHERE pronamespace = current_schema()::regnamespace AND pg_get_userbyid(proowner) = current_user
              AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = pg_proc.oid AND deptype = 'e')
        LOOP EXECUTE statement; END LOOP;
    END $$;
"""
_OTHER_SESSIONS = """
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid() AND usename IS NOT NULL
"""


class Database:
    def __init__(self) -> None:
        given = connection.get_connection_params()
        self._parameters = {name: value for name, value in given.items() if isinstance(value, str | int)}
        with self._session() as session:
            self._major = str(session.info.server_version // 10_000)
            tables = session.execute("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
            self.tables = {name for (name,) in tables}

    @property
    def is_ours(self) -> bool:
        return "changes_scope" in self.tables

    def refuse_if_in_use(self) -> None:
        deadline = time.monotonic() + LEAVING_SECONDS
        with self._session() as session:
            while sessions := session.execute(_OTHER_SESSIONS).rowcount:
                if time.monotonic() > deadline:
                    raise StackError(f"The database has other sessions ({sessions}). Stop the API and the workers.")
                time.sleep(0.1)

    def dump(self, snapshot: str, into: IO[bytes]) -> None:
        options = ["--format=custom", f"--snapshot={snapshot}", self._destination]
        with self._running("pg_dump", options, stdout=subprocess.PIPE) as dumping:
            assert dumping.stdout
            shutil.copyfileobj(dumping.stdout, into)

    def replace_with(self, dump: IO[bytes]) -> None:
        """In one transaction, whose COMMIT is sent only once pg_restore has ended well."""
        loading_options = ["--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", self._destination]
        with self._running("psql", loading_options, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as loading:
            script = loading.stdin
            assert script
            script.write(b"BEGIN;" + _EMPTY_IT)
            script.flush()
            options = ["--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--file=-"]
            with self._running("pg_restore", options, stdin=subprocess.PIPE, stdout=script) as unpacking:
                assert unpacking.stdin
                shutil.copyfileobj(dump, unpacking.stdin)
            script.write(b"COMMIT; ANALYZE;\n")

    @property
    def _destination(self) -> str:
        """Without the password, since anyone can read a command line."""
        return f"--dbname={make_conninfo('', **{**self._parameters, 'password': None})}"

    def _session(self) -> psycopg.Connection[Any]:
        try:
            return psycopg.connect(make_conninfo("", **self._parameters), autocommit=True)
        except psycopg.OperationalError as error:
            raise StackError(f"The database cannot be reached: {error}") from None

    @contextmanager
    def _running(self, program: str, options: list[str], **streams: Any) -> Iterator[subprocess.Popen[bytes]]:
        """If it fails, its own complaint takes the place of whatever that broke in the block."""
        command = [str(find_postgres_program(program, self._major)), *options]
        password = {"PGPASSWORD": str(self._parameters["password"])} if self._parameters.get("password") else {}
        with tempfile.TemporaryFile() as complaint:
            process = subprocess.Popen(command, stderr=complaint, env=os.environ | password, **streams)
            try:
                with suppress(BrokenPipeError), process:
                    yield process
            finally:
                process.wait()
                complaint.seek(0)
                if process.returncode > 0:
                    raise StackError(f"{program} failed: {complaint.read(2000).decode(errors='replace').strip()}")
            if process.returncode:
                raise StackError(f"{program} was ended by signal {-process.returncode}.")
