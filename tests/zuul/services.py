"""The first process of the scheduler's namespaces.

Usage: python -m tests.zuul._services FOLDER

Starts Zuul on FOLDER/zuul.conf. Then it reads a path of the REST API from each
line of input, and writes the answer as a line. When the input ends it exits,
and the kernel ends the services.
"""

import json
import os
import pathlib
import socket
import subprocess
import sys
import time

import requests

from neutron_segdel.lab import places
from tests import base

API = 'http://127.0.0.1:9000/api'
START_TIMEOUT = 300
# The manifest of Debian's zookeeper.jar lacks what TLS needs from Netty.
CLASS_PATH = ':'.join(f'/usr/share/java/{name}.jar' for name in (
    'zookeeper', 'netty-codec', 'netty-resolver',
    'netty-transport-native-unix-common', 'jctools-core', 'slf4j-simple'))

ZOOKEEPER_CONFIG = """\
dataDir={folder}/zookeeper
forceSync=no
admin.enableServer=false
secureClientPort=2281
serverCnxnFactory=org.apache.zookeeper.server.NettyServerCnxnFactory
ssl.keyStore.location={folder}/both.pem
ssl.trustStore.location={folder}/cert.pem
"""

ZUUL_CONFIG = """\
[zookeeper]
hosts = 127.0.0.1:2281
tls_cert = {folder}/cert.pem
tls_key = {folder}/key.pem
tls_ca = {folder}/cert.pem
session_timeout = 40

[keystore]
password = unused

[database]
dburi = mysql+pymysql://root@127.0.0.1/zuul

[scheduler]
tenant_config = {folder}/tenants.yaml
state_dir = {folder}
command_socket = {folder}/scheduler.socket

[merger]
git_dir = {folder}/merger
command_socket = {folder}/merger.socket

[web]
listen_address = 127.0.0.1
command_socket = {folder}/web.socket
"""


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(('127.0.0.1', port)) == 0


class Services:
    def __init__(self, folder):
        self.folder = folder
        self.processes = {}
        self.deadline = time.monotonic() + START_TIMEOUT

    def run(self, *argv):
        subprocess.run(argv, stdin=subprocess.DEVNULL, stdout=sys.stderr,
                       check=True)

    def spawn(self, name, *argv):
        with (self.folder / f'{name}.log').open('wb') as log:
            self.processes[name] = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def log(self, name):
        return (self.folder / f'{name}.log').read_text(errors='replace')

    def wait_for(self, name, is_ready):
        while not is_ready():
            for other, process in self.processes.items():
                if process.poll() is not None:
                    sys.exit(f'{other} exited:\n{self.log(other)[-4000:]}')
            if time.monotonic() > self.deadline:
                sys.exit(f'{name} is not ready after {START_TIMEOUT} s:\n'
                         f'{self.log(name)[-4000:]}')
            time.sleep(0.1)

    def start_zookeeper(self):
        # Zuul insists on TLS. One certificate serves both ends.
        self.run('openssl', 'req', '-x509', '-newkey', 'rsa:2048', '-nodes',
                 '-subj', '/CN=localhost', '-addext',
                 'subjectAltName=IP:127.0.0.1,DNS:localhost',
                 '-keyout', 'key.pem', '-out', 'cert.pem')
        (self.folder / 'both.pem').write_text(''.join(
            (self.folder / name).read_text()
            for name in ('key.pem', 'cert.pem')))
        (self.folder / 'zoo.cfg').write_text(
            ZOOKEEPER_CONFIG.format(folder=self.folder))
        self.spawn('zookeeper', 'java', '-Xmx256m', '-XX:TieredStopAtLevel=1',
                   '-XX:-UsePerfData', '-cp', CLASS_PATH,
                   'org.apache.zookeeper.server.ZooKeeperServerMain',
                   'zoo.cfg')

    def start_mariadb(self):
        (self.folder / 'mariadb').mkdir()
        self.spawn('mariadb', 'mariadbd', '--no-defaults', '--user=root',
                   f'--datadir={self.folder}/mariadb', '--skip-grant-tables',
                   f'--socket={self.folder}/mariadb.socket',
                   '--innodb-log-file-size=16M')
        self.wait_for('mariadb', lambda: is_listening(3306))
        self.run('mariadb', '--no-defaults', '--host=127.0.0.1', '-e',
                 'CREATE DATABASE zuul')

    def start(self):
        self.run('ip', 'link', 'set', 'lo', 'up')
        self.start_zookeeper()
        self.start_mariadb()
        self.wait_for('zookeeper', lambda: is_listening(2281))
        for name in ('scheduler', 'merger', 'web'):
            self.spawn(name, base.SCRIPTS / f'zuul-{name}', '-f', '-c',
                       self.folder / 'zuul.conf')
        self.wait_for('scheduler', lambda: 'Config priming complete'
                      in self.log('scheduler'))
        self.wait_for('web', lambda: is_listening(9000))

    def get(self, path):
        def ask():
            return requests.get(API + path, timeout=120)

        # The web server answers 204 for a tenant that it has yet to load.
        self.deadline = time.monotonic() + START_TIMEOUT
        if (answer := ask()).status_code == 204:
            self.wait_for('web', lambda: ask().status_code != 204)
            answer = ask()
        return answer.status_code, answer.text


def main(folder):
    os.chdir(folder)
    os.environ.clear()  # No proxy, and none of the user's git settings.
    os.environ.update(PATH=places.SYSTEM_PATH, HOME=str(folder),
                      PYTHONDONTWRITEBYTECODE='1', LANG='C.UTF-8')
    services = Services(folder)
    services.start()
    for line in sys.stdin:
        print(json.dumps(services.get(line.strip())), flush=True)


if __name__ == '__main__':
    main(pathlib.Path(sys.argv[1]))
