"""Walk through Weighted Majority round by round: the weights, Lemma 2.7 and Theorem 2.6."""

from fractions import Fraction

from relenv.games.expert_advice import ExpertAdvice

# What each of four experts advises, and what then happens.
TABLE = [
    ([1, 1, 0, 0], 0),
    ([0, 1, 1, 0], 0),
    ([1, 0, 1, 0], 1),
    ([0, 0, 1, 1], 0),
    ([1, 0, 0, 1], 1),
    ([0, 1, 1, 1], 0),
    ([1, 0, 1, 0], 1),
    ([0, 1, 0, 1], 0),
]
EPSILON = Fraction(1, 2)

best = min(sum(advice[x] != outcome for advice, outcome in TABLE) for x in range(4))
game = ExpertAdvice(experts=4, rounds=len(TABLE), best_mistakes=best, epsilon=EPSILON)
shrink = 1 - EPSILON / 2

print(f"A wrong expert keeps {1 - EPSILON} of its weight.")
print(f"Lemma 2.7: a mistake leaves at most {shrink} of the total weight.\n")
print(f"round  advice   says  outcome  {'weights afterwards':27}  total")
for number, (advice, outcome) in enumerate(TABLE, 1):
    before = game.node.total
    turn = game.play(game.action(advice, outcome))
    weights = " ".join(f"{weight!s:6}" for weight in turn.weights)
    total = game.node.total
    lemma = f"  mistake: {total / before} <= {shrink} is left" if turn.mistake else ""
    bits = " ".join(map(str, advice))
    print(f"{number:5}  {bits}  {turn.prediction:4}  {outcome:7}  {weights}  {total!s:6}{lemma}")

print(f"\nMistakes: {game.mistakes} by Weighted Majority, {best} by the best expert.")
print(
    f"The total is at least that expert's weight, {(1 - EPSILON) ** best}, "
    f"and at most 4 * ({shrink})^mistakes."
)
bounds = game.bounds().bounds
print(f"So mistakes <= {bounds['lemma-2.7']}; Theorem 2.6 loosens that to {bounds['theorem-2.6']}.")
