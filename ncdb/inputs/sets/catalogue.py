"""The public sets, and the published files that they are built from."""

from ncdb.inputs.sets import building
from ncdb.inputs.sets.base import PublicSet
from ncdb.inputs.sets.download import Source

_COMPOUNDING = "prajitdhar/Compounding/189b343e76d16c585bf5d013ef28ad4551f67fe9/data"
_CORDEIRO = (
    "bollu/alok-bollu/59df974b20ce40e73e59d00c00ac24e70acc19ff/word2blank/utilities/dataset-composition"
)
_NCTTI = "marcospln/nctti/98126bd4b848df91aedacd8dfcd0f44e71aaa210/data"
_ASTITCH = "H-TayyarMadabushi/AStitchInLanguageModels/9d1151a2bd51cc6ba61a7767465e10f1191e533d/Dataset/Task2"
_SEMEVAL = (
    "H-TayyarMadabushi/SemEval_2022_Task2-idiomaticity/872625c8f9c5d656b7866ff063a2ab0238ac4c80/SubTaskA"
)
_LADEC = "marianmwang/cog403-compoundwords/2c0a1d5ce73a49934959e22e626ceca0b2299f11/data"
_COMPOSIGEN = "jule-go/ComposiGen/9562448188f668f835f499e2866659ea458934f3/Data/CompositionalityRatings"

# These files serve several sets.
_EXAMPLES_PT = Source(
    f"{_CORDEIRO}/compounds-lists/compounds-list-pt.tsv",
    71_879,
    "016ddcf6cf6e734ff24cea76aaf90f365351ddaf75f438480aa0f1d7d5a5365f",
)
_ZERO_SHOT = Source(
    f"{_SEMEVAL}/Data/train_zero_shot.csv",
    2_235_861,
    "4bfe249d769760fb4df417f293df28add40ae3c8bfc085e1d8d16284598875d1",
)

_CORDEIRO_TERMS = "Cordeiro's files are copies, from github.com/bollu/alok-bollu, and state no licence."
_NCTTI_TERMS = f"NCTTI is from github.com/marcospln/nctti, and quotes web pages. {_CORDEIRO_TERMS}"
_GPL = "The repositories of github.com/H-TayyarMadabushi are GPL-3.0. The sentences are third parties' text."

_BY_CORDEIRO = "Cordeiro, Villavicencio, Idiart and Ramisch (2019)"
_BY_GARCIA = "Garcia, Kramer Vieira, Scarton, Idiart and Villavicencio (2021), NCTTI"
_BY_ASTITCH = "Tayyar Madabushi et al. (2021), AStitchInLanguageModels"
_BY_SEMEVAL = "Tayyar Madabushi et al. (2022), SemEval-2022 Task 2"
_NCTTI_CREDIT = f"Ratings and sentences: {_BY_GARCIA}. More of its sentences: {_BY_CORDEIRO}."

_ALL = (
    PublicSet(
        name="en280",
        language="en",
        description="280 English compounds, and 45,342 sentences, 10 or more for 271 compounds",
        credit=f"Ratings: Reddy, McCarthy and Manandhar (2011); {_BY_CORDEIRO}. "
        f"Sentences: {_BY_ASTITCH}; {_BY_SEMEVAL}.",
        terms=f"The ratings are a copy, from github.com/prajitdhar/Compounding. {_GPL}",
        sources=(
            Source(
                f"{_COMPOUNDING}/MeanAndDeviations.clean.txt",
                7_270,
                "7554f410a4898bd5c49ea42a3514751d234d37a7968da4c1af17c9bed055a516",
            ),
            Source(
                f"{_COMPOUNDING}/compounds90.txt",
                17_227,
                "69b792fb42c116d081c547fb86f810ede201eb5187b12b26949bc7c2667bad46",
            ),
            Source(
                f"{_COMPOUNDING}/compounds_ext.txt",
                20_449,
                "963264a4cd121e995f9f5f33ec4d20d7aacd65e3417d7d631f3c6c6b1e7c5808",
            ),
            Source(
                f"{_ASTITCH}/EN_Pre-Train_Data/classification_sents.csv.tar.bz2",
                2_927_643,
                "66f81b6a5d1715e0d71c6e0688dbe5e7969c10eaa9caa2d1d3dd88264cb00f2e",
            ),
            Source(
                f"{_SEMEVAL}/Data/dev.csv",
                334_344,
                "360cac1db795515defc7402a1450ae813f96a546aebf7711c1aa910e35ddea8e",
            ),
            Source(
                f"{_SEMEVAL}/Data/eval.csv",
                332_737,
                "58b412a5748bdfb1d1bf9b1227c4d38ec1ae8a6cb568376c85710c579e9321a5",
            ),
            Source(
                f"{_SEMEVAL}/Data/train_one_shot.csv",
                73_095,
                "f83a225e48163a47bc0b50c269e6202d5cc60a93d70c8be8e7ebd1b8b5198352",
            ),
            _ZERO_SHOT,
            Source(
                f"{_SEMEVAL}/TestData/test.csv",
                1_077_243,
                "ce57e1d434ea36c8352b64e28f1ad8f5a31ac33230f04e670dba7c4ff1c18182",
            ),
            Source(
                f"{_SEMEVAL}/TestData/train_one_shot.csv",
                106_596,
                "44997377bbf2b7e569cb4111760ea035fa5c650e1941dc532fad89cb7d209107",
            ),
        ),
        build=building.en280,
        sentences="corpus",
        version="dbed3d93",
    ),
    PublicSet(
        name="fr180",
        language="fr",
        description="180 French compounds, with three example sentences each",
        credit=f"Ratings and sentences: {_BY_CORDEIRO}.",
        terms=_CORDEIRO_TERMS,
        sources=(
            Source(
                f"{_CORDEIRO}/annotations/fr.unfiltered.csv",
                106_774,
                "800d58d0050fc1b4231b07867bd31578d5a5ae494812690401099b39dd5382dd",
            ),
            Source(
                f"{_CORDEIRO}/compounds-lists/compounds-list-fr.tsv",
                64_649,
                "7cea0bea698cae718f63ae9e7d28fa0db40351cdcb7649dae374070afe6f3290",
            ),
        ),
        build=building.cordeiro,
        sentences="corpus",
        version="4ade512d",
    ),
    PublicSet(
        name="pt180",
        language="pt",
        description="180 Portuguese compounds, with three example sentences each, and news",
        credit=f"Ratings and example sentences: {_BY_CORDEIRO}. News: {_BY_ASTITCH}.",
        terms=f"{_CORDEIRO_TERMS} {_GPL}",
        sources=(
            Source(
                f"{_CORDEIRO}/annotations/pt.unfiltered.csv",
                169_009,
                "76389f92f41e315b29680eaf98e3dd3bb27ad21333e5f7c3bd9c92bcb85f3c8b",
            ),
            _EXAMPLES_PT,
            Source(
                f"{_ASTITCH}/PT_Pre-Train_Data/no_replace_data.txt.tar.bz2",
                1_333_304,
                "98290abbb8f75c459977795db95dfbc02b73cb265d6639aba7714e9c928ab357",
            ),
        ),
        build=building.cordeiro,
        sentences="corpus",
        version="7e7d408c",
    ),
    PublicSet(
        name="ladec",
        language="en",
        description="8,112 closed English compounds, without sentences",
        credit="Gagné, Spalding and Schmidtke (2019), LADEC.",
        terms="The file is a copy, from github.com/marianmwang/cog403-compoundwords.",
        sources=(
            Source(
                f"{_LADEC}/LADECv1-2019.csv",
                3_748_287,
                "189c18e657537b0abd817507969735b9a0534e212ca1a35d5f9212c41e6f0f2f",
            ),
        ),
        build=building.ladec,
        sentences=None,
        version="c9005b77",
    ),
    PublicSet(
        name="composigen",
        language="en",
        description="200 English compounds, rated for the modifier and the head only, without sentences",
        credit='The authors of "Fruitcakes and Cupcakes Emerging from Noise: '
        'The ComposiGen Dataset of Compounds and their Compositionality" (LREC 2026).',
        terms="The file is from github.com/jule-go/ComposiGen.",
        sources=(
            Source(
                f"{_COMPOSIGEN}/compositionality_ratings.csv",
                20_919,
                "890e551716a9d096ed449a389e494acbc91ae03ae8733bcc3b83371e01f3fe50",
            ),
        ),
        build=building.composigen,
        sentences=None,
        version="dac4348b",
    ),
    PublicSet(
        name="nctti-en",
        language="en",
        description="703 rated English sentences, up to three for a compound",
        credit=_NCTTI_CREDIT,
        terms=_NCTTI_TERMS,
        sources=(
            Source(
                f"{_NCTTI}/data_en.tsv",
                35_193,
                "06affd91590386de11a0bd865d369815cbd6f7dbff68e3bb886338719b928d29",
            ),
            Source(
                f"{_NCTTI}/sentids_en.csv",
                104_456,
                "d1332dc924e28a54197ddde2de292328fb5800c5476ec83de606b8390782e3f0",
            ),
            Source(
                f"{_CORDEIRO}/compounds-lists/compounds-list-en.tsv",
                33_187,
                "26cb187ed620cc9e9f0be6cbc3260eed97c2efe35fe3b99ed08bb11fa38cdb27",
            ),
        ),
        build=building.nctti,
        sentences="rated",
        version="97ddcbcf",
    ),
    PublicSet(
        name="nctti-pt",
        language="pt",
        description="540 rated Portuguese sentences, three for a compound",
        credit=_NCTTI_CREDIT,
        terms=_NCTTI_TERMS,
        sources=(
            Source(
                f"{_NCTTI}/data_pt.tsv",
                23_092,
                "2da76b2b50725cbd6edc2d3b1859c46e79eaf4e1f9efd29f5409d26afab7e1ee",
            ),
            Source(
                f"{_NCTTI}/sentids_pt.csv",
                52_004,
                "ba29902f880eb057a5633b4df7dcbbb2f285d04d1373806a6215553a474688a9",
            ),
            _EXAMPLES_PT,
        ),
        build=building.nctti,
        sentences="rated",
        version="fb333459",
    ),
    PublicSet(
        name="semeval22-en",
        language="en",
        description="3,327 English uses, labelled literal (1) or idiomatic (0)",
        credit=f"{_BY_SEMEVAL}.",
        terms=_GPL,
        sources=(_ZERO_SHOT,),
        build=building.semeval22,
        sentences="rated",
        version="4f1bab90",
    ),
    PublicSet(
        name="semeval22-pt",
        language="pt",
        description="1,164 Portuguese uses, labelled literal (1) or idiomatic (0)",
        credit=f"{_BY_SEMEVAL}. Heads: {_BY_CORDEIRO}.",
        terms=f"{_GPL} {_CORDEIRO_TERMS}",
        sources=(_ZERO_SHOT, _EXAMPLES_PT),
        build=building.semeval22,
        sentences="rated",
        version="32d64e3a",
    ),
)

SETS = {public.name: public for public in _ALL}
