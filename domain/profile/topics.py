"""Everyday subjects, by which "order a takeaway" bears on "I'm coeliac" with no word in common."""

from functools import cache

from mnemolog.domain.language.words import word_set

_TOPICS = {
    "food": """
        food eat eating meal meals dinner lunch breakfast brunch snack snacks restaurant
        restaurants cafe takeaway takeout recipe recipes cook cooking bake baking dish dishes
        dessert desserts cuisine menu groceries catering dining diet dietary vegan vegetarian
        pescatarian halal kosher keto coeliac celiac gluten dairy lactose nut nuts peanut
        peanuts shellfish seafood sesame soy egg eggs meat pork fish cheese spicy sugar sodium
        diabetic pizza cake comida comer jantar almoço restaurante receita prato lanche vegano
        vegana vegetariano vegetariana glúten camarão amendoim""",
    "drink": """
        drink drinks bar pub wine beer cocktail cocktails alcohol sober teetotal coffee tea
        caffeine beber bebida vinho cerveja álcool café""",
    "medicine": """
        medicine medication drug drugs pill pills prescription prescribe antibiotics penicillin
        painkiller painkillers dose doctor dentist pharmacy supplement supplements warfarin
        insulin pregnant remédio medicamento médico farmácia""",
    "travel": """
        travel trip holiday holidays vacation visit destination destinations itinerary tour
        tours sightseeing attractions flight flights fly flying airline seat seats aisle fare
        tickets cruise ferry boat boats viagem viajar férias voo avião passeio roteiro""",
    "lodging": """
        hotel hotels hostel hostels resort resorts accommodation stay lodging airbnb guesthouse
        cottage camping wheelchair stairs steps pousada alojamento cadeirante degrau""",
    "transport": """
        car cars vehicle vehicles suv drive driving licence license bus train trains taxi
        commute transport transportation bike cycling carro dirigir conduzir ônibus comboio""",
    "money": """
        buy buying purchase pay paying afford budget price cheap loan loans borrow credit debt
        finance invest investing investment investments savings subscription discount comprar
        pagar compro dinheiro dívidas""",
    "calendar": """
        schedule book booking appointment meeting meetings calendar available unavailable slot
        monday tuesday wednesday thursday friday mondays tuesdays wednesdays thursdays fridays
        weekend weekends marcar reunião reuniões agenda""",
    "exercise": """
        exercise exercises workout workouts gym fitness run running training cardio yoga sport
        sports swim hike hiking knee knees injury asthma treino treinar correr academia ginásio""",
    "study": """
        learn learning learner study studying course courses lecture lectures textbook
        textbooks tutorial tutorials class classes lesson lessons resources exam aprender
        estudar curso aula""",
    "reading": "books novel novels read reading author authors fiction livro livros ler",
    "screen": """
        film films movie movies tv series shows watch watching documentary documentaries horror
        comedy filme filmes série""",
    "music": "music song songs album albums band bands playlist concert listen podcast música",
    "games": "game games gaming multiplayer rpg console puzzle puzzles jogo jogos",
    "clothes": """
        clothes clothing wear wearing outfit outfits dress shoes jacket fashion fabric fabrics
        wool leather jewellery jewelry roupa roupas""",
    "skin": """
        skin skincare moisturiser moisturizer makeup cosmetics shampoo hair fragrance perfume
        scented sunscreen eczema pele""",
    "pets": "pet pets dog dogs cat cats puppy kitten breed animal animals cão cachorro gato",
    "home": "furniture decor decorate sofa garden plants apartment interior móveis",
    "devices": "phone smartphone laptop computer device devices gadget gadgets app apps software",
    "contact": "call calls ring email emails text letter letters contact message deaf blind ligar",
    "releases": "deploy deploys release releases ship rollout production merge live",
}


def topics_of(content_words: list[str]) -> list[str]:
    """The subjects that a text with these words touches."""
    words = set(content_words)
    return [topic for topic, table in _tables().items() if not words.isdisjoint(table)]


@cache
def _tables() -> dict[str, frozenset[str]]:
    return {topic: word_set(table) for topic, table in _TOPICS.items()}
