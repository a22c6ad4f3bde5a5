"""A stand-in for arXiv."""

import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from support import paper_samples as samples


def entry(paper_id, day="2025-03-05", summary=samples.ABSTRACT):
    return (
        f"<entry><id>http://arxiv.org/abs/{paper_id}</id><title>On &lt;b&gt; {paper_id}</title>"
        f"<summary>{summary}</summary><published>{day}T10:00:00Z</published></entry>"
    )


def feed(*entries, total=None):
    total = len(entries) if total is None else total
    return (
        '<feed xmlns="http://www.w3.org/2005/Atom" xmlns:o="http://a9.com/-/spec/opensearch/1.1/">'
        f"<o:totalResults>{total}</o:totalResults>{''.join(entries)}</feed>"
    )


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        address = urlsplit(self.path)
        query = {name: values[0] for name, values in parse_qs(address.query).items()}
        server.requests.append((address.path, query, time.monotonic(), self.headers["User-Agent"]))
        if address.path == "/api/query":
            answer = server.feeds.pop(0) if len(server.feeds) > 1 else server.feeds[0]
        else:
            answer = server.sources.get(address.path.split("/", 2)[2], (404, ""))
        status, content, *headers = answer if isinstance(answer, tuple) else (200, answer)
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content if isinstance(content, bytes) else content.encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def arxiv(monkeypatch, tmp_path):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests = []
    server.feeds = [feed()]
    server.sources = {}
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    monkeypatch.setenv("PRECOG_ARXIV_URL", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("PRECOG_ARXIV_PAUSE", "0")
    yield server
    server.shutdown()
    server.server_close()
