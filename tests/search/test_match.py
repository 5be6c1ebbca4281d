from datetime import timedelta

import pytest

from longmemory.search.storage import term_postings
from tests.search.shelf import NOW, day

TEXTS = {
    "en": "The museum opens at nine and is closed on Mondays",
    "de": "Die Krankenversicherung zahlt für den Zahnarzt",
    "es": "Los niños comieron en la cocina de su abuela",
    "ro": "Biblioteca orașului este închisă în fiecare duminică",
    "tr": "Kitaplarımızı kütüphaneden bu sabah aldık",
    "vi": "Tôi thích ăn phở ở Hà Nội",
    "ru": "Мы живём в маленькой деревне на берегу",
    "el": "Οι μαθητές διαβάζουν στην βιβλιοθήκη",
    "ar": "ذهبت إلى المكتبة في الصباح",
    "hi": "बच्चे स्कूल में किताबें पढ़ते हैं",
    "th": "ร้านอาหารนี้เปิดในตอนเช้า",
    "zh": "我的猫在图书馆里睡觉",
    "ja": "東京の天気は晴れです",
    "ko": "서울에서 김치를 먹었습니다",
}


@pytest.fixture
def library(shelf):
    shelf.add(*TEXTS.values())
    return shelf


@pytest.mark.parametrize(
    ("language", "query"),
    [
        ("en", "When do the museums open?"),
        ("de", "Was ist mit der Versicherung?"),
        ("es", "¿Dónde está el nino?"),
        ("ro", "Când se deschide orasul?"),
        ("tr", "Kütüphane nerede?"),
        ("vi", "pho ha noi"),
        ("ru", "Где деревня?"),
        ("el", "Πού είναι ο μαθητής;"),
        ("ar", "أين مكتبة؟"),
        ("hi", "किताब कहाँ है?"),
        ("th", "อาหารอยู่ที่ไหน"),
        ("zh", "图书馆在哪里？"),
        ("zh", "你的猫呢？"),
        ("ja", "天気はどうですか"),
        ("ko", "김치는 어디"),
    ],
)
def test_word_forms_match_in_every_script(library, language, query):
    assert library.matched(query) == [TEXTS[language]]


@pytest.mark.parametrize(
    "query",
    [
        "xylophone quartz",
        "What is the price of it and when?",
        "the",
        "*",
        "Wie hoch ist die Miete für den Keller?",
        "¿Cuál es el precio de la leche en su tienda?",
        "Что мы купили на рынке?",
        "我的护照在哪里",
        "これは私のペンです",
        "ฝนตกในป่านี้",
    ],
)
def test_sharing_only_function_words_is_no_match(library, query):
    assert library.match(query) == []


@pytest.mark.parametrize("word", ["die", "hat", "war", "son", "can"])
def test_a_noun_that_is_grammar_elsewhere_matches(shelf, word):
    shelf.add(f"The old {word}", "The old boat")
    assert shelf.matched(word) == [f"The old {word}"]


def test_rare_words_count_most(shelf):
    shelf.add("Green soup", "Green tea", "Green salad", "Tomato pie")
    hits = shelf.match("green Tomatoes")
    assert (shelf.read(hits)[0], hits[0].matched) == ("Tomato pie", ["Tomatoes"])
    assert 1 > hits[0].score > hits[1].score > 0


def test_a_ref_answers_once_with_its_best_passage(shelf):
    shelf.add("Soup is served daily. " * 100 + "\n\nThe lentil soup is vegan.")
    (passage,) = shelf.matched("lentil soup")
    assert passage.endswith("vegan.")


def test_filters_apply_before_the_cut(shelf):
    shelf.add("Tea at one", "Tea at two", "Coffee", at=day("2025-01-01"), apart=timedelta(1))
    shelf.add(*(f"Tea tea {n}" for n in range(200)))
    assert shelf.matched("tea", before=day("2025-01-02")) == ["Tea at one"]
    assert shelf.matched("tea", since=NOW + timedelta(1)) == []


def test_another_scope_changes_nothing(shelf, new_shelf):
    shelf.add("Lentil stew", "Lentil soup")
    hits = shelf.match("lentil soup")
    new_shelf().add(*["Soup"] * 50)
    assert shelf.read(hits) == ["Lentil soup", "Lentil stew"]
    assert shelf.match("lentil soup") == hits


def test_words_too_common_to_read_in_full_still_find_where_they_meet(shelf, monkeypatch):
    for name, value in {"BUDGET": 20, "MIN_SAMPLE": 10, "MAX_SAMPLE": 10}.items():
        monkeypatch.setattr(term_postings, name, value)
    shelf.add("red apple", *(f"{word} {n}" for n in range(60) for word in ("red", "apple")))
    assert shelf.matched("red apple")[0] == "red apple"
