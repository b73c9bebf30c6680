"""Google Drive, the Directory's groups, and the tokens of a service account."""

import functools
import io
import json
import re
import tempfile

import docx
import jwt
import openpyxl
import pptx
from aiohttp import web
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.emulators.sources.service import Service

ACCOUNT = "askdesk@project.iam.gserviceaccount.com"
SCOPES = "https://www.googleapis.com/auth/"
OFFICE = "application/vnd.openxmlformats-officedocument."
EXPORTS = {
    "document": f"{OFFICE}wordprocessingml.document",
    "spreadsheet": f"{OFFICE}spreadsheetml.sheet",
    "presentation": f"{OFFICE}presentationml.presentation",
}


@functools.cache
def _key():
    key = rsa.generate_private_key(65537, 2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    fields = {"type": "service_account", "client_email": ACCOUNT}
    fields["private_key"] = key.private_bytes(*form, serialization.NoEncryption()).decode()
    fields["token_uri"] = "https://oauth2.googleapis.com/token"
    file = tempfile.NamedTemporaryFile("w", suffix=".json")  # noqa: SIM115
    json.dump(fields, file)
    file.flush()
    return key.public_key(), file


class MyDrive(Service):
    """Readers of a file's own stand for limited access. `more["permissions"]` are added to them."""

    top_kind, page_kind = "folder", "file"
    shared = False

    def __init__(self):
        super().__init__()
        self.editor = True  # whether the service account may see permissions
        self.delegated = {"drive.readonly", "admin.directory.group.member.readonly"}
        self.nested_across_domains = set()
        self.incomplete = False
        self._tokens = {}

    @property
    def settings(self):
        return {"drive": {"api_url": self.url, "everyone": ["Example.com"]}}

    @property
    def secrets(self):
        return {"GOOGLE_APPLICATION_CREDENTIALS": _key()[1].name}

    def new_id(self, kind):
        return f"1Ab-_{super().new_id(kind)}"

    def address(self, doc):
        if doc.kind == "folder":
            return f"https://drive.google.com/drive/folders/{doc.id}"
        if doc.kind in EXPORTS:
            path = doc.kind + "s" * (doc.kind == "spreadsheet")
            return f"https://docs.google.com/{path}/d/{doc.id}/edit?usp=drivesdk"
        return f"https://drive.google.com/file/d/{doc.id}/view?usp=drivesdk"

    def routes(self):
        return {
            "POST /token": self._token,
            "GET /drive/v3/files": self._list,
            "GET /drive/v3/files/{id}": self._get,
            "GET /drive/v3/files/{id}/export": self._export,
            "GET /drive/v3/files/{id}/permissions": self._list_permissions,
            "GET /feeds/download/{id}": self._export_link,
            "GET /admin/directory/v1/groups/{group}/hasMember/{email}": self._has_member,
            "GET /admin/directory/v1/groups/{group}/members": self._members,
        }

    def fail(self, path_holds="/drive/v3|/admin/", *args, **more):
        for part in path_holds.split("|"):
            super().fail(part, *args, **more)

    def refusal(self, request):
        if request.path == "/token":
            return None
        if not (claims := self._claims(request)):
            return error(401, "authError")
        needed = "admin.directory" if request.path.startswith("/admin") else "drive.readonly"
        return None if SCOPES + needed in claims["scope"] else error(403, "insufficientPermissions")

    def not_found(self):
        return error(404, "notFound")

    def _claims(self, request):
        return self._tokens.get(request.headers.get("Authorization", "").removeprefix("Bearer "))

    async def _token(self, request):
        assertion, audience = (
            (await request.post())["assertion"],
            "https://oauth2.googleapis.com/token",
        )
        claims = jwt.decode(assertion, _key()[0], ["RS256"], audience=audience, issuer=ACCOUNT)
        if "sub" in claims and claims["scope"].removeprefix(SCOPES) not in self.delegated:
            return web.json_response({"error": "unauthorized_client"}, status=401)
        if "sub" in claims and claims["sub"] not in {*self.groups["staff"], "admin@example.com"}:
            return web.json_response({"error": "invalid_grant"}, status=400)
        self._tokens[token := f"ya29.{len(self._tokens)}"] = claims
        return web.json_response(
            {"access_token": token, "expires_in": 3600, "token_type": "Bearer"}
        )

    def _doc(self, request, id=None):
        doc = self.docs[id or request.match_info["id"]]
        person = self._claims(request).get("sub")
        closed = person in self.groups["staff"] and self.names_of(person).isdisjoint(self._own(doc))
        keyed = f"{doc.id}/{doc.more.get('key')}" == request.headers.get(
            "X-Goog-Drive-Resource-Keys"
        )
        unsupported = self.shared and "supportsAllDrives" not in request.query
        if request.path.endswith("/export") or request.path.startswith("/feeds"):
            unsupported = False
        if doc.hidden or closed or unsupported or ("key" in doc.more and not keyed):
            raise KeyError(doc.id)
        return doc

    def _own(self, doc):
        return next(above.readers for above in doc.chain[::-1] if above.readers is not None)

    def _permissions(self, doc):
        def one(name):
            if name == "staff":
                return {"type": "domain", "domain": "example.com", "allowFileDiscovery": True}
            if "@" in name:
                return {"type": "user", "emailAddress": name.title()}
            return {"type": "group", "emailAddress": f"{name}@example.com"}

        added = [p for above in doc.chain for p in above.more.get("permissions", ())]
        return [{"role": "reader", **p} for p in (*map(one, sorted(self._own(doc))), *added)]

    def _resource(self, doc, fields):
        is_file = doc.kind == "file"
        found = {
            "id": doc.id,
            "name": doc.title + ".txt" * (is_file and "." not in doc.title),
            "mimeType": "text/plain" if is_file else f"application/vnd.google-apps.{doc.kind}",
            "modifiedTime": doc.when,
            "webViewLink": self.address(doc),
            "trashed": any(above.status != "current" for above in doc.chain),
            "inheritedPermissionsDisabled": bool(doc.parent) and doc.readers is not None,
            "parents": doc.parent and [doc.parent.id],
            "resourceKey": doc.more.get("key"),
            "shortcutDetails": {"targetId": doc.more["to"].id} if "to" in doc.more else None,
        }
        found["mimeType"] = doc.more.get("type", found["mimeType"])
        if doc.kind in EXPORTS:
            link = f"https://docs.google.com/feeds/download/{doc.id}?exportFormat=office"
            found["exportLinks"] = {EXPORTS[doc.kind]: link}
        if self.shared:
            augmented = doc.readers is not None or "permissions" in doc.more
            found |= {"driveId": doc.chain[0].id, "hasAugmentedPermissions": augmented}
        elif self.editor:
            found["permissions"] = self._permissions(doc)
        asked = set(re.findall(r"\w+", fields))
        return {name: value for name, value in found.items() if name in asked and value is not None}

    async def _list(self, request):
        asked = request.query
        id = re.fullmatch(r"'([\w-]+)' in parents and trashed=false", asked["q"])[1]
        folder = self._doc(request, id)
        in_drive = asked.get("driveId") == folder.chain[0].id and asked.get("corpora") == "drive"
        blind = self.shared and not (in_drive and asked.get("includeItemsFromAllDrives"))
        docs = () if self.lists_nothing or blind else self.docs.values()
        docs = [d for d in docs if d.parent is folder and d.status == "current" and not d.hidden]
        page, token = self.paged(docs, asked.get("pageToken"), asked.get("pageSize", 100), 1000)
        found = {"files": [self._resource(doc, asked["fields"]) for doc in page]}
        return found | {"incompleteSearch": self.incomplete} | _following(token)

    async def _get(self, request):
        doc = self._doc(request)
        if request.query.get("alt") != "media":
            return self._resource(doc, request.query["fields"])
        return self.elsewhere(doc) if doc.kind == "file" else error(403, "fileNotDownloadable")

    async def _export(self, request):
        doc = self._doc(request)
        if request.query["mimeType"] != EXPORTS[doc.kind]:
            return error(400, "badRequest")
        if doc.more.get("huge"):
            return error(403, "exportSizeLimitExceeded")
        self.fetched.append(doc)
        return web.Response(body=self.bytes_of(doc))

    async def _export_link(self, request):
        return self.elsewhere(self._doc(request))

    def bytes_of(self, doc):
        match doc.kind:
            case "document":
                (made := docx.Document()).add_paragraph(doc.text)
            case "spreadsheet":
                (made := openpyxl.Workbook()).create_sheet("Second").append([doc.text])
            case "presentation":
                made = pptx.Presentation()
                made.slides.add_slide(made.slide_layouts[0]).shapes.title.text = doc.text
            case _:
                return super().bytes_of(doc)
        made.save(file := io.BytesIO())
        return file.getvalue()

    async def _list_permissions(self, request):
        found, asked = self._permissions(self._doc(request)), request.query
        if not self.editor:
            return error(403, "insufficientFilePermissions")
        page, token = self.paged(found, asked.get("pageToken"), asked.get("pageSize", 100), 100)
        return {"permissions": page} | _following(token)

    async def _has_member(self, request):
        name = request.match_info["group"].removesuffix("@example.com")
        if name in self.nested_across_domains:
            return error(400, "invalid")
        return {"isMember": request.match_info["email"] in self.groups[name]}

    async def _members(self, request):
        name, asked = request.match_info["group"].removesuffix("@example.com"), request.query
        seen = name not in self.nested_across_domains or asked.get("includeDerivedMembership")
        found = [{"email": email, "type": "USER"} for email in sorted(self.groups[name]) if seen]
        page, token = self.paged(found, asked.get("pageToken"), asked.get("maxResults", 200), 200)
        return ({"members": page} if page else {}) | _following(token)


class SharedDrive(MyDrive):
    shared = True


def _following(token):
    return {"nextPageToken": token} if token else {}


def error_body(status, reason):
    return {"error": {"code": status, "message": reason, "errors": [{"reason": reason}]}}


def error(status, reason):
    return web.json_response(error_body(status, reason), status=status)
