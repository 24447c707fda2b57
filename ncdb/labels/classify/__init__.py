"""The classifiers of Ma, Dima, Barkey and Hinrichs, with an added baseline and a stronger model."""
