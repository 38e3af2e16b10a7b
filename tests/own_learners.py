"""A user's own learner, for the tests of the adversaries."""


class LastBit:
    """Predicts the last bit seen in the column, but the first row always expects the opposite."""

    def reset(self, n, m):
        self.last = [0] * m

    def predict(self, i, j):
        return self.last[j] ^ (i == 0)

    def update(self, i, j, bit):
        self.last[j] = bit
