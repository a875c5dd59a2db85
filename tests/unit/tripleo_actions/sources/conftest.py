import datetime
import ssl
import threading
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from oslo_config import cfg

from overcloud_pack.config import GROUP


@pytest.fixture
def configure():
    with ExitStack() as overrides:

        def override(**options):
            for name, value in options.items():
                cfg.CONF.set_override(name, value, GROUP)
                overrides.callback(cfg.CONF.clear_override, name, GROUP)

        yield override


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.answer(self)

    do_POST = do_GET

    def reply(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(configure):
    """Start a loopback server, which sources may reach, from a function that answers a request."""
    configure(trusted_source_hosts=["127.0.0.1"])
    with ExitStack() as servers:

        def start(answer, certificate=None):
            server = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            server.answer, server.requests = answer, []
            server.url = f"http://127.0.0.1:{server.server_port}"
            if certificate:
                context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                context.load_cert_chain(certificate)
                server.socket = context.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=(0.02,)).start()
            servers.callback(server.shutdown)
            return server

        yield start


@pytest.fixture
def certificate(tmp_path):
    """A file with a key and its self-signed certificate for templates.invalid."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=templates.invalid")
    now, day = datetime.datetime.now(datetime.timezone.utc), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    names = x509.SubjectAlternativeName([x509.DNSName("templates.invalid")])
    signed = builder.add_extension(names, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path = tmp_path / "certificate.pem"
    path.write_bytes(private + signed.public_bytes(pem))
    return str(path)
