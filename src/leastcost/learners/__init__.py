"""Learners know no costs and give probabilities."""

from leastcost.learners.adaboost.learner import AdaBoost as AdaBoost
from leastcost.learners.adapter import as_learner as as_learner
from leastcost.learners.classics.logistic import LogisticRegression as LogisticRegression
from leastcost.learners.classics.naive_bayes import NaiveBayes as NaiveBayes
from leastcost.learners.classics.neighbors import NearestNeighbors as NearestNeighbors
from leastcost.learners.classics.network import NeuralNetwork as NeuralNetwork
from leastcost.learners.classics.one_r import OneR as OneR
from leastcost.learners.classics.svm import SupportVectorMachine as SupportVectorMachine
from leastcost.learners.classics.tree_augmented import (
    TreeAugmentedNaiveBayes as TreeAugmentedNaiveBayes,
)
from leastcost.learners.combiners.bagging import Bagging as Bagging
from leastcost.learners.combiners.bagging import BaggingRegressor as BaggingRegressor
from leastcost.learners.combiners.calibration import Calibrated as Calibrated
from leastcost.learners.combiners.stacking import Stacking as Stacking
from leastcost.learners.default.blend import Blend as Blend
from leastcost.learners.default.boosting import GradientBoosting as GradientBoosting
from leastcost.learners.default.boosting import (
    GradientBoostingRegressor as GradientBoostingRegressor,
)
from leastcost.learners.default.forest import Forest as Forest
from leastcost.learners.trees.lazy import BaggedLazyOptionTrees as BaggedLazyOptionTrees
from leastcost.learners.trees.lazy import LazyOptionTree as LazyOptionTree
from leastcost.learners.trees.lazy import LazyTree as LazyTree
from leastcost.learners.trees.probability import PET as PET
from leastcost.learners.trees.probability import BaggedPETs as BaggedPETs
from leastcost.learners.trees.probability import OptionTree as OptionTree
from leastcost.learners.trees.single import C45 as C45
from leastcost.learners.trees.single import CART as CART
from leastcost.learners.trees.single import ID3 as ID3
from leastcost.learners.trees.single import CARTRegressor as CARTRegressor
