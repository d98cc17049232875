"""The textbook learners: 1R, the Bayes classifiers, nearest neighbours and more."""
