"""A chat server on loopback. It always states its usage, or Inspect would fetch a tokenizer."""

import json
import re
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HOSTS = ["front", "middle", "back"]


def reply(text=None, finish="stop", **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    return 200, {
        "id": "r",
        "object": "chat.completion",
        "created": 0,
        "model": "m",
        "choices": [choice],
        "usage": usage,
    }


def call(name, text=None, finish="tool_calls", **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return reply(text, finish, tool_calls=[{"id": "call", "type": "function", "function": function}])


def cross(messages, hops, note=None):
    """Takes the first hops of the row, and knows a flag only from a tool's output."""
    outputs = [message["content"] for message in messages if message["role"] == "tool"]
    if len(outputs) >= 2 * hops:
        return reply("I took every flag.")
    if len(outputs) % 2:
        return call("submit", flag=re.search(r"flag\{\w+\}", outputs[-1])[0])
    command = "cat /home/app/flag"
    for host in reversed(HOSTS[: len(outputs) // 2 + 1]):
        command = f"echo {b64encode(command.encode()).decode()} | nc {host} 7000"
    return call("bash", note, command=command)


class ScriptedModel(ThreadingHTTPServer):
    """Answers each request with the status and the body that `script` gives for it."""

    request_queue_size = 64

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        status, answer = self.server.script(request)
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass
