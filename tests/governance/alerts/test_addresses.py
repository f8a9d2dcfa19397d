"""The guard, on values alone: nothing here looks a name up or opens a socket."""

from ipaddress import ip_address

import pytest

from governance.alerts.addresses import is_public, validate_url
from governance.errors import InvalidError

INTERNAL = """
0.0.0.0 127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.169.254 168.63.129.16
192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254
ff0e::1 ::ffff:127.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1
"""


def test_internal_addresses_are_not_public():
    assert [text for text in INTERNAL.split() if is_public(ip_address(text))] == []


def test_public_addresses_are_public_in_any_wrapping():
    for text in ("93.184.216.34", "2606:2800::1", "::ffff:93.184.216.34", "64:ff9b::93.184.216.34"):
        assert is_public(ip_address(text))


@pytest.mark.parametrize(
    "url",
    [
        *("example.com/hook", "ftp://example.com", "https://", "https://exa mple.com"),
        *("https://example.com:99999", "https://a..b/", "https://example.com/\n", "http://[::1"),
        *("http://localhost./", "http://[::1]/", "https://example.com@10.0.0.1/"),
    ],
)
def test_a_url_that_cannot_work_is_refused(url):
    with pytest.raises(InvalidError):
        validate_url(url)
