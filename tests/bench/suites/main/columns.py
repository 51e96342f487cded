"""Names that the peers' jobs share."""

CATEGORIES = "books games garden home kids music sport tools".split()
READINGS = ["temp", "humidity", "pressure", "wind", "rain"]
