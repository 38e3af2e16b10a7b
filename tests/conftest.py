import signal

from hypothesis import HealthCheck, settings

# No deadline: a first example may wait for numba to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A shell's background jobs ignore Ctrl-C, and the tests that send one would wait for ever.
signal.signal(signal.SIGINT, signal.default_int_handler)
