"""Which addresses may be contacted."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address

_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Not public, though `ipaddress` says so in some versions. The last is a cloud provider's metadata service.
_ALSO_PRIVATE = (IPv4Network("192.0.0.0/24"), IPv4Network("192.88.99.0/24"), IPv4Network("168.63.129.16/32"))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _ALSO_PRIVATE)
    if address in _NAT64:
        return is_public(IPv4Address(address.packed[-4:]))
    if carried := address.ipv4_mapped or address.sixtofour:
        return is_public(carried)
    return address in _GLOBAL_UNICAST and address.is_global


class Guard:
    def __init__(self, networks: Collection[IPv4Network | IPv6Network], typed_hosts: Collection[str] = ()) -> None:
        """Besides public addresses, allow `networks` and whatever `typed_hosts` resolve to."""
        self._networks, self._typed_hosts = networks, typed_hosts
        self._is_allowed = lru_cache(maxsize=4096)(self._judge)

    def allows(self, address: str, host: str) -> bool:
        return host in self._typed_hosts or self._is_allowed(address)

    def _judge(self, text: str) -> bool:
        address = ip_address(text)
        return any(address in network for network in self._networks) or is_public(address)
