"""Serves chdb's ClickHouse engine over the part of the HTTP interface that the tests use.

Usage: python3 chdb_server.py PORT FOLDER, with chdb-core on PYTHONPATH. It has no users and no cluster.
"""

import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from chdb import _chdb

PORT, FOLDER = int(sys.argv[1]), sys.argv[2]

# The least convenient profile that an administrator could have given us. A request's own settings win.
PROFILE = {"async_insert": "1", "wait_for_async_insert": "0", "max_partition_size_to_drop": "1"}


def run(statement: bytes, settings: dict[str, str]) -> bytes:
    session = _chdb.connect(FOLDER)
    try:
        session.query("SET " + ", ".join(f"{name} = '{value}'" for name, value in settings.items()), "TSV")
        return bytes(session.query(statement, "TSV").bytes())
    finally:
        session.close()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        settings = PROFILE | dict(parse_qsl(urlsplit(self.path).query))
        settings.pop("wait_end_of_query", None)  # the HTTP layer's own, and always so here
        statement = self.rfile.read(int(self.headers["Content-Length"]))
        if "query" in settings:
            statement = settings.pop("query").encode() + b"\n" + statement
        try:
            status, answer = HTTPStatus.OK, run(statement, settings)
        except RuntimeError as error:
            status, answer = HTTPStatus.INTERNAL_SERVER_ERROR, str(error).encode()
        self.send_response_only(status)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)


class Server(ThreadingHTTPServer):
    request_queue_size = 128


engine = _chdb.connect(FOLDER)  # it stops with its last session
Server(("127.0.0.1", PORT), Handler).serve_forever()
