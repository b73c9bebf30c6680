"""What the URL of a Confluence page names. A site is its address up to the context path."""

import base64
import re
from urllib.parse import parse_qs, unquote, unquote_plus, urlsplit

from config.workspace import Workspace
from knowledge.sources.scan import is_url
from knowledge.sources.service import Address

_PATH = re.compile(
    r"""(?P<context>.*?)/(?:
        spaces/[^/]+/(?P<kind>pages|folder|blog)/(?:edit-v2/|edit/|\d{4}/\d\d/\d\d/)?(?P<id>\d+)(?:/.*)?
      | (?:spaces|display)/(?P<space>[^/.]+|~[^/]+)(?:/overview|/pages)?
      | display/(?P<key>[^/]+)/(?P<title>[^/]+)
      | x/(?P<tiny>[\w-]{1,11})
      | (?P<action>pages/viewpage|spaces/viewspace)\.action
    )/?""",
    re.VERBOSE | re.ASCII,
)
_KINDS = {"pages": "page", "folder": "folder", "blog": "blogpost"}


def parse_address(url: str, workspace: Workspace) -> Address | None:
    parts = urlsplit(url)
    origin, found = f"{parts.scheme}://{parts.netloc.lower()}", _PATH.fullmatch(parts.path)
    logins = {h.lower() for c in workspace.settings.collections.values() for h in c.login}
    if parts.hostname in logins:  # the settings ask for it as web pages
        return None
    if (parts.hostname or "").endswith(".atlassian.net") and parts.path.startswith("/wiki"):
        site = f"https://{parts.hostname}/wiki"
    elif found and _may_have_the_token(parts.netloc.lower(), workspace):
        site = origin + found["context"]
    else:
        return None
    return Address(site, *_named(found, parts.query)) if found else Address(site)


def is_cloud(site: str, workspace: Workspace) -> bool:
    """Under a company's own domain, only the kind of credentials tells."""
    own_domain = site.endswith("/wiki") and "CONFLUENCE_EMAIL" in workspace.secrets
    return site.endswith(".atlassian.net/wiki") or own_domain


def hosts_in_use(workspace: Workspace) -> set[str]:
    collections = workspace.settings.collections.values()
    urls = (url for collection in collections for url in filter(is_url, collection.sources))
    return {urlsplit(url).netloc.lower() for url in urls if parse_address(url, workspace)}


def space_id(key: str) -> str:
    return f"space:{key.upper()}"


def title_id(key: str, title: str) -> str:
    """Data Center's addresses name a page by its title, which is unique in a space."""
    return f"title:{key.upper()}/{title.casefold()}"


def _may_have_the_token(host: str, workspace: Workspace) -> bool:
    """Any site can have such paths. Without a token for it, they are web pages."""
    settings, secrets = workspace.settings.confluence, workspace.secrets
    if settings.site:
        return urlsplit(settings.site).netloc.lower() == host
    for_cloud = "CONFLUENCE_EMAIL" in secrets and not settings.api_url
    logins = (name for c in workspace.settings.collections.values() for name in c.login.values())
    return "CONFLUENCE_TOKEN" in secrets and not for_cloud and "CONFLUENCE_TOKEN" not in logins


def _named(found: re.Match[str], query: str) -> tuple[str, str, str]:
    asked = {name: values[0] for name, values in parse_qs(query).items()}
    key = unquote(found["space"] or found["key"] or "") or asked.get("spaceKey", asked.get("key"))
    title = unquote_plus(found["title"] or "") or asked.get("title")
    if found["id"]:
        return _KINDS[found["kind"]], found["id"], ""
    if found["tiny"]:  # the id's bytes, the lowest first, in a variant of Base64
        code = found["tiny"].replace("-", "/").replace("_", "+").ljust(12, "A")
        return "page", str(int.from_bytes(base64.b64decode(code), "little")), ""
    if found["action"] and asked.get("pageId", "").isdecimal():
        return "page", asked["pageId"], ""
    if key and title:
        return "title", title_id(key, title), f"{key}/{title}"
    return ("space", space_id(key), key) if key else ("", "", "")
