"""The suites of the comparison, and their cases."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    workload: str
    task: str = "path"  # or "cv" (10 folds), "loo", or "estimator" (scikit-learn's interface)
    l1_ratio: float = 1.0
    family: str = "gaussian"
    target_count: int = 1
    is_single_lambda: bool = False  # one lambda from a cold start
    is_tight: bool = False  # the peers must reach TIGHT_GAP

    def __str__(self) -> str:
        notes = {
            self.family: self.family != "gaussian",
            "ridge": self.l1_ratio == 0,
            f"l1_ratio {self.l1_ratio}": 0 < self.l1_ratio < 1,
            self.task: self.task != "path",
            f"{self.target_count} targets": self.target_count > 1,
            "one λ": self.is_single_lambda,
            "tight": self.is_tight,
        }
        return ", ".join([self.workload, *(note for note, applies in notes.items() if applies)])


@dataclass(frozen=True)
class Suite:
    title: str
    cases: list[Case]
    penreg_variant: str = "penreg"
    reference_solver: str | None = None  # one peer to compare with, instead of the fastest


DEFAULT_GAP = 1e-7
TIGHT_GAP = 1e-4
PENREG_MATCHED = "penreg-matched"  # libpenreg with its tolerance at the gap of the fastest peer


def make_cases(workloads: str, **settings: object) -> list[Case]:
    return [Case(name, **settings) for name in workloads.split()]


DENSE = make_cases(
    "100x5k 500x50k 1kx20k 1kx10k-ar 2kx2k 20kx500-ar 200kx100 "
    "riboflavin scheetz wheat mice nirsoil crime diabetes"
)
ELASTIC_NET = [
    *make_cases("100x5k wheat", l1_ratio=0.1),
    *make_cases("500x20k 20kx500-ar scheetz", l1_ratio=0.5),
    *make_cases("1kx10k-ar nirsoil", l1_ratio=0.9),
]
SPARSE = make_cases("10kx50k-sparse we8there movie_review flights")
LASSO_CV = make_cases("100x5k 500x20k 20kx500-ar riboflavin wheat crime", task="cv")
RIDGE = [
    *make_cases("500x20k 20kx500-ar wheat", task="loo", l1_ratio=0),
    *make_cases("500x20k 3kx300 wheat", task="cv", l1_ratio=0),
    *make_cases("500x5k 1kx200", task="loo", l1_ratio=0, target_count=1000),
    *make_cases("500x5k 1kx200", task="cv", l1_ratio=0, target_count=1000),
]
REAL_GLM = [*make_cases("golub spam", family="binomial"), Case("bikeshare", family="poisson")]
GLM = [*REAL_GLM, Case("500x5k", family="binomial"), Case("3kx300", family="poisson")]
TEXT_GLM = make_cases("movie_review", family="binomial")
SINGLE = make_cases(
    "100x5k 500x50k 1kx10k-ar 20kx500-ar riboflavin wheat nirsoil", is_single_lambda=True
)
TINY = [Case("60x25", task, is_single_lambda=True) for task in ("path", "estimator")]
TIGHT = [
    *make_cases("100x5k 500x5k 20kx500-ar riboflavin wheat crime", is_tight=True),
    Case("scheetz", l1_ratio=0.5, is_tight=True),
    Case("golub", family="binomial", is_tight=True),
]

SUITES = {
    "dense": Suite("Dense lasso path", DENSE),
    "enet": Suite("Elastic-net path", ELASTIC_NET),
    "sparse-matched": Suite(
        "Sparse path at the fastest peer's gap", SPARSE, penreg_variant=PENREG_MATCHED
    ),
    "sparse": Suite("Sparse path at a gap of 1e-7", SPARSE),
    "cv": Suite("10-fold lasso", LASSO_CV),
    "ridge": Suite("Ridge by leave-one-out and 10 folds", RIDGE),
    "glm": Suite("Dense logistic and Poisson path", GLM),
    "glm-glmnet": Suite("Logistic and Poisson against glmnet", REAL_GLM, reference_solver="glmnet"),
    "glm-sparse": Suite("Sparse logistic against glmnet", TEXT_GLM, reference_solver="glmnet"),
    "single": Suite("One λ from a cold start", SINGLE),
    "tiny": Suite("A tiny fit", TINY),
    "tight": Suite("Path with the peers at a gap of 1e-4", TIGHT),
}
