"""SQL tables of derived state, for analysts. The engine writes them and never reads them."""
