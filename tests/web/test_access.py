"""Who may write under `serve`, and how jobs run."""

import re
import socket
import threading
from datetime import UTC, datetime, timedelta

import pytest
from fastapi import Request
from fastapi.testclient import TestClient

from pricelake import job_runner
from pricelake.core.errors import PricelakeError
from pricelake.lake import audit_log, jobs
from pricelake.web import writes
from pricelake.web.access import TokenLogin
from pricelake.web.app import create_app
from tests.batches import ask
from tests.waiting import until


@pytest.fixture
def client(home):
    """Of the application, with two routes that write."""
    app = create_app(home)
    app.add_middleware(login := TokenLogin(1))

    @app.post("/change")
    def change(request: Request):
        return writes.done(request, "Changed <b>it</b>", "/activity")

    @app.post("/load")
    def load(request: Request, name: str):
        command = ["import", "--site=shop", "--currency=USD", "--", f"input/{name}"]
        return writes.start_job(request, "Import", command, "/", {name: b"sku,name,price\n1,Jug,5"})

    with TestClient(app) as client:
        client.get("/", params={"token": login.token})
        yield client
    app.state.background.stop()


def test_only_the_printed_link_lets_a_browser_write(web):
    for cookies in ("", f"pricelake-{web.base_url.port}=guess"):
        assert web.post("/anything", headers={"Cookie": cookies}).status_code == 403
        assert web.get("/activity", headers={"Cookie": cookies}).status_code == 403
    assert "set-cookie" not in web.get("/", params={"token": "gü"}).headers
    with web.editor() as editor:
        assert editor.get("/activity").status_code == 200
        assert editor.post("/anything").status_code == 404


def test_an_upload_over_the_limit_is_refused_unread(web):
    with web.editor() as editor, socket.create_connection(("127.0.0.1", web.base_url.port)) as raw:
        cookie = "=".join(*editor.cookies.items())
        head = f"POST / HTTP/1.1\r\nHost: localhost\r\nCookie: {cookie}\r\nContent-Length: {10**9}"
        raw.sendall(f"{head}\r\n\r\n".encode())
        assert raw.recv(12) == b"HTTP/1.1 413"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "same-origin", "Origin": "https://behind-a-proxy.example"}, 200),
        ({"Origin": "http://testserver"}, 200),
        ({"Sec-Fetch-Site": "same-site"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Origin": "http://testserver:81"}, 403),
        ({"Origin": "null"}, 403),
    ],
)
def test_another_origin_cannot_write(home, client, headers, status):
    assert client.post("/change", headers=headers).status_code == status
    assert len(audit_log.read(home.lake)) == (status == 200)


def test_a_write_is_recorded_and_announced_once(client):
    shown = client.post("/change").text
    assert shown.count("Changed &lt;b&gt;it&lt;/b&gt;") == 2
    assert re.search(rf"token holder at testclient, {datetime.now(UTC):%Y}-\d\d-\d\d ", shown)
    assert 'class="notice"' not in client.get("/activity").text


@pytest.mark.slow
def test_a_job_runs_its_command_and_shows_its_output(home, client):
    page = client.post("/load", params={"name": "my prices.csv"})
    until(lambda: "refresh" not in client.get(page.url).headers)
    assert "1 of 1 rows are good" in client.get(page.url).text
    assert ask(home, "SELECT name, price::INT FROM offers") == [("Jug", 5)]
    assert [key.rpartition("/")[2] for key in home.lake.keys(jobs.FOLDER)] == ["job.json"]


@pytest.mark.parametrize("name", ["../x.csv", "a\\b.csv", ".hidden", "", "x" * 200])
def test_an_upload_stays_in_its_folder(home, client, name):
    assert client.post("/load", params={"name": name}).status_code == 400
    assert home.lake.keys(jobs.FOLDER) == []


def queue(home, *command):
    jobs.submit(home.lake, job := jobs.Job(title="", user="", command=command), {})
    return job.id


def test_a_job_that_fails_says_why_and_does_not_run_again(home):
    job = job_runner.run(home, job_id := queue(home, "no-such-command"))
    assert (job.state, "No such command" in job.log) == ("failed", True)
    with pytest.raises(PricelakeError, match="is queued"):
        job_runner.run(home, job_id)


def test_a_job_ends_with_its_server_and_expires(home):
    (stop := threading.Event()).set()
    job_runner.run(home, job_id := queue(home, "build"), stop)
    assert "server was stopped" in jobs.find(home.lake, job_id).log
    now = datetime.now(UTC)
    assert [jobs.expire(home.lake, now + timedelta(days=days)) for days in (29, 32)] == [0, 1]
    assert jobs.find(home.lake, job_id) is None
