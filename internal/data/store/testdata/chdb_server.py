"""Serves chdb's ClickHouse engine over the part of the HTTP interface that the tests use.

Usage: python3 chdb_server.py PORT FOLDER, with chdb-core on PYTHONPATH. It has no users and no cluster.
"""

import sys
from contextlib import closing, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import NamedTemporaryFile
from urllib.parse import parse_qsl, urlsplit

from chdb import _chdb

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]

# With this, every partition is too large to drop. A request's own settings win.
PROFILE = {"max_partition_size_to_drop": "1"}


def run(body: bytes, settings: dict[str, str]) -> bytes:
    insert = settings.pop("query", None)
    settings.pop("wait_end_of_query", None)  # the HTTP layer's own, and always so here
    with closing(_chdb.connect(FOLDER)) as session, NamedTemporaryFile(buffering=0) as rows:
        session.query("SET " + ", ".join(f"{name} = '{value}'" for name, value in settings.items()), "TSV")
        if insert:  # within a statement, rows would end at the first blank line
            rows.write(body)
            body = insert.replace(" FORMAT ", f" FROM INFILE '{rows.name}' FORMAT ").encode()
        return bytes(session.query(body, "TSV").bytes())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        settings = PROFILE | dict(parse_qsl(urlsplit(self.path).query))
        body = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            status, answer = HTTPStatus.OK, run(body, settings)
        except RuntimeError as error:
            status, answer = HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(answer)))
        with suppress(ConnectionError):  # a writer that closes abandons its requests
            self.end_headers()
            self.wfile.write(answer)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


engine = _chdb.connect(FOLDER)  # it stops with its last session
Server(("127.0.0.1", PORT), Handler).serve_forever()
