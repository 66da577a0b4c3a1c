"""A relay between a Neutron server and its database that can hold it."""

import collections
import contextlib
import re
import socket
import socketserver
import threading
import weakref

import fixtures

from neutron_segdel.lab.services import mariadb

COM_QUERY = b'\x03'
READ = re.compile(rb'SELECT .*FROM', re.DOTALL)
WRITE = re.compile(
    rb'(INSERT|UPDATE|DELETE) |.* (FOR UPDATE|FOR SHARE|SHARE MODE)$',
    re.DOTALL)


class Gate(fixtures.Fixture):
    """Holds a request at a step, with no change to Neutron.

    A request has three steps for each transaction that writes or locks: just
    before it begins, before its first such statement, and before its commit.
    A step is named by that kind and a count, as in ('commit', 2). At
    ('committed', 2), the answer to that commit is held.
    """

    def __init__(self, database_port=3306):
        self.database_port = database_port
        self.reached, self.opened = threading.Event(), threading.Event()
        self.connections = weakref.WeakSet()
        self.close_at(None)

    def close_at(self, step):
        self.reached.clear()
        self.opened.clear()
        self.closed_at, self.steps = step, []
        self.counts = collections.Counter()

    def open(self):
        self.closed_at = None
        self.opened.set()

    def drop_connections(self):
        """Close the connections, so that the held statement never arrives."""
        for connection in list(self.connections):
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def _setUp(self):
        server = socketserver.ThreadingTCPServer(('127.0.0.1', 0), self.relay)
        server.daemon_threads = True
        self.addCleanup(server.server_close)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        self.port = server.server_address[1]

    def pass_step(self, kind):
        self.counts[kind] += 1
        step = kind, self.counts[kind]
        if step == self.closed_at:
            self.reached.set()
            self.opened.wait()
        return step

    def follow(self, statements, committing):
        """Pass one connection's statements on, through the steps."""
        begin, is_writing = None, False
        for statement, packet in statements:
            if statement in (b'COMMIT', b'ROLLBACK'):
                if is_writing and statement == b'COMMIT':
                    self.steps.append(self.pass_step('commit'))
                    committing.set()
                begin, is_writing = None, False
            elif not is_writing and WRITE.match(statement):
                is_writing = True
                self.steps += filter(None, [begin, self.pass_step('write')])
            elif not (begin or is_writing) and READ.match(statement):
                begin = self.pass_step('begin')
            yield packet

    @property
    def url(self):
        """Return the relay's URL, without TLS, which hides statements."""
        return f'{mariadb.url("neutron", self.port)}&ssl_disabled=true'

    def relay(self, neutron, address, server):
        with contextlib.suppress(OSError), socket.create_connection(
                ('127.0.0.1', self.database_port)) as database:
            for end in (neutron, database):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.connections.add(end)
            committing = threading.Event()
            threading.Thread(target=self.answer, daemon=True,
                             args=(database, neutron, committing)).start()
            for packet in self.follow(statements(neutron.makefile('rb')),
                                      committing):
                database.sendall(packet)
            database.shutdown(socket.SHUT_RDWR)

    def answer(self, database, neutron, committing):
        with contextlib.suppress(OSError):
            while data := database.recv(65536):
                if committing.is_set():
                    committing.clear()
                    self.pass_step('committed')
                neutron.sendall(data)
        with contextlib.suppress(OSError):
            neutron.shutdown(socket.SHUT_RDWR)


def statements(stream):
    while header := stream.read(4):
        body = stream.read(int.from_bytes(header[:3], 'little'))
        yield body[1:] if body[:1] == COM_QUERY else b'', header + body
