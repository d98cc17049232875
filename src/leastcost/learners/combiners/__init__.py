"""Learners that are built on any others: bagging, stacking and calibration."""
