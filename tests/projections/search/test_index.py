import numpy as np
import pytest

from mnemolog import EmbedderError, InvalidInput, StorageError
from mnemolog.domain.ports import VectorHead
from mnemolog.projections.state.index.arrays import best
from mnemolog.projections.state.index.search_index import SearchIndex
from mnemolog.projections.state.index.vectors import dots, pack_vectors, packed_dimension
from tests.projections.search.building import add, ask, bag_of_words, docs, indexed, packed

LONG = "The boiler is in the attic. " * 60


def test_an_empty_index_finds_nothing():
    assert ask(SearchIndex(), "boiler", bag_of_words) == []


def test_ties_go_to_the_later_document_however_many_there_are():
    index = indexed(["boiler"] * 700, bag_of_words)
    assert docs(ask(index, "boiler", bag_of_words, limit=3)) == [699, 698, 697]
    assert docs(ask(index, "boiler", limit=1000)) == list(range(699, -1, -1))


def test_the_best_are_the_same_as_by_sorting_everything():
    scores = np.random.default_rng(1).integers(-50, 900, 20_000)
    assert best(scores, 40).tolist() == np.argsort(scores, kind="stable")[::-1][:40].tolist()


def test_a_mask_of_the_wrong_size_is_refused():
    with pytest.raises(InvalidInput, match="2 documents"):
        ask(indexed(["a", "b"]), "a", visible=np.ones(3, bool))


def test_missing_vectors_are_tracked():
    index = indexed(["one", LONG, "three"])
    assert (index.missing_vectors(), index.dimension) == ([0, 1, 2], None)
    index.load_vectors(iter([(2, packed("three")), (1, packed(LONG))]))
    assert (index.missing_vectors(), index.dimension) == ([0], 96)
    index.clear_vectors()
    assert (index.missing_vectors(), index.dimension) == ([0, 1, 2], None)


def test_a_document_that_waits_for_its_vector_ranks_by_its_words():
    index = indexed(["the spare tyre", "a key point", "lunch is ready"], bag_of_words)
    waiting = add(index, "the spare key is in the pot")
    unrelated = add(index, "nothing at all")
    found = ask(index, "spare key", bag_of_words)
    assert (found[0].doc, found[0].relevant) == (waiting, True)
    assert unrelated not in docs(found)


def test_packed_vectors_take_a_byte_each_and_keep_their_direction():
    assert pack_vectors([[3, 4, 0]]) == pack_vectors(np.array([[0.6, 0.8, 0]], np.float32))
    assert len(pack_vectors(np.ones((2, 384)))) == 4 + 2 * 384
    assert packed_dimension(pack_vectors(np.ones((2, 384)))) == 384


@pytest.mark.parametrize(
    "matrix", [[[1, np.nan]], [[np.inf]], [1, 2], [], [[]], [[1], [1, 2]], None, [["a"]]]
)
def test_output_that_is_no_matrix_of_numbers_is_refused(matrix):
    with pytest.raises(EmbedderError):
        pack_vectors(matrix)


def test_vectors_that_do_not_fit_are_refused_and_change_nothing():
    index = indexed(["one"], bag_of_words)
    add(index, "two")
    with pytest.raises(EmbedderError, match=r"3 dimensions.*96"):
        index.set_vectors(1, pack_vectors([[1, 2, 3]]))
    with pytest.raises(EmbedderError, match="2 vectors"):
        index.set_vectors(1, pack_vectors(np.ones((2, 96))))
    with pytest.raises(EmbedderError, match="damaged"):
        index.set_vectors(1, packed("two")[:-1])
    with pytest.raises(EmbedderError, match=r"3 dimensions.*96"):
        ask(index, "one", lambda _: [[1, 2, 3]])
    assert index.missing_vectors() == [1]


@pytest.mark.parametrize("dimension", [1, 3, 33, 384, 4096])
@pytest.mark.parametrize("count", [1, 2, 9])
def test_dot_products_are_exact(dimension, count):
    rows = np.random.default_rng(0).choice(np.int8([-127, 127, 126, 1]), (count, dimension))
    wide = rows.astype(np.int64)
    assert dots(rows, rows[0]).tolist() == (wide @ wide[0]).tolist()
    assert dots(rows, rows).tolist() == (wide * wide).sum(axis=1).tolist()


def test_similarity_is_the_cosine_of_single_passages():
    index = indexed(["a", "b", "c"])
    index.load_vectors([(0, pack_vectors([[1, 0]])), (1, pack_vectors([[1, 1]]))])
    long = add(index, LONG, lambda texts: np.ones((len(texts), 2)))
    assert index.similarities([0, 1])[0, 1] == pytest.approx(0.5**0.5)
    assert index.similarities([0, 2])[0, 1] == index.similarities([1, long])[0, 1] == 0
    expected = [[1, 0.5**0.5, 0, 0], [0.5**0.5, 1, 0, 0], [0] * 4, [0] * 4]
    assert index.similarities([1, 0, 2, long]) == pytest.approx(np.array(expected))
    assert index.similarities([]).shape == (0, 0)


@pytest.mark.parametrize(
    "damage", [lambda d: b"", lambda d: d[:-3], lambda d: b"x" + d[1:], lambda d: d[:-1] + b"\xff"]
)
def test_a_damaged_dump_is_refused(damage):
    with pytest.raises(StorageError, match="rebuild"):
        SearchIndex.load(damage(indexed(["The boiler is in the attic"]).dump()))


def test_a_head_judges_a_passage_once_it_has_a_vector_and_no_longer_once_it_is_removed():
    index, head = indexed(["a", "b"]), VectorHead([3.0, 0.0], 0.0)
    index.load_vectors([(0, pack_vectors([[0, 1]]))])
    assert index.vectors.chances(head, np.arange(2)).tolist() == [0.5, 0]
    index.load_vectors([(1, pack_vectors([[1, 0]]))])
    assert index.vectors.chances(head, np.arange(2)) == pytest.approx([0.5, 0.9526], abs=1e-4)
    index.remove([0])
    assert index.vectors.chances(head, np.arange(2)) == pytest.approx([0, 0.9526], abs=1e-4)
