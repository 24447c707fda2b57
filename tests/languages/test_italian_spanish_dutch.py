"""Tests matching, splitting and `ncdb find` in Italian, Spanish and Dutch, on model-written sentences."""

import pyarrow as pa
import pytest

import ncdb
from ncdb.errors import NcdbError
from ncdb.inputs.matching.forms import find_sequence
from ncdb.inputs.options import USUAL_FORMS, Inputs, Matching
from ncdb.inputs.ratings import parse_compound, read_ratings
from ncdb.languages.identifying import identify_language

FRAMES = {
    "it": ["Ieri abbiamo visto {} qui.", "Lei scrive che {} non c'è più.", "Ecco {}, come sempre."],
    "es": ["Ayer vimos {} aquí.", "Ella escribe que {} ya no está.", "Siempre hablan sobre {}, creo."],
    "nl": ["Gisteren zagen we {} daar.", "Zij schrijft vaak over {}.", "Hij wil {} niet, denk ik."],
}


def found(language, *phrases, **options):
    text = pa.table({"sentence": [frame.format(phrase) for phrase in phrases for frame in FRAMES[language]]})
    table = ncdb.find(text, min_count=3, **options)
    assert table == ncdb.find(text, min_count=3, language=language, **options)
    return {row["compound"]: (row["modifier"], row["head"], row["count"]) for row in table.to_pylist()}


def matched(language, name, text):
    matching = Matching(language=language, **USUAL_FORMS)
    match = find_sequence(text, parse_compound(name, matching), matching)
    return match and (text[slice(*match.modifier)], text[slice(*match.head)])


def test_italian_compounds_are_found_through_elision_and_contraction():
    assert found(
        "it",
        *("l'anima gemella", "un'anima gemella", "le anime gemelle", "l’alta moda", "la terza età"),
        *("l'olio d'oliva", "l'olio d'oliva fresco", "un olio di oliva", "le forze dell'ordine"),
        *("una barca a vela", "la partita di calcio", "le partite di calcio", "la punta di diamante"),
        "la Banca Centrale",
    ) == {
        "anima gemella": ("gemella", "anima", 9),
        "alta moda": ("alta", "moda", 3),
        "terza età": ("terza", "età", 3),
        "olio d'oliva": ("oliva", "olio", 9),
        "forze dell'ordine": ("ordine", "forze", 3),
        "barca a vela": ("vela", "barca", 3),
        "partita di calcio": ("calcio", "partita", 6),
        "punta di diamante": ("diamante", "punta", 3),
    }


def test_without_spellings_an_elided_preposition_is_counted_apart():
    counts = found("it", "l'olio d'oliva", "un olio di oliva", spellings=False)
    assert set(counts) == {"olio d'oliva", "olio di oliva"}


def test_spanish_compounds_are_found_with_their_plurals():
    assert found(
        "es",
        *("la oveja negra", "las ovejas negras", "un ratón de biblioteca", "los ratones de biblioteca"),
        *("una cabeza de turco", "la muela del juicio", "un callejón sin salida", "su media naranja"),
        *("el coche escoba", "la Casa Blanca"),
    ) == {
        "oveja negra": ("negra", "oveja", 6),
        "ratón de biblioteca": ("biblioteca", "ratón", 6),
        "cabeza de turco": ("turco", "cabeza", 3),
        "muela del juicio": ("juicio", "muela", 3),
        "callejón sin salida": ("salida", "callejón", 3),
        "media naranja": ("media", "naranja", 3),
        "coche escoba": ("escoba", "coche", 3),
    }


def test_dutch_compounds_are_found_without_phrases_or_derived_words():
    assert found(
        "nl",
        *("de boekenkast", "de boekenkasten", "het dorpsplein", "de kinderwagen", "de kinderwagens"),
        *("een muurbloempje", "de zee-egel", "de zee-egels", "de fietsenkelder", "de fietsenkelders"),
        *("een zwart schaap", "dat zwart schaap", "de zwarte schapen", "de klimaatwet", "de klimaatwetten"),
        *("een kop koffie", "de vriendschap", "het onderzoek", "de stukken", "de Tweede Kamer"),
        *("een zonnebloem", "de paddenstoelen", "de ideeënbus", "maandag"),
    ) == {
        "boekenkast": ("boek", "kast", 6),
        "dorpsplein": ("dorp", "plein", 3),
        "kinderwagen": ("kind", "wagen", 6),
        "muurbloempje": ("muur", "bloempje", 3),
        "zee-egel": ("zee", "egel", 6),
        "fietsenkelder": ("fiets", "kelder", 6),
        "zwart schaap": ("zwart", "schaap", 9),
        "zonnebloem": ("zon", "bloem", 3),
        "paddenstoel": ("pad", "stoel", 3),
        "ideeënbus": ("idee", "bus", 3),
        "klimaatwet": ("klimaat", "wet", 6),
    }


@pytest.mark.parametrize(
    ("language", "name", "text", "modifier", "head"),
    [
        ("it", "acqua cheta", "Temo le acque chete.", "chete", "acque"),
        ("it", "anima gemella", "Cerca l'anima gemella.", "gemella", "anima"),
        ("it", "uovo sodo", "Due uova sode.", "sode", "uova"),
        ("it", "braccio destro", "Le braccia destre.", "destre", "braccia"),
        ("it", "uomo d'affari", "Gli uomini di affari.", "affari", "uomini"),
        ("it", "contratto di affitto", "I contratti d’affitto.", "affitto", "contratti"),
        ("it", "buco nell'acqua", "Solo buchi nell'acqua.", "acqua", "buchi"),
        ("it", "doccia fredda", "Le docce fredde.", "fredde", "docce"),
        ("it", "banca dati", "Le banche dati.", "dati", "banche"),
        ("es", "luz verde", "Las luces verdes.", "verdes", "luces"),
        ("es", "examen final", "Los exámenes finales.", "finales", "exámenes"),
        ("es", "interés común", "Los intereses comunes.", "comunes", "intereses"),
        ("es", "buen humor", "Los buenos humores.", "buenos", "humores"),
        ("es", "ley de la selva", "Las leyes de la selva.", "selva", "leyes"),
        ("nl", "boekenkast", "Twee boekenkastjes.", "boeken", "kastjes"),
        ("nl", "zonnebloem", "Een zonnebloempje.", "zonne", "bloempje"),
        ("nl", "ziekenhuis", "De ziekenhuizen.", "zieken", "huizen"),
        ("nl", "hoofdstad", "De hoofdsteden.", "hoofd", "steden"),
        ("nl", "kleinkind", "De kleinkinderen.", "klein", "kinderen"),
        ("nl", "bestelauto", "De bestelauto’s.", "bestel", "auto"),
        ("nl", "binnenzee", "De binnenzeeën.", "binnen", "zeeën"),
        ("nl", "darmbacterie", "De darmbacteriën.", "darm", "bacteriën"),
        ("nl", "ijsbeer", "IJsberen zwemmen.", "IJs", "beren"),
        ("nl", "zee-egel", "De zee-egels.", "zee", "egels"),
        ("nl", "rood licht", "De rode lichten.", "rode", "lichten"),
        ("nl", "witte raaf", "Een wit raafje.", "wit", "raafje"),
        ("nl", "heilige koe", "De heilige koeien.", "heilige", "koeien"),
    ],
)
def test_inflected_forms_match(language, name, text, modifier, head):
    assert matched(language, name, text) == (modifier, head)


@pytest.mark.parametrize(
    ("language", "name", "text"),
    [
        ("it", "porta aperta", "Il porto aperto."),
        ("it", "tazza da tè", "Una tazza di tè."),
        ("nl", "hoge school", "Een hogere school."),
        ("nl", "handbal", "Een handballer."),
    ],
)
def test_other_words_do_not_match(language, name, text):
    assert matched(language, name, text) is None


@pytest.mark.parametrize(
    ("word", "modifier", "head"),
    [
        ("boekenkast", "boek", "kast"),
        ("dorpsplein", "dorp", "plein"),
        ("zonnebloem", "zon", "bloem"),
        ("paddenstoel", "pad", "stoel"),
        ("kinderwagen", "kind", "wagen"),
        ("schapenkaas", "schaap", "kaas"),
        ("druivensap", "druif", "sap"),
        ("ideeënbus", "idee", "bus"),
        ("eierdop", "ei", "dop"),
        ("scheepswerf", "schip", "werf"),
        ("IJsbeer", "ijs", "beer"),
        ("zee-egel", "zee", "egel"),
        ("wagenpark", "wagen", "park"),
        ("persconferentie", "pers", "conferentie"),
        ("nieuwsbrief", "nieuws", "brief"),
        ("hooikoorts", "hooi", "koorts"),
    ],
)
def test_dutch_compounds_are_split_when_typed_or_listed(word, modifier, head, tmp_path):
    (path := tmp_path / "list.txt").write_text(f"{word}\n", encoding="utf-8")
    inputs = Inputs(language="nl")
    for compound in (parse_compound(word, inputs), *read_ratings([path], inputs).compounds):
        assert (compound.modifier, compound.head) == (modifier, head)


def test_a_dutch_word_without_a_split_is_refused():
    with pytest.raises(NcdbError, match="no plausible split in Dutch"):
        parse_compound("vriendschap", Matching(language="nl"))


def test_dutch_is_not_taken_for_english_because_of_is_and_of():
    assert (
        identify_language(["Is dit een boekenkast of een kledingkast?", "Hij is van eiken of grenen."])
        == "nl"
    )
