"""An order and its memory commit together, or not at all."""

from domain.orders import Order
from sqlalchemy import Engine
from sqlalchemy.orm import Session

from mnemolog import MemoryStore


def place(engine: Engine, store: MemoryStore, order: Order) -> None:
    with Session(engine) as session, session.begin():
        session.add(order)
        session.flush()
        space = store.using(session).space(order.customer)
        space.remember(f"Ordered a {order.product}.", source="verified", ref=f"order:{order.id}")
        order.charge()
