"""A backend that embeds Mnemolog in its own transaction. Run: python examples/backend/main.py"""

from tempfile import TemporaryDirectory

from api.checkout import place
from domain.orders import Base, Declined, Order
from sqlalchemy import Engine, create_engine, select

from mnemolog import MemoryStore


def main(engine: Engine) -> None:
    Base.metadata.create_all(engine)
    with MemoryStore(engine, embedder=None) as store:
        for product, price in (("kettle", 40), ("piano", 4000)):
            try:
                place(engine, store, Order(customer="alice", product=product, price=price))
            except Declined as declined:
                print("Declined:", declined)
        with engine.connect() as connection:
            print("Orders:", connection.scalars(select(Order.product)).all())
        print("Memories:", [memory.text for memory in store.space("alice").memories()])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        engine = create_engine(f"sqlite:///{folder}/shop.db")
        main(engine)
        engine.dispose()
