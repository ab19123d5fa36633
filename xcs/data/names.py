"""What a column's name says about it. The patterns are for a name's `words`."""

import re

PERSON = (
    "patient|participant|person|individual|respondent|volunteer|donor|customer|client|user|student"
    "|pupil|employee|player|speaker|writer|mrn|patienten|probande?n?|teilnehmer|kunden?|paciente"
    "|paziente|participante|cliente|usuario|patiënt|pacjent|пациент|患者|被験者"
)
# These also have kinds, such as maths or a cat, which are categories.
BEING = (
    "subject|subj|sujet|sujeto|soggetto|family|firm|company|animal|mouse|rat|dog|cow|bird|chick"
    "|account|member"
)
# Alone, the others may be anything, such as the size of a household.
SUBJECT = f"{PERSON}|{BEING}|pat|pt|usubj|cust|fam|hh|household"
ROW = "row|record|obs|observation|case|sample|serial|line|order|encounter|visit"
ID = "id|uid|uuid|guid|identifier"
NUMBER = "no|nr|nbr|num|number|nummer|n[uú]m[eé]ro|key|code|index|idx|номер|编号|番号"
# What such a word identifies is a category, as in `admission_type_id`.
KIND = "type|kind|category|class|status|source|disposition|group|level|label|code|method|mode"
_ORDINARY_ID = "(a|ac|val|sol|liqu|flu|lip|hum|rap|res|o|gr|m|k|b|w|cov|hybr)id"

YEAR = "year|yr|jahr|jaar|año|ano|anno|année|annee|год|年"
CYCLIC = (
    "quarter|month|week|day|hour|minute|second|quartal|monat|woche|stunde|mes|semana|d[ií]a|mois"
    "|semaine|jour|mese|giorno"
)
_TIME = f"t|time|date|period|zeit|datum|tiempo|fecha|temps|tijd|время|时间|{YEAR}|{CYCLIC}"
CLOCK = (
    rf"((time|date|year) ?)?({_TIME}|stamp|ts|epoch|step|tick|frame|elapsed)s?"
    r"( (no|number|index|utc|s|ms|min|h))?|.* (date|timestamp)"
)
MEASURE = rf"\b({_TIME}|age|rank|dose)s?\b"
BIRTH = r"birth|\bborn\b|\bdob\b|geburt|naissance|nacimiento|nascita"


def words(name: str) -> str:
    """A column's name in small letters, with a space between its words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|['’]s\b", " ", name).replace("#", " no")
    return " ".join(re.findall(r"[^\W_]+", spaced.lower()))


def is_id(name: str) -> bool:
    if re.search(rf"(\b|\b({SUBJECT}|{ROW}))({ID})$|^({ID}) ", name):
        return True
    is_numbered = bool(re.fullmatch(rf"({SUBJECT}|{ROW}) ?({NUMBER})", name))
    return is_numbered or (name.endswith("id") and not re.search(f"{_ORDINARY_ID}$", name))


def suits_codes(name: str) -> bool:
    """Whether it suits codes, such as 136 and 136A."""
    return is_id(name) or bool(re.fullmatch(f"{PERSON}|{BEING}", name))
