"""A loopback server that pages, throttles and fails as UniProt and GO do."""

import gzip
import io
import tarfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None  # hang up after this many bytes
    states_length: bool = True


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        script = self.server.replies.get(self.path.partition("?")[0], [Reply(status=404)])
        reply = script.pop(0) if len(script) > 1 else script[0]
        if "ontotail" not in self.headers["User-Agent"]:
            reply = Reply(status=403)
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if reply.states_length:
            self.send_header("Content-Length", len(reply.body))
        self.end_headers()
        self.wfile.write(reply.body[: reply.cut])

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    """`replies[path]` lists the answers in turn; the last one repeats."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.replies, server.requests = {}, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def uniprot_archive(fasta):
    members = {"uniprot_sprot.dat.gz": b"ID other", "uniprot_sprot.fasta.gz": fasta.encode()}
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, content in members.items():
            member, packed = tarfile.TarInfo(name), gzip.compress(content)
            member.size = len(packed)
            archive.addfile(member, io.BytesIO(packed))
    return buffer.getvalue()
