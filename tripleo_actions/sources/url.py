"""A URL taken apart once, so that the host which is checked is the host which is used."""

import base64
import ipaddress
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote_to_bytes, urlsplit

from typing_extensions import Self

from overcloud_pack.errors import InvalidInput
from tripleo_actions.errors import SourceForbidden

_DEFAULT_PORTS = {"https": 443, "http": 80, "git": 9418}
_FORMS = "an https:// URL of a git repository or a tarball, or swift://<container>/<object>"
_HOST_NAME = re.compile(r"\w[\w.-]*", re.ASCII)
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_URL_PUNCTUATION = "%/?:@!$&'()*+,;="


@dataclass(frozen=True)
class Url:
    scheme: str
    host: str
    port: int
    path: str
    query: str = field(repr=False)
    fragment: str = field(repr=False)
    authorization: str | None = field(repr=False)
    """The login, as the value of an Authorization header."""

    @classmethod
    def parse(cls, text: str) -> Self:
        """Errors do not repeat the text, which may hold a password."""
        try:
            parts = urlsplit(text)
            if parts.scheme not in _DEFAULT_PORTS:
                raise SourceForbidden(f"source_url must be {_FORMS}. Local files and ssh are not allowed.")
            if _CONTROL_CHARACTER.search(text):
                raise ValueError
            return cls(
                parts.scheme,
                _parse_host(parts.hostname or ""),
                parts.port or _DEFAULT_PORTS[parts.scheme],
                quote(parts.path or "/", safe=_URL_PUNCTUATION),
                quote(parts.query, safe=_URL_PUNCTUATION),
                parts.fragment,
                _make_basic_login(parts.username or "", parts.password or "")
                if "@" in parts.netloc
                else None,
            )
        except ValueError:
            raise InvalidInput(
                f"source_url has a bad host, port or character. It must be {_FORMS}, "
                "with any password percent-encoded."
            ) from None

    @property
    def authority(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _DEFAULT_PORTS[self.scheme] else f"{host}:{self.port}"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.authority}"

    def __str__(self) -> str:
        """Fit for messages: without the login and the query, where signatures are."""
        return f"{self.origin}{self.path}"


def _parse_host(name: str) -> str:
    if ":" in name:
        return str(ipaddress.IPv6Address(name))
    name = name.encode("idna").decode()
    if not _HOST_NAME.fullmatch(name):
        raise ValueError
    return name


def _make_basic_login(user: str, password: str) -> str:
    return f"Basic {base64.b64encode(unquote_to_bytes(f'{user}:{password}')).decode()}"
