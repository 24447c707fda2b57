"""The models of Ma, Dima, Barkey and Hinrichs, a baseline that they lack, and a stronger model."""
