"""scikit-learn's Perceptron, bit for bit. It needs neither scikit-learn nor NumPy.

>>> from perceptron_ref.sklearn import Perceptron
>>> Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]).n_iter_
10
"""

from .estimators.drop_in import Perceptron

__all__ = ["Perceptron"]
