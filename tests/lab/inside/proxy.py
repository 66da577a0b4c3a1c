"""A proxy before the lab's Neutron that misbehaves on chosen requests."""

import http.client
import http.server
import json
import threading

import fixtures

DROP = 'drop'


def neutron_error(status, kind, message):
    return (status, {'Content-Type': 'application/json'}, json.dumps(
        {'NeutronError': {'type': kind, 'message': message}}).encode())


class Proxy(fixtures.Fixture):
    """``fault(request, seen)`` gives an answer, DROP, or None to pass it on.

    With DROP, Neutron gets the request and the client no answer.
    """

    def __init__(self, fault, port=9696):
        self.fault, self.port = fault, port

    def count(self, start):
        return sum(request.startswith(start) for request in self.seen)

    def _setUp(self):
        self.seen, self.answered = [], []
        handler = type('Handler', (http.server.BaseHTTPRequestHandler,), {
            'log_message': lambda *args: None,
            **dict.fromkeys(('do_GET', 'do_POST', 'do_PUT', 'do_DELETE'),
                            lambda client: self.relay(client))})
        server = http.server.ThreadingHTTPServer(('127.0.0.1', 0), handler)
        self.addCleanup(server.server_close)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.url = f'http://127.0.0.1:{server.server_address[1]}'

    def relay(self, client):
        request = f'{client.command} {client.path}'
        body = client.rfile.read(int(client.headers.get('Content-Length', 0)))
        answer = self.fault(request, self.count)
        self.seen.append(request)
        if answer in (None, DROP):
            api = http.client.HTTPConnection('127.0.0.1', self.port)
            api.request(client.command, client.path, body, client.headers)
            response = api.getresponse()
            self.answered.append(request)
            if answer == DROP:
                return
            answer = response.status, response.headers, response.read()
        status, headers, content = answer
        client.send_response_only(status)
        for name, value in headers.items():
            client.send_header(name, value)
        client.end_headers()
        client.wfile.write(content)
