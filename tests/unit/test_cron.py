"""What a job that nobody watches gets from the commands."""

import contextlib
import json
import os
import socketserver
import threading
import time

import ddt

from tests import base

HEAD = b'HTTP/1.1 200 OK\r\nContent-Type: application/json\r\n\r\n'


def drip(connection):
    for byte in HEAD * 1000:
        connection.sendall(bytes([byte]))
        time.sleep(0.5)


def flood(connection):
    connection.sendall(HEAD)
    while True:
        connection.sendall(b' ' * (1 << 20))


@ddt.ddt
class CronTest(base.TestCase):
    def serve(self, answer):
        def handle(connection, *_):
            with contextlib.suppress(OSError):
                connection.recv(1 << 16)
                answer(connection)

        server = socketserver.ThreadingTCPServer(('127.0.0.1', 0), handle)
        server.daemon_threads = True
        self.addCleanup(server.server_close)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.shutdown)
        return f'http://127.0.0.1:{server.server_address[1]}'

    def failure(self, *words, **environ):
        night = self.tmp / 'night.json'
        night.write_text('{"exit_status": 0}')
        said = self.segdel(*words, '--json', night, status=2, cwd=self.tmp,
                           env={'PATH': os.environ['PATH'], **environ}).stderr
        self.assertNotIn('please report', said)
        document = json.loads(night.read_text())
        self.assertEqual(2, document['exit_status'])
        self.assertRegex(document['time'], r'^\d{4}-.*Z$')
        return document

    @ddt.data((drip, 1, 'at the limit of 1 s'), (flood, 600, 'of 256 MB'))
    @ddt.unpack
    def test_answer_with_no_end(self, answer, seconds, limit):
        self.assertIn(limit, self.failure(
            'audit', f'--timeout={seconds}', OS_AUTH_TYPE='admin_token',
            OS_TOKEN='token', OS_ENDPOINT=self.serve(answer))['error'])

    @ddt.data('audit', 'check')
    def test_login_that_fails(self, command):
        document = self.failure(command, OS_CLOUD='absent')
        self.assertEqual('absent', document['cloud'])
        self.assertIn('absent', document['error'])

    @ddt.data(['prove', '--neutron=1'], ['patch', 'status', '.'],
              ['audit', '--yes'], ['audit', '--no-such-flag'])
    def test_any_other_failure(self, words):
        self.assertTrue(self.failure(*words)['error'])

    def test_dash_is_standard_output(self):
        said = self.segdel('patch', 'status', self.neutron_tree('16.0.0'),
                           '--json', '-', cwd=self.tmp)
        self.assertEqual('stock', json.loads(said.stdout)['state'])
        self.assertRegex(said.stderr, '^stock: ')
        self.assertFalse((self.tmp / '-').exists())
