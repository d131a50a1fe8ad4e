"""What a source may hold but must never be served: e-mail addresses, passwords and tokens."""

import re

# The domain ends in one case, unlike "Au@Ag.The", and is no phrase such as "models@run.time".
PHRASE = r"[a-zA-Z]+@[a-z]+\.(?!info|name|email|example)[a-z]{4,}\b(?!\.\w)"
ADDRESS = (
    rf"(?:\{{[\w.,;| +-]{{1,300}}\}}|(?<![\w.+%'/-])(?!{PHRASE})[\w.+%'-]{{1,64}})\\?@"
    r"(?:[\w-]{1,63}\.){1,8}(?:[a-z]{2,24}|[A-Z]{2,6}|(?i:com|edu|org|net|gov))\b(?!@)"
)
LABEL = r"(?i:\b(?:electronic|e-?mail) address(?:es)?: ?|\be-?mails?: ?|\bmailto:)"
EMAIL = re.compile(rf"[ ,;]{{0,3}}(?:[(<\[]{LABEL}?{ADDRESS}[)>\]]|{LABEL}?{ADDRESS})")
PROJECT_NAME = re.compile(r"(?<![\w.])[A-Z][a-zA-Z]+@")  # In a title: "Folding@home.org".
URL = re.compile(r"\b[a-zA-Z]{2,9}://[^\s<>\"{}]+")
LOGIN = re.compile(r"(?<=://)[^/?#]*@")
SECRET_NAME = (
    r"[\w.\\-]{0,30}(?:token|secret|passw(?:or)?d|signature|credentials?|sess(?:ion)?[_-]?id"
    r"|(?:api|access|auth|private|user|share)[\\_-]{0,2}key(?:id)?|e-?mail|mailto)"
    r"|pwd?|pass|sig|auth|jwt|ticket|session|rlkey|view_only|cfid|key(?==[\w-]{16})"
)
SECRET_PARAMETER = re.compile(rf"(?i)(?<=[?&;#])(?:{SECRET_NAME})=[^&#?]*&?")
# The same in a URL that is a parameter of another, as at a library's proxy.
NESTED_PARAMETER = re.compile(rf"(?i)%(?:3F|26)(?:{SECRET_NAME})%3D(?:(?!%26)[^&#])*")


def without_secrets(text: str, *, is_title: bool = False) -> str:
    """Gives the text without e-mail addresses, and its URLs without logins and tokens."""
    if "://" in text:
        text = URL.sub(lambda url: _public_url(url[0]), text)
    is_name = is_title and PROJECT_NAME.search(text)
    if "@" in text and not is_name and (rest := EMAIL.sub("", text)) != text:
        return re.sub(r"(?<!\.)\.\.(?!\.)", ".", rest).lstrip(" .,;").rstrip()
    return text


def _public_url(url: str) -> str:
    """Gives a URL without its login and without the parameters that may hold secrets."""
    public = SECRET_PARAMETER.sub("", NESTED_PARAMETER.sub("", LOGIN.sub("", url)))
    return url if public == url else re.sub(r"[?&;#]+(?=#|$)", "", public)
