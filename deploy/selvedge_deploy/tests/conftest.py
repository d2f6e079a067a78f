from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, make_server

import pytest
from django.core.handlers.wsgi import WSGIHandler


@pytest.fixture
def api_url(transactional_db, monkeypatch):
    monkeypatch.setattr(WSGIRequestHandler, "log_message", lambda *_: None)
    with make_server("127.0.0.1", 0, WSGIHandler()) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
