"""A TLS front for one of the lab's APIs."""

import contextlib
import select
import socket
import socketserver
import ssl
import subprocess
import threading

import fixtures


def make_certificate(folder):
    """Return a self-signed certificate, with its key beside it."""
    certificate = folder / 'lab.pem'
    subprocess.run(
        ['openssl', 'req', '-x509', '-nodes', '-newkey', 'rsa:2048', '-subj',
         '/CN=lab', '-addext', 'subjectAltName=IP:127.0.0.1', '-out',
         certificate, '-keyout', certificate.with_suffix('.key')],
        check=True, capture_output=True)
    return certificate


class Front(fixtures.Fixture):
    """Has ``url``, and in ``sent`` all that the clients sent through it."""

    def __init__(self, port, certificate):
        self.port = port
        self.context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self.context.load_cert_chain(certificate,
                                     certificate.with_suffix('.key'))

    def require_client_certificate(self, authority):
        self.context.verify_mode = ssl.CERT_REQUIRED
        self.context.load_verify_locations(authority)

    def _setUp(self):
        self.sent = bytearray()
        server = socketserver.ThreadingTCPServer(('127.0.0.1', 0), self.relay)
        server.daemon_threads = True
        self.addCleanup(server.server_close)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.url = f'https://127.0.0.1:{server.server_address[1]}'

    def relay(self, connection, address, server):
        with (contextlib.suppress(OSError),
              self.context.wrap_socket(connection, server_side=True) as client,
              socket.create_connection(('127.0.0.1', self.port)) as api):
            while True:
                for source in select.select([client, api], [], [])[0]:
                    if not (data := source.recv(65536)):
                        return
                    if source is client:
                        self.sent += data
                    (api if source is client else client).sendall(data)
