import pytest

from evenfold.errors import SettingsError
from evenfold.web.access import Access


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "ward.example", "localhost.example"])
@pytest.mark.parametrize("token", ["", "  "])
def test_beyond_loopback_a_token_is_needed(monkeypatch, host, token):
    monkeypatch.setenv("EVENFOLD_TOKEN", token)
    with pytest.raises(SettingsError, match="EVENFOLD_TOKEN"):
        Access.for_address(host, 8000)


def test_the_host_names_are_loopback_the_address_and_those_that_are_listed(monkeypatch):
    monkeypatch.setenv("EVENFOLD_TOKEN", "long and random")
    monkeypatch.setenv("EVENFOLD_ALLOWED_HOSTS", "Ward.example, serve:8000,")
    assert Access.for_address("192.0.2.1", 8000).hosts == {
        *("localhost", "127.0.0.1", "::1", "192.0.2.1", "ward.example", "serve")
    }


@pytest.mark.parametrize(
    ("host", "status"),
    [("localhost:1", 200), ("[::1]:1", 200), ("ward.example", 400), ("127.0.0.1.example", 400), ("[", 400)],
)
def test_the_host_header_is_checked_but_not_for_probes(server, host, status):
    assert server.client.get("/page/model", headers={"host": host}).status_code == status
    assert server.client.get("/ping", headers={"host": host}).status_code == 200


def test_other_sites_cannot_post(server):
    assert server.client.post("/page/pasted", headers={"sec-fetch-site": "cross-site"}).status_code == 403


def test_every_answer_has_a_policy_and_is_not_cached(server):
    for path in ("/", "/docs", "/report", "/page/model", "/nowhere"):
        headers = server.client.get(path).headers
        assert "default-src 'none'" in headers["content-security-policy"] and headers["cache-control"] == "no-store"
    assert server.client.get("/report").headers["content-security-policy"].startswith("sandbox")
