"""An OpenAI-compatible server on loopback, whose replies a test decides."""

import json
import math
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from zlib import crc32


def completion(chances=None, text="3", finish_reason="stop", **message):
    """A reply whose first token has these probabilities. Without any, it has no logprobs."""
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in (chances or {}).items()]
    logprobs = {"content": [top[0] | {"top_logprobs": top}]} if top else None
    choice = {"message": {"content": text, **message}, "logprobs": logprobs, "finish_reason": finish_reason}
    return 200, {"choices": [choice]}, {}


def failure(status, message="Something is wrong.", **headers):
    return status, {"error": {"message": message}}, headers


def question(body):
    return body["messages"][-1]["content"]


def by_question(body):
    """Give each question a score of its own."""
    share = (crc32(question(body).encode()) % 998 + 1) / 1000
    return completion({"5": share, "0": 1 - share})


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.bodies.append(body)
        self.server.headers.append(dict(self.headers))
        is_known = self.path == "/v1/chat/completions"
        status, reply, headers = self.server.reply(body) if is_known else (404, b"404 page not found", {})
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def mock_server():
    """Set its `reply` to a function from a request's body to a status, a body and headers."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.bodies, server.headers, server.reply = [], [], by_question
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = ["--method", "chat", "--server", server.url, "--model", "tiny"]
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
