"""Sitemaps and sitemap indexes, as sitemaps.org defines them."""

import asyncio
import re
import zlib
from xml.etree.ElementTree import ParseError, fromstring

from yarl import URL

from config.collections import Collection
from knowledge.document import Unreadable
from knowledge.sources.web.client import WebClient, same_site

MAX_BYTES = 50 * 2**20
MAX_PAGES = 50_000
MAX_SITEMAPS = 500


def is_sitemap(url: URL) -> bool:
    return bool(re.search(r"\.xml(\.gz)?$", url.path, re.IGNORECASE))


async def list_pages(
    client: WebClient, sitemap: URL, settings: Collection
) -> tuple[list[str], int]:
    """The pages on the sitemap's own site, and how many addresses lie elsewhere."""
    sitemaps = [str(sitemap)]
    pages: dict[str, None] = {}
    elsewhere = 0
    for address in sitemaps:
        fetched = await client.get(address, settings)
        content = fetched.content if fetched else b""
        is_index, own, others = await asyncio.to_thread(_parse, content, sitemap)
        elsewhere += others
        if is_index:
            sitemaps += [nested for nested in own[: MAX_SITEMAPS + 1] if nested not in sitemaps]
        else:
            pages |= dict.fromkeys(own)
        if len(pages) > MAX_PAGES or len(sitemaps) > MAX_SITEMAPS:
            raise Unreadable(f"it lists more than {MAX_PAGES:,} pages or {MAX_SITEMAPS} sitemaps")
    if not pages:
        raise Unreadable(f"it lists no page on {sitemap.origin()}")
    return list(pages), elsewhere


def _parse(content: bytes, site: URL) -> tuple[bool, list[str], int]:
    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(wbits=31).decompress(content, MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 2**20} MB")
        root = fromstring(content.lstrip())
        written = [(loc.text or "").strip() for loc in root.iterfind("*/{*}loc")]
        urls = [site.join(URL(text)).with_fragment(None) for text in written if text]
    except (ParseError, ValueError, zlib.error):
        raise Unreadable("it is not a well-formed sitemap") from None
    if not root.tag.endswith(("urlset", "sitemapindex")):
        raise Unreadable("it is not a sitemap")
    own = list(dict.fromkeys(str(url) for url in urls if same_site(site, url)))
    return root.tag.endswith("sitemapindex"), own, sum(not same_site(site, url) for url in urls)
