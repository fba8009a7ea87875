"""The two standard problems of neuro-fuzzy regression, as (train x, train y, test x, test y)."""

import numpy as np


def plant():
    """y(k+1) = y(k) / (1 + y(k)^2) + u(k)^3, driven by a sine: two cycles, then the next."""
    u = np.sin(2 * np.pi * np.arange(300) / 100)
    y = np.zeros(301)
    for k in range(300):
        y[k + 1] = y[k] / (1 + y[k] ** 2) + u[k] ** 3
    x = np.column_stack([y[:-1], u])
    return x[:200], y[1:201], x[200:], y[201:]


def mackey_glass():
    """Delay 17; from x(t-18), x(t-12), x(t-6) and x(t) to x(t+6); 500 samples and the next 500."""
    fine = np.zeros(170 + 11300)
    fine[170] = 1.2
    for k in range(170, len(fine) - 1):
        past = fine[k - 170]
        fine[k + 1] = fine[k] + 0.1 * (0.2 * past / (1 + past**10) - 0.1 * fine[k])
    series, t = fine[170::10], np.arange(118, 1118)
    x, y = np.column_stack([series[t - lag] for lag in (18, 12, 6, 0)]), series[t + 6]
    return x[:500], y[:500], x[500:], y[500:]
