"""Orders, which know nothing of memory."""

from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

CREDIT_LIMIT = 500


class Declined(Exception):
    """The payment did not go through."""


class Base(DeclarativeBase):
    pass


class Order(Base):
    __tablename__ = "orders"

    id: Mapped[int] = mapped_column(primary_key=True)
    customer: Mapped[str]
    product: Mapped[str]
    price: Mapped[int]

    def charge(self) -> None:
        if self.price > CREDIT_LIMIT:
            raise Declined(self.product)
