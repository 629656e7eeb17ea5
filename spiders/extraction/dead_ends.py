"""Replies that stand in for the page that was asked for: walls, and "not found" with a 200."""

import re

from pricelake.spiders.extraction.layout import PageLayout
from pricelake.spiders.extraction.stock import LONGEST_STOCK_LINE

_MAX_WALL_TEXT = 1500
_WALL_TITLE = re.compile(
    r"(?:just a moment|attention required|access denied|access to this page has been denied"
    r"|robot check|robot or human|are you (?:a )?(?:human|robot)|pardon our interruption|captcha"
    r"|security (?:check|measure|checkpoint|verification)|(?:human|bot) verification|ddos-guard"
    r"|request (?:rejected|blocked)|(?:403 )?forbidden|(?:429 )?too many requests"
    r"|zugriff verweigert"
    r"|captcha interception|вы не робот|vercel security checkpoint|queue-it|you are now in line"
    r"|checking your browser|making sure you're not a bot|sucuri website firewall"
    r"|radware (?:bot manager )?(?:captcha|block) ?(?:page)?|accès refusé|acceso denegado"
    r"|доступ (?:ограничен|запрещ[её]н))"
)
_WALL_WORDS = re.compile(
    r"(?:verify(?:ing)?|confirm|prove|make sure)(?: that)? you(?:'re|’re| are) (?:not )?(?:a )?"
    r"(?:human|robot|bot)|are you (?:a )?(?:human|robot)|(?:type|enter) the characters you see"
    r"|checking (?:your browser|if the site connection)|enable javascript and cookies to continue"
    r"|unusual traffic|automated (?:access|requests|queries)|you have been blocked"
    r"|press (?:&|and) hold"
    r"|incapsula incident|think you were a bot|enable js and disable any ad ?blocker"
    r"|slide to verify|dass sie kein (?:ro)?bot|n'êtes pas un robot|no eres un robot|вы не робот"
)
_CHALLENGE = re.compile(
    r"""captcha-delivery\.com|id=["']px-captcha|_cf_chl_opt|/errors/validateCaptcha|_____tmd_____"""
    r"""|<iframe[^>]{0,200}_Incapsula_Resource|AwsWafIntegration\.checkForceRefresh"""
    r"""|window\.KPSDK ?= ?\{\}|id=["'](?:challenge-container|sec-if-cpt-container)|bm-verify="""
)
_OTHER_FIELDS = "textarea:not([name*=captcha]), [type=password], [type=email]"
_THING = r"(?:page|product|item|listing|article|file|ad)"
_NOT_FOUND = re.compile(
    r"(?:(?:oops|whoops|sorry|we're sorry|uh[ -]oh|error|fehler|erreur|ошибка"
    r"|o?u?ps|hoppla|lo sentimos|désolée?|spiacenti|desculpe|helaas|404)\W*)*(?:404(?: error)?"
    rf"|(?:(?:the |this |that |requested )*{_THING} )?(?:was )?not found"
    rf"|(?:the|this|that) {_THING}(?: (?:that )?you(?:'re| are| were|'ve)? (?:looking for"
    r"|requested))?"
    r" (?:(?:could not|couldn't|cannot|can't|can not) be found|(?:does not|doesn't) exist"
    r"|no longer exists|was not found|has been (?:removed|deleted))"
    rf"|we (?:could not|couldn't|cannot|can't) (?:seem to )?find (?:the|this|that) {_THING}"
    r"(?: you(?:'re| are| were) looking for)?"
    r"|(?:seite|produkt|artikel) (?:wurde )?nicht gefunden|(?:page|produit) (?:introuvable"
    r"|non trouvée?)"
    r"|(?:página|producto|produto) (?:no|não) encontrad[ao]|(?:pagina|prodotto) non trovat[ao]"
    r"|(?:pagina|product) niet gevonden|nie znaleziono (?:strony|produktu)|stránka nenalezena"
    r"|sidan (?:hittades inte|kunde inte hittas)|(?:страница|товар) не найдена?|sayfa bulunamadı"
    r"|(?:esta|la) página no existe|esta página não existe|cette page n'existe (?:pas|plus)"
    r"|diese seite (?:existiert|gibt es)(?: leider)? nicht(?: mehr)?|questa pagina non esiste"
    r"|deze pagina bestaat niet(?: meer)?|strona nie (?:istnieje|została znaleziona)"
    r"|siden (?:blev ikke fundet|ble ikke funnet|finnes ikke)|sivua ei löy(?:dy|tynyt)"
    r"|ページが見つかりません|页面不存在)(?:\W*(?:error )?404)?"
)
_GATES = {
    "a consent wall": re.compile(
        r"before you continue|(?:value|respect|care about) your privacy|your privacy (?:choices"
        r"|matters)|(?:use[sd]?|accept|allow|about|manage)(?: all| of)? cookies|consent required"
        r"|cookie[ -]?(?:consent|settings|preferences|wall|einstellungen|hinweis|instellingen)"
        r"|bevor sie (?:fortfahren|weiter)|(?:verwende[nt]|nutz(?:en|t)) cookies|ihre privatsphäre"
        r"|cookies (?:akzeptieren|zulassen|accepteren)|avant de continuer|votre vie privée"
        r"|(?:utilis|accept)\w+ (?:des|les) cookies|antes de continuar|(?:tu|su|sua) privacidade?"
        r"|(?:usa|utiliza|acep?i?ta)\w* (?:las |os )?cookies|prima di continuare|la tua privacy"
        r"|(?:utilizz|usiamo|accett)\w* (?:i )?cookie|voordat je (?:verder|door)gaat"
        r"|gebruik\w* (?:van )?cookies|plik\w+ cookie|använder (?:cookies|kakor)"
        r"|bru[gk]er (?:cookies|informasjonskapsler)|использу\w+ (?:файлы )?cookie"
    ),
    "an age gate": re.compile(
        r"age (?:verification|check|gate)|(?:verify|confirm) your age|legal (?:drinking )?age"
        r"|(?:are you|you must be|i am)(?: over| at least| aged)? (?:18|19|21)\b"
        r"|alters(?:prüfung|verifi|nachweis|bestätigung)|(?:sind sie|bist du)(?: \w+)? 1[68]\b"
        r"|vérification de l'âge|avez-vous (?:plus de )?18|êtes-vous majeur|sei maggiorenne"
        r"|ma[yi]or de [ei]dade?|ben je 18"
        r"|leeftijdscontrole|(?:masz|ukończone) 18 lat|вам (?:есть|уже) 18"
    ),
    "a login wall": re.compile(
        r"(?:log|sign) ?in (?:to (?:continue|view|see)|required)|please (?:log|sign) ?in"
        r"|members only|bitte melden sie sich an|anmeldung erforderlich|connectez-vous pour"
        r"|veuillez vous connecter|inici[ae] sesión para|accedi per|faça login para|log in om"
        r"|zaloguj się, aby|войдите, чтобы"
    ),
}
_MAX_GATE_LINKS = 10
_ENDED = re.compile(
    r"(?:(?:we(?: are|['’]re) )?sorry|unfortunately|but|\W)*"
    r"(?:th(?:is|at|e) )?(?:product|item|listing)(?: you(?: are|['’]re| were) looking for)?"
    r" (?:is |has been )?(?:no longer (?:available|sold|for sale)|discontinued)(?:[.!]|$)",
    re.IGNORECASE,
)
_SEARCH = re.compile(r"/search|[?&](?:q|s|query|search\w*|keywords?)=", re.IGNORECASE)


def bot_wall(layout: PageLayout) -> str | None:
    """The words that show a page with no offers to be a bot wall, if it is one."""
    text = " ".join(line.text for _, line in layout.near(150)).lower()
    if len(text) > _MAX_WALL_TEXT:
        return None
    if titled := next(filter(_WALL_TITLE.fullmatch, _title_parts(layout)), None):
        return titled
    # A contact or login form may ask for a captcha too, among its other fields.
    if layout.page.document.css_first(_OTHER_FIELDS):
        return None
    found = _WALL_WORDS.search(text) or (len(text) < 300 and _CHALLENGE.search(layout.page.html))
    return found[0] if found else None


def gate_in_heading(layout: PageLayout) -> str | None:
    """The wall that a page is headed as. A banner leaves the page its own heading or title."""
    wall = _gate_in(layout.name or "")
    return wall if wall and (_gate_in(layout.page.title) or _is_bare(layout)) else None


def gate(layout: PageLayout) -> str | None:
    """The wall that a page with no offers is, if it asks for consent, an age or a login."""
    if not _is_bare(layout):
        return None
    if layout.page.document.css_first("[type=password]"):
        return "a login wall"
    return _gate_in(" ".join(line.text for _, line in layout.near(30)))


def _gate_in(text: str) -> str | None:
    text = text[:_MAX_WALL_TEXT].lower().replace("’", "'")
    return next((wall for wall, words in _GATES.items() if words.search(text)), None)


def _is_bare(layout: PageLayout) -> bool:
    return len(layout.page.document.css("a[href]")) <= _MAX_GATE_LINKS


def not_found(layout: PageLayout) -> str | None:
    """The title or heading that says, and says no more than, that the page does not exist."""
    if _SEARCH.search(layout.page.url):
        return None
    # An application's empty shell may bear such a title until its scripts have run.
    parts = _title_parts(layout) if layout.line(0) else []
    # After a name, a bare 404 may be a model's number.
    plain = (part for part in parts if part != "404" or part in (parts[0], layout.name))
    return next((part for part in plain if _NOT_FOUND.fullmatch(part)), None)


def ended(layout: PageLayout) -> str | None:
    """A heading, or a notice too long for a statement of stock, that says the sale is over."""
    for index, line in layout.near(4):
        is_unweighed = layout.is_heading(index) or len(line.text) > LONGEST_STOCK_LINE
        said = is_unweighed and _ENDED.match(line.text)
        if said and not layout.foreign(line.elements[-1]):
            return said[0]
    return None


def _title_parts(layout: PageLayout) -> list[str]:
    parts = [*re.split(r" [|–—·-] |: ", layout.page.title), layout.name or ""]
    return [part.lower().replace("’", "'").strip(" .!?…") for part in parts if len(part) < 120]
