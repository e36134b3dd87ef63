"""The store and space objects, and the front ends that call them."""
