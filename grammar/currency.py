"""Tells which currency a code, a sign or a name stands for. ctt converts none, so it only needs to see two."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import category

Currency = frozenset[str]
"""The ISO 4217 codes that a mark could mean."""
CODES = frozenset(
    """AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BOV BRL BSD BTN BWP BYN BZD CAD
    CDF CHE CHF CHW CLF CLP CNY COP COU CRC CUC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS
    GIP GMD GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD
    KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR
    NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN
    SVC SYP SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX USD USN UYI UYU UYW UZS VED VES VND VUV WST XAF XCD
    XCG XDR XOF XPF YER ZAR ZMW ZWG ZWL""".split()
)
ALSO_WORDS = frozenset("ALL AMD BOB CUP GEL KGS MAD MOP PEN RON RUB SVC TOP TRY".split())
"""These are codes only in capitals, among words that are not."""
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BBD BMD BND BSD BZD FJD GYD JMD KYD LRD NAD SBD SRD TTD XCD"
_SPELLINGS = {
    _DOLLARS: "$ dollar dollars", "USD": "us$ u$s", "CAD": "c$ ca$ can$ cdn$ cdn", "AUD": "a$ au$", "NZD": "nz$",
    "SGD": "s$ sg$", "HKD": "hk$", "TWD": "nt$", "BRL": "r$ reais", "MXN": "mx$ mex$", "EUR": "€ euro euros",
    "GBP": "£ pound pounds sterling", "JPY CNY": "¥", "JPY": "yen 円", "CNY": "yuan rmb renminbi 元", "INR": "₹",
    "INR PKR LKR NPR MUR SCR": "rs rupee rupees ₨", "MXN ARS CLP COP DOP PHP UYU": "peso pesos",
    "CHF XAF XOF XPF": "fr sfr franc francs", "SEK NOK DKK ISK": "kr krona kronor krone kroner", "ZAR": "rand",
    "PLN": "zł zloty", "CZK": "kč", "HUF": "forint", "KRW": "₩", "RUB": "₽ ruble rubles rouble roubles",
    "TRY": "₺ lira", "ILS": "₪ shekel shekels", "THB": "฿ baht", "VND": "₫", "NGN": "₦ naira", "PHP": "₱", "UAH": "₴",
    "MYR": "rm ringgit", "IDR": "rp rupiah", "AED MAD": "dirham dirhams", "SAR QAR": "riyal riyals",
}  # fmt: skip
_MARKS = {code.lower(): frozenset([code]) for code in CODES} | {
    mark: frozenset(codes.split()) for codes, marks in _SPELLINGS.items() for mark in marks.split()
}
SIGNS = "".join(chr(at) for at in range(0x2100) if category(chr(at)) == "Sc" and chr(at) != "¢") + "﷼＄￡￥￦"
_MARK = rf"[A-Za-z]{{0,3}}[{SIGNS}]|[^\W\d_]+"
_FIGURE = re.compile(r"\d[\d,]*(\.\d\d)?")
_BEFORE = re.compile(rf"(?<![^\W_])({_MARK})\.? ?[-(]?$")
_AFTER = re.compile(rf" ?({_MARK})(?![\w-]| ?\d)")
_ANY_MARK = re.compile(rf"(?<![^\W\d_])({_MARK})(?:\.(?!\d))?")


def currency_of(mark: str) -> Currency:
    """Empty if `mark` is no currency's. A sign that is not listed is a currency of its own."""
    known = _MARKS.get(mark.lower())
    return known or frozenset([mark] if mark and mark[-1] in SIGNS else [])


def without_currency(text: str) -> str:
    """A cell's text, less its marks."""
    return _ANY_MARK.sub(lambda mark: "" if currency_of(mark[1]) else mark[0], text)


def marks_in(label: str) -> list[str]:
    """The marks in a header or a title, where no figure need stand beside them."""
    found = (mark for mark in _ANY_MARK.findall(label) if currency_of(mark) and mark.upper() not in ALSO_WORDS)
    return [mark for mark in found if len(mark) > 2 or not (mark.isascii() and mark.isalpha())]


@lru_cache(maxsize=4096)
def marks_on_amounts(text: str) -> frozenset[str]:
    """The marks that stand beside a figure. Beside one with no cents, only a sign or a code in capitals counts."""
    marks = set()
    for figure in _FIGURE.finditer(text):
        start, end = figure.span()
        for found in (_BEFORE.search(text, max(0, start - 11), start), _AFTER.match(text, end)):
            if found and currency_of(mark := found[1]):
                alone = without_currency(text).strip(" .,0123456789") == ""
                if mark.upper() in ALSO_WORDS:
                    certain = alone or (figure[1] and mark.isupper() and not text.isupper())
                else:
                    certain = alone or figure[1] or mark[-1] in SIGNS or (mark in CODES and found.end(1) != start)
                marks |= {mark} if certain else set()
    return frozenset(marks)


def agree(marks: Iterable[str]) -> bool:
    """They could all be one currency, as `$` and `CAD` could."""
    currencies = [*map(currency_of, marks)]
    return not currencies or bool(frozenset.intersection(*currencies))
