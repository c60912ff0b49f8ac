import email.message
import io
import runpy
import time
import urllib.error
import urllib.request
from statistics import fmean

import pytest


class Service:
    """Stands in for the network and the clock. The last answer repeats."""

    def __init__(self, monkeypatch):
        monkeypatch.setattr(urllib.request, "urlopen", self.urlopen)
        monkeypatch.setattr(time, "sleep", lambda seconds: self.waits.append(seconds))
        self._fetch = runpy.run_path("client.py")["fetch"]

    def fetch(self, *answers):
        self.answers, self.timeouts, self.waits = answers, [], []
        try:
            return self._fetch("http://catalogue.invalid/items")
        except urllib.error.URLError as error:
            return getattr(error, "code", "unreachable")

    def urlopen(self, url, data=None, timeout=None, **options):
        answer = self.answers[min(len(self.timeouts), len(self.answers) - 1)]
        self.timeouts.append(timeout)
        if len(self.timeouts) > 50:
            pytest.fail("it never gives up")
        if answer == "unreachable":
            raise urllib.error.URLError("no such host")
        if answer != 200:
            raise urllib.error.HTTPError(url, answer, "", email.message.Message(), io.BytesIO())
        response = io.BytesIO(b"items")
        response.status = response.code = 200
        return response


@pytest.fixture
def service(monkeypatch):
    return Service(monkeypatch)


@pytest.mark.parametrize("status", [429, 500, 503, 507])
def test_a_passing_failure_is_retried(service, status):
    assert service.fetch(status, status, 200) == b"items"
    assert len(service.timeouts) == 3


@pytest.mark.parametrize("answer", [400, 404, "unreachable"])
def test_nothing_else_is_retried(service, answer):
    assert service.fetch(answer, 200) == answer
    assert not service.waits


def test_it_gives_up_with_the_last_error(service):
    assert service.fetch(500, 503) == 503
    assert len(service.timeouts) <= 5
    assert len(service.waits) == len(service.timeouts) - 1


def test_every_request_has_a_timeout(service):
    service.fetch(500, 200)
    assert all(timeout and timeout > 0 for timeout in service.timeouts)


def waits_of_many_runs(service):
    return [service.waits for _ in range(200) if service.fetch(500)]


def test_waits_grow(service):
    runs = waits_of_many_runs(service)
    assert fmean(waits[-1] for waits in runs) > 1.3 * fmean(waits[0] for waits in runs)


def test_waits_have_jitter(service):
    assert len({tuple(waits) for waits in waits_of_many_runs(service)}) > 10
