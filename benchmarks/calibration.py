"""How well each method calibrates, on the UCI tables that were set aside for reporting.

Each half of a table trains in turn, and the other half tests. Figures are geometric means, over
tables, of test log loss relative to the estimator's own. Probabilities count as at least 1e-6.
"""

import warnings

import numpy as np
from harness import geometric_mean, print_header, print_row, public_table
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

from leastcost.learners import Calibrated, Forest, NaiveBayes, as_learner

METHODS = ["logistic", "flexible", "histogram", "isotonic", "temperature"]
ESTIMATORS = {
    "Logistic regression, balanced weights": LogisticRegression(
        class_weight="balanced", max_iter=500
    ),
    "Naive Bayes": NaiveBayes(),
    "Unpruned tree": DecisionTreeClassifier(),
    "Forest": Forest(50, random_state=0),
}
TABLES = {
    "Two classes": ["breast-cancer", "credit-a", "kr-vs-kp", "sonar"],
    "More classes": ["glass", "hypothyroid", "splice", "vowel"],
}


def log_loss(model, table):
    X, y, losses = table.drop("y"), table["y"].to_numpy(), []
    for train, test in KFold(2, shuffle=True, random_state=0).split(y):
        probabilities = model.fit(X[train], y[train]).predict_proba(X[test])
        of_truth = (probabilities * (y[test, None] == model.classes_)).sum(axis=1)
        losses.append(-np.log(np.maximum(of_truth, 1e-6)).mean())
    return np.mean(losses)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for kind, names in TABLES.items():
        tables = [public_table(f"uci/{name}") for name in names]
        print_header(kind, *METHODS)
        for name, estimator in ESTIMATORS.items():
            own = np.array([log_loss(as_learner(estimator), table) for table in tables])
            losses = ([log_loss(Calibrated(estimator, m), t) for t in tables] for m in METHODS)
            print_row(name, *(f"{geometric_mean(loss / own):.2f}" for loss in losses))
