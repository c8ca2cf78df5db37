"""A Hugging Face hub on 127.0.0.1, for the real hub client."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

import huggingface_hub

MODEL, COMMIT = "maker/model", "c" * 40


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, unquote(urlsplit(self.path).path)
        server.requests.append((self.command, path, self.headers))
        if server.refusal:
            return self.reply(server.refusal[0], b"{}", {"X-Error-Code": server.refusal[1]})
        repos = server.others | {MODEL: server.files}
        if not (repo := next((name for name in repos if name in path), None)):
            return self.reply(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        if "/tree/" in path:
            sizes = {name: len(data) for name, data in repos[repo].items()} | server.sizes
            return self.reply(200, [{"type": "file", "path": n, "size": s, "oid": COMMIT} for n, s in sizes.items()])
        if path.startswith("/api/"):
            return self.reply(200, {"id": repo, "sha": COMMIT})
        data = repos[repo][path.split("/", 5)[5]]
        headers = {"ETag": hashlib.sha1(data).hexdigest(), "X-Repo-Commit": COMMIT}
        if server.ranges and self.headers["Range"]:
            return self.reply(206, data[int(self.headers["Range"][6:].partition("-")[0]) :], headers)
        return self.reply(200, data, headers)

    do_HEAD = do_GET

    def reply(self, status, body, headers=None):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body[: self.server.drop_after])

    def log_message(self, *_):
        pass


@contextmanager
def hub_with(files, cache, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.files, server.others = files, {}
    server.requests, server.sizes, server.refusal, server.ranges, server.drop_after = [], {}, None, True, None
    server.handle_error = lambda *_: None
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    for name, value in {
        "ENDPOINT": address,
        "HUGGINGFACE_CO_URL_TEMPLATE": address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(cache),
        "HF_HUB_OFFLINE": False,
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    yield server
    server.shutdown()
    server.server_close()
