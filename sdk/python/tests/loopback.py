import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Loopback:
    """An HTTP server whose `answer` gives `(status, headers, body)`, or None to hang up."""

    def __enter__(self):
        self.requests, owner = [], self

        class Handler(BaseHTTPRequestHandler):
            def respond(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                owner.requests.append(json.loads(body or "null"))
                if answer := owner.answer(self.path, owner.requests[-1]):
                    self.send_response(answer[0])
                    for header in answer[1].items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(answer[2].encode())

            do_GET = do_POST = respond

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.server.shutdown()
        self.server.server_close()
