"""Tells, from the words and markup around an amount, that it is not what a buyer pays today."""

import re
from functools import lru_cache

LIST = "a list price"
INSTALMENT = "an instalment"
MEMBER = "a member's or subscriber's price"
PER_UNIT = "a price per unit"
SHIPPING = "a shipping cost or threshold"
SAVING = "a saving"
BEFORE_TAX = "a price before tax"
OTHER_OFFER = "another offer or an extra"


class _Role:
    """`before` ends the text that leads up to the amount; `after` starts the text that follows."""

    def __init__(self, name: str, *, before: str, after: str, marks: str) -> None:
        self.name = name
        self.before = re.compile(rf"(?<!\w)(?:{before})[\s:.*(\-–−]*$")
        self.after = re.compile(rf"[\s*(]*(?:{after})(?!\w)")
        self.marks = re.compile(rf"\b(?:{marks})\b")


_PER = r"(?:/|per|pro|par|por|al|a|za|je|le|el|за|the|each)\s?"
_MEASURE = (
    r"(?:\d+\s?)?(?:kg|kilo\w*|g|gr|gramm?|l|lt|lit(?:er|re|ro)|ml|cl|(?:fl\.? ?|fluid )?(?:oz"
    r"|ounce)|lb|pound|count|ct|m|m²|m2|met(?:er|re)|sq\.? ?(?:ft|m)|ft|foot|wash|serving|load|кг"
    r"|pod|capsule|tablet|sheet|roll|diaper|nappy|dose|wl|waschladung|lavage|lavado|л|г)"
)
_MONTH = (
    r"(?:mo|mos|mth|month|monat|mtl|mois|mes|mês|mese|maand|mnd|mån|md|kk|mies|mc|měs|lun[aă]|мес"
    r"|week|wk|woche|fortnight|day)"
)
_COMPANY = re.compile(r"\b(?:with|has) (?:list|old|compare|member|unit|saving)\w*")
"""A class such as "with-list-price" tells what stands beside the amount."""
_TAX_SHARE = re.compile(r"\b(?:incl\w*|inkl|enthält|davon|of which)\W*$")
_TAX_NAME = re.compile(r"\W*(?:(?:in|of) )?(?:vat|gst|tax(?:es)?|mwst|btw|moms)\W*")

_ROLES = (
    _Role(
        SAVING,
        before=r"(?:you )?sav(?:e|ings?)(?: up to| of)?|discount|sie sparen|sparen?"
        r"|ersparnis|rabatt"
        r"|[ée]conomi\w+(?: de)?|ahorr\w+|risparmi\w*|sconto|bespaar\w*|korting|oszczędz\w+"
        r"|ušetříte|sleva|экономия|скидка|выгода|coupon|voucher|cash ?back|rebate|earn|get an?"
        r"|(?:du )?sparar?|säästä\w*|desconto(?: de)?|descuento(?: de)?|poupe|hemat|tiết kiệm|وفر"
        r"|taniej o|indirim|знижка|적립금?|立减",
        after=r"off|discount|savings?|cash ?back|coupon|voucher|credit|gift card|rabatt|gespart"
        r"|de (?:réduction|remise|descuento|desconto)|di sconto|korting|in rewards"
        r"|sparen|günstiger|taniej|indirim|引き?|할인|적립",
        marks=r"sav(?:e|ed|ings?)|discount (?:amount|value|badge)|coupon|cashback|bonus",
    ),
    _Role(
        SHIPPING,
        before=r"(?<!free )(?:shipping|delivery|postage|versand\w*|livraison|env[ií]o|spedizione"
        r"|frete|verzend\w+|frakt|dostawa|doprava|доставка|lieferung|frais de port|portes|kargo"
        r"|toimitus\w*|levering|szállítás|livrare|ongkir|送料|运费"
        r"|배송비)(?: (?:costs?|fee|from|ab|od|от"
        r"|is|for))?"
        r"|over|above|under|orders? of|spend|à partir de la|dès|oltre|superior\w* a|boven|över"
        r"|powyżej|свыше|(?:versand|liefer|kostenlos|gratis|gratuit)[^\d]{0,30}(?:ab|vanaf|de|da)",
        after=r"\+(?!\s*\w)|or more|and (?:up|over|above)|(?:for |de "
        r"|di )?(?:shipping(?! calc| incl)"
        r"|delivery(?! incl)|postage|versand(?:kosten)?|livraison(?! grat| off)|env[ií]o(?! grat)"
        r"|spedizione(?! grat)|frais|d'achat)(?!:)",
        marks=r"(?<!free )(?:shipping|delivery|postage|versand|freight)",
    ),
    _Role(
        INSTALMENT,
        before=r"\d+ ?[x×](?: de| of| sans frais)?|(?:payments?|instal+ments?|cuotas|parcelas|rate"
        r"|raten|mensualités|fois)(?: sin inter[eé]s| sem juros)?(?: of| de| da| von| à)?|monthly"
        r"(?: price| payment)?|monatlich|mtl|rat[ay](?: od)?"
        r"|emi(?: starts)?(?: at| from)?|\d+ msi de|月々"
        r"|pay in \d+(?: of| x)?|(?:rent(?:al)?|lease|mieten?)(?: it)?(?: for| from| ab)?"
        r"|deposit|down payment|financ\w+(?: from)?",
        after=rf"{_PER}{_MONTH}|monthly|monatlich|mtl|p/?m|[x×] ?\d+|for \d+ months|в месяц|down"
        r"|taksit|miesięcznie|měsíčně|sem juros|with (?:klarna|afterpay|affirm|clearpay|zip)",
        marks=r"monthly|per month|instal+ments?|financ\w+|klarna|afterpay|affirm|clearpay|sezzle"
        r"|parcel(?:a|as|ado|amento)|cuotas|emi|credit",
    ),
    _Role(
        PER_UNIT,
        before=rf"grundpreis|price {_PER}{_MEASURE}|(?:prix|precio|prezzo|preis"
        rf"|cena) (?:au |{_PER})"
        rf"{_MEASURE}|1(?:00)? ?(?:kg|g|l|ml) ?=",
        after=rf"{_PER}{_MEASURE}",
        marks=r"unit price|price (?:per )?unit|per unit|ppu|grundpreis|base unit|price per",
    ),
    _Role(
        MEMBER,
        before=r"(?<!non-)(?<!non )(?:members?(?:'s?)?|club\w*|prime|vip|loyalty|trade|student"
        r"|mitglieder\w*|adhérents?|socios?)(?: only)?(?: price| pay| preis)?|subscri\w+(?: & save"
        r"| and save| price| for)?|auto-?ship|with (?:code|coupon) \w+|по карте|с картой"
        r"|(?:medlems?|klubb?)pris|ledenprijs|jäsenhinta|prix (?:adhérent|membre|club)|会員価格"
        r"|会员价|회원가|(?:mit|with|avec|con) (?:\w+ )?(?:app|card|karte|carte|tarjeta|coupon)"
        r"|(?:z kodem|s kódem|mit (?:dem )?code|avec le code|con (?:el )?(?:código|cupón)) ?\w*",
        after=r"(?:for|with|für|mit|avec|con) (?:\w+ )?(?:members?\w*|club\w*|prime|card"
        r"|code|coupon|subscri\w+|mitglieder|carte|trade-in|app|karte|tarjeta|cupón|gutschein\w*)"
        r"|(?:с|по) (?:\w+ )?карт\w+|z kodem|s kódem|com cupom|after (?:\w+ )?(?:coupon|rebate"
        r"|cash ?back|trade-in)|(?:medlems?|klubb?)pris(?!:)|(?:members?"
        r"|club\w*)(?: price)?(?!:| price:)",
        marks=r"(?<!non )(?:members?|membership|loyalty|club ?(?:card|price)|subscri\w+ price)",
    ),
    _Role(
        LIST,
        before=r"was|were|list(?: price)?|m\.?s\.?r\.?p|r\.?r\.?p|m\.?r\.?p|uvp|pvpr?|prp|statt"
        r"|(?:original|old|previous|retail|suggested|normal|typical|recommended|comp\.?) ?(?:price"
        r"|value)|reduced from|originally|orig|compared?(?: at| to)?"
        r"|valued? at|previously|before|vorher|bisher"
        r"|au lieu de|avant|(?:ancien )prix|prix (?:conseillé|initial|barré|public)|antes|precio"
        r" (?:anterior|recomendado|original)|anziché|invece di|prezzo (?:consigliato|di listino)"
        r"|listino|adviesprijs|ord\.? ?pris|førpris|(?:běžná|původní|stara|старая) (?:cena|цена)"
        r"|lowest price[^|]{0,30}|najniższa cena[^|]{0,40}|unverb\w*\.? preisempf\w*|定価|原价"
        r"|参考価格|通常価格|\w*希望小売価格|市场价|정가|소비자가"
        r"|tidigare pris|rek\.? ?pris|vejl\.? ?pris"
        r"|normaalihinta|cena (?:regularna|katalogowa)|eredeti ár"
        r"|pre[tț] vechi|giá (?:gốc|niêm yết)"
        r"|precio (?:normal|de lista|habitual)|(?:niedrigster|letzter|ehem\w*\.?) preis[^|]{0,30}",
        after=r"(?:msrp|rrp|uvp|value)(?![:\s]*$)",
        marks=r"^del|^s|strike\w*|line through|crossed|slashed|barre|was|rrp|msrp|uvp"
        r"|(?:old|list|original|previous|retail|before|standard) ?price|oldprice|compare(?: at)?"
        r"|price (?:old|list|original|previous|before|standard)|text price",
    ),
    _Role(
        BEFORE_TAX,
        before=r"(?:ex|excl?|excluding|without|before)\.? (?:vat|tax|gst|btw)|netto|bez dph"
        r"|brez ddv|без ндс|sin iva|nettopreis|nettó(?: ár)?|cena netto"
        r"|税抜き?(?:価格)?|税別|本体価格",
        after=r"(?:ex|excl?|excluding|exkl|zzgl|plus|\+)\.? ?(?:\d+ ?% )?(?:vat|tax|gst|btw"
        r"|mwst|moms|iva)|ht|netto|bez dph|sin iva|iva esclusa|htva|hors taxes?"
        r"|ohne mwst|без ндс|alv 0|税抜き?|税別"
        r"|\+ ?(?:kdv|áfa|tva)|(?:eks|ekskl)\.? (?:mva|moms)",
        marks=r"(?:ex|excl|excluding|without) (?:vat|tax)|exvat",
    ),
    _Role(
        OTHER_OFFER,
        before=r"(?:used|open[- ]box|refurbished|pre-owned|renewed|gebraucht|d'occasion|usato"
        r"|usado|b-ware|reconditionné|reacondicionado|tweedehands|second[- ]hand|中古品?"
        r"|(?:new|neuf|neu|nuovo|sellers?|offers?) ?\(\d+\))"
        r"(?:\W+(?:like new|very good|good|acceptable|wie neu|sehr gut|gut|grade \w))?"
        r"(?: (?:from|for|ab|da|desde|à partir de))?"
        r"|warranty|protection(?: plan)?|gift wrap\w*|trade[- ]in\w*|subtotal|(?:cart|basket) total"
        r"|approx\w*|pfand|[ée]co-?part\w*|dont|buy \d+(?: or more)? for|\+"
        r"|^(?:any |buy )?[2-9] (?:for|für|pour|voor|för)|[23][ªa] (?:unidad|ud\.?)(?: a| sale a)?"
        r"|(?:core|handling|service|installation|recycling|setup|booking) (?:charge|fee)",
        after=r"pfand|d'[ée]co-?part\w*|(?:each )?when you buy|warranty",
        marks=r"swatch\w*|add ?ons?|warranty|protection|insurance|tier(?:s|ed)?|trade in"
        r"|gift wrap\w*",
    ),
)


def role_from_words(before: str, after: str) -> str | None:
    return _role_between(before[-60:].lower(), after[:40].lower())


@lru_cache(maxsize=4096)
def _role_between(before: str, after: str) -> str | None:
    if before.endswith(("-", "−")) and not before.endswith(" -"):
        return SAVING
    if _TAX_SHARE.search(before) and _TAX_NAME.fullmatch(after):  # "Includes $9.09 GST"
        return OTHER_OFFER
    for role in _ROLES:
        if (before and role.before.search(before)) or (after and role.after.match(after)):
            return role.name
    return None


@lru_cache(maxsize=4096)
def role_from_marks(marks: str) -> str | None:
    own = _COMPANY.sub("", marks)
    return next((role.name for role in _ROLES if role.marks.search(own)), None)
