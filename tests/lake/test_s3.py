"""A store that rejects the checksums which AWS's clients add by default."""

import re
from pathlib import Path

import boto3
import pytest
from ruamel.yaml import YAML

from pricelake.lake.s3 import CHECKSUM_VARIABLES
from pricelake.lake.storage import Lake
from tests.faults.relay import Relay

CHECKSUM = re.compile(rb"(?im)^(x-amz-(sdk-)?checksum-|x-amz-trailer|content-encoding: aws-chunk)")
LARGE = bytes(11 << 20)  # It is sent in parts.


@pytest.fixture
def strict(s3_port, s3_url, monkeypatch):
    for variable in CHECKSUM_VARIABLES:
        monkeypatch.delenv(variable, raising=False)
    with Relay(s3_port) as relay:
        relay.watch = lambda sent: CHECKSUM.search(sent) and setattr(relay, "fault", "deny")
        yield relay


def test_the_lake_needs_no_checksum(s3_port, s3_url, strict):
    lake = Lake(s3_url.replace(f":{s3_port}", f":{strict.port}"))
    for key, data in (("a/small", b"12"), ("a/b/large", LARGE), ("c/kept", b"3")):
        lake.put(key, data)
        assert lake.open(key).read() == data
    lake.delete("a/small")
    lake.delete_folder("a")
    assert (lake.keys("a"), lake.folders(""), strict.fault) == ([], ["c"], None)


def test_the_clusters_task_logs_need_no_checksum(strict, monkeypatch):
    compose = YAML(typ="safe").load(Path(__file__).parents[2] / "docker-compose.yml")
    for variable in CHECKSUM_VARIABLES:
        monkeypatch.setenv(variable, compose["services"]["worker"]["environment"][variable])
    client = boto3.Session("key", "secret", region_name="us-east-1").client(
        "s3", endpoint_url=f"http://127.0.0.1:{strict.port}"
    )
    client.create_bucket(Bucket="logs")
    client.put_object(Bucket="logs", Key="task.log", Body=b"done")
    assert client.get_object(Bucket="logs", Key="task.log")["Body"].read() == b"done"
