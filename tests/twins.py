"""Slow, exact twins of the learners that vote along edges. They share no code with the product."""

import numpy as np


def last_bit(matrix, order):
    return [
        next((matrix[r][c] for r, c in reversed(order[:step]) if c == j), 1)
        for step, (_, j) in enumerate(order)
    ]


def learn_relation(matrix, order, beta, every_trial=False):
    gamma = 2 * beta / (1 + beta) if beta else 0
    weight = np.ones((len(matrix),) * 2, object)
    voters, guesses = {j: [] for _, j in order}, []
    for i, j in order:
        rows, bit = voters[j], matrix[i][j]
        says = np.array([matrix[r][j] for r in rows], int)
        guesses.append(int(weight[i, rows][says == 1].sum() >= weight[i, rows][says == 0].sum()))
        if every_trial or guesses[-1] != bit:
            factors = np.array([gamma, 2 - gamma], object)[(says == bit).astype(int)]
            weight[i, rows] = weight[rows, i] = weight[i, rows] * factors
        rows.append(i)
    return guesses


def cons_majority(matrix, order):
    shown, guesses = [{} for _ in matrix], []
    for i, j in order:
        alike = [row for row in shown if all(row.get(c, b) == b for c, b in shown[i].items())]
        says = [row[j] for row in alike if j in row]
        guesses.append(int(2 * sum(says) >= len(says)))
        shown[i][j] = matrix[i][j]
    return guesses
