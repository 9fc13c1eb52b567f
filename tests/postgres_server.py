"""Starts PostgreSQL and PgBouncer on loopback, for the tests and the benchmarks."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
import textwrap
from pathlib import Path
from urllib.parse import urlsplit

PASSWORD = "s3cret-word"
_SEARCH_PATH = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), os.environ["PATH"]]
INITDB = shutil.which("initdb", path=os.pathsep.join(_SEARCH_PATH))
PGBOUNCER = shutil.which("pgbouncer", path=os.pathsep.join([*_SEARCH_PATH, "/usr/sbin"]))
_USER = "nobody" if os.geteuid() == 0 else None  # neither server runs as root


def find_free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def start_postgres(is_standby=False):
    """Yield the URL of a new server in a temporary directory."""
    port = find_free_port()
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "password").write_text(PASSWORD)
        if _USER:
            shutil.chown(directory, _USER)

        def run_program(program, *arguments):
            command = [Path(INITDB).with_name(program), "-D", "data", *arguments]
            subprocess.run(
                command, user=_USER, cwd=directory, check=True, stdout=subprocess.DEVNULL
            )

        # The collation differs from DuckDB's, so that tests detect a dependence on it.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        run_program(
            "initdb", "-U", "admin", "--auth=password", "--pwfile=password", "--no-sync", *locale
        )
        if is_standby:
            Path(directory, "data", "standby.signal").touch()
        run_program("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            yield f"postgresql://admin:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run_program("pg_ctl", "stop", "--mode=immediate")


@contextlib.contextmanager
def start_pgbouncer(url, pool_mode="transaction"):
    """Yield the URL of a PgBouncer that rotates three connections to `url`."""
    server_port, port = urlsplit(url).port, find_free_port()
    settings = f"""
        [databases]
        postgres = host=127.0.0.1 port={server_port}
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = {port}
        unix_socket_dir =
        auth_type = plain
        auth_file = users
        pool_mode = {pool_mode}
        default_pool_size = 3
        server_round_robin = 1
        log_connections = 0
        log_disconnections = 0
        log_stats = 0
    """
    with tempfile.TemporaryDirectory() as directory:
        Path(directory, "ini").write_text(textwrap.dedent(settings))
        Path(directory, "users").write_text(f'"admin" "{PASSWORD}"')
        if _USER:
            shutil.chown(directory, _USER)
        command = [PGBOUNCER, "ini"]
        with subprocess.Popen(
            command, user=_USER, cwd=directory, stderr=subprocess.PIPE
        ) as process:
            try:
                assert any(b"process up" in line for line in process.stderr)
                yield url.replace(f":{server_port}/", f":{port}/")
            finally:
                process.kill()
