"""What the words in a column's name say of what it holds, for names that no data set or tool has made usual."""

import re
from dataclasses import dataclass
from functools import cached_property


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


RESPONSE = _words(
    "response responses reply replies replied answer answers answered output outputs completion completions generation"
    " generated prediction pred summary translation hypothesis hyp rewrite outbound antwort ausgabe réponse reponse"
    " respuesta resposta risposta antwoord odpowiedź svar yanıt cevap ответ 回答 回复 答案 输出 返信 応答 답변 응답"
)
QUESTION = _words(
    "question questions query prompt input inputs request instruction instructions inquiry enquiry asked asks q frage"
    " anfrage eingabe demande pregunta consulta pergunta domanda vraag pytanie fråga soru вопрос запрос 问题 提问 输入"
    " 質問 질문"
)
ANSWERER = _words("assistant bot chatbot agent ai llm model gpt claude gemini llama draft result candidate support a")
ASKER = _words("customer user client caller patient visitor human kunde cliente usuario utilisateur 用户 客户")
TOPIC = _words("message msg ticket issue task problem inbound src ask utterance complaint email nachricht mensaje")
REFERENCE = _words(
    "gold golden expected reference references ref ideal truth target correct true right desired canonical official"
    " erwartete referenz musterlösung attendue esperada correcta 参考 标准"
)
EVIDENCE = _words(
    "context contexts retrieved passage passages document documents docs chunk chunks source sources evidence article"
    " articles snippet snippets kb knowledge kontext contexte contexto 上下文"
)
PEOPLE = _words("human humans expert manual annotator reviewer rater sme my our")
VERDICT = _words(
    "label labels verdict ok pass passed correct approved accepted acceptable judgment judgement grade eval rating"
    " review check score"
)
REMARK = _words(
    "id ids uuid time timestamp date ms latency tokens length len count cost score rating label verdict url note notes"
    " comment comments feedback critique rationale reasoning explanation error thinking"
)
"""A column with one of these anywhere in its name is about an exchange, and is no part of it."""
LAST_OF_A_REMARK = _words(
    "type category name version variant model ok status lang language number no nr quality format correct seconds"
    " key index reason at by template"
)
_WORD = re.compile(r"[^\W\d_]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_UNSPACED = re.compile(r"[぀-ヿ一-鿿가-힯]")


@dataclass(frozen=True)
class ColumnName:
    """A column's name, or the dotted name of a field inside a cell, as words."""

    text: str

    @cached_property
    def words(self) -> list[str]:
        """Its words, in lower case, however they were joined."""
        return _WORD.findall(_CAMEL_HUMP.sub(" ", self.text).lower())

    def has(self, vocabulary: frozenset[str]) -> bool:
        """Say whether it holds one of these words. In a script without spaces, a word may stand inside another."""
        unspaced = (word for word in vocabulary if _UNSPACED.match(word))
        return not vocabulary.isdisjoint(self.words) or any(word in self.text for word in unspaced)

    @property
    def is_remark(self) -> bool:
        """Whether it names something about an exchange, such as its time or its score."""
        return self.has(REMARK) or not LAST_OF_A_REMARK.isdisjoint(self.words[-1:])

    @property
    def is_of_peoples_verdicts(self) -> bool:
        """Whether it names what a person made of a response, as `human_ok` does."""
        return self.words == ["human"] or (self.has(PEOPLE) and self.has(VERDICT))


def word_count(text: str) -> float:
    """Return about how many words a text has. Two characters make a word in a script without spaces."""
    return len(text.split()) + len(_UNSPACED.findall(text)) / 2
