import os

# The tests run in several processes, whose idle BLAS and OpenMP threads would spin against each other.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
