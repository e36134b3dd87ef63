"""The geometry of the charts. Templates draw them as SVG."""
