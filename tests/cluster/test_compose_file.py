"""docker-compose.yml, as `docker-compose config` reads it."""

import json
import re

import pytest

from tests.cluster.compose import ROOT, make_secrets, resolve


def secrets(folder):
    folder.mkdir(exist_ok=True)
    make_secrets(folder)
    pairs = dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())
    return {name: value for name, value in pairs.items() if name != "HOME_OWNER"}


@pytest.fixture
def services(tmp_path):
    make_secrets(tmp_path)
    return json.loads(resolve(tmp_path).stdout)["services"]


def test_it_is_refused_without_any_one_secret(tmp_path):
    names = secrets(tmp_path)
    whole = (tmp_path / ".env").read_text()
    for name in names:
        (tmp_path / ".env").write_text(re.sub(f"{name}=.*", "", whole))
        assert f"{name} is missing a value: run make .env" in resolve(tmp_path).stderr


def test_secrets_are_random_private_and_made_once(tmp_path):
    one, other = secrets(tmp_path / "one"), secrets(tmp_path / "other")
    assert len({*one.values(), *other.values()}) == 2 * len(one)
    assert min(map(len, one.values())) >= 44
    assert (tmp_path / "one/.env").stat().st_mode & 0o077 == 0
    assert secrets(tmp_path / "one") == one


def test_every_password_and_key_comes_from_those_secrets(tmp_path, services):
    made = secrets(tmp_path).values()
    for service in services.values():
        for name, value in service["environment"].items():
            if re.search("(PASSWORD|SECRET|KEY|KEY_ID|AUTH)$", name) or "@" in value:
                assert any(secret in value for secret in made), name


def test_what_keeps_running_is_checked_and_restarted(services):
    for name in services.keys() - {"init", "cli"}:
        assert services[name]["healthcheck"]["test"]
        assert services[name]["restart"] == "unless-stopped"


def test_ports_are_on_loopback_and_workers_have_no_disk_to_share(services):
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}
    assert {name for name in services if "volumes" in services[name]} == {"postgres", "s3", "cli"}
    assert not {"ports", "container_name", "hostname"} & services["worker"].keys()


def test_images_are_pinned(services):
    ours = re.findall(r"^FROM (\S+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    for image in ours + [service["image"] for service in services.values() if "image" in service]:
        assert re.search(r":\d+\.\d+", image)
